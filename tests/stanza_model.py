"""Trains a tiny real Stanza model, on spaCy's parses of the demo corpus, with Stanza's trainers."""

import json

from stanza.models import parser, tagger, tokenizer


def train_stanza(folder, parsed_documents):
    texts, labels, blocks = [], [], []
    for parsed in parsed_documents:
        text, tree = parsed.document.text, parsed.trees[0]
        marks = ["0"] * len(text)
        lines = [f"# text = {text}"]
        for i, (start, end) in enumerate(zip(tree.starts, tree.ends, strict=True)):
            marks[end - 1] = "2" if end == len(text) else "1"
            word, arc = text[start:end], tree.dependencies[i].lower()
            space = "_" if text[end : end + 1] == " " else "SpaceAfter=No"
            lines.append(
                f"{i + 1}\t{word}\t{word}\tX\t{tree.tags[i]}\tFoo=Bar\t{tree.heads[i] + 1}\t{arc}\t_\t{space}"
            )
        texts.append(text)
        labels.append("".join(marks))
        blocks.append("\n".join(lines))
    conllu, plain, marked, mwt = (
        str(folder / name) for name in ("a.conllu", "a.txt", "a.labels", "mwt.json")
    )
    for path, parts in ((conllu, blocks), (plain, texts), (marked, labels), (mwt, ["[]"])):
        with open(path, "w") as file:
            file.write("\n\n".join(parts) + "\n\n")

    def arguments(step, **options):
        common = {
            "lang": "en",
            "shorthand": "en_tiny",
            "save_dir": folder / "en" / step,
            "save_name": "tiny.pt",
            "hidden_dim": 32,
        }
        return ["--cpu", *(f"--{key}={value}" for key, value in (common | options).items())]

    tokenizer.main(
        arguments(
            "tokenize",
            txt_file=plain,
            label_file=marked,
            mwt_json_file=mwt,
            dev_txt_file=plain,
            dev_label_file=marked,
            dev_conll_gold=conllu,
            conll_file=folder / "out.conllu",
            steps=60,
            eval_steps=60,
            lr0=0.02,
            max_seqlen=100,
        )
    )
    trees = {
        "train_file": conllu,
        "eval_file": conllu,
        "max_steps": 40,
        "eval_interval": 40,
        "batch_size": 250,
        "num_layers": 1,
        "deep_biaff_hidden_dim": 32,
        "lr": 0.02,
        "dropout": 0.1,
    }
    tagger.main([*arguments("pos", **trees | {"batch_size": 32}), "--no_pretrain", "--no_char"])
    parser.main([*arguments("depparse", **trees), "--no_pretrain", "--no_char", "--no_checkpoint"])

    steps = dict.fromkeys(("tokenize", "pos", "depparse"), "tiny")
    english = {step: {"tiny": {}} for step in steps} | {
        "lemma": {"identity": {}},
        "lang_name": "English",
    }
    english["packages"] = {"default": steps | {"lemma": "identity"}}
    (folder / "resources.json").write_text(json.dumps({"en": english}))
    return folder
