"""Stanza as a parser, for English.

`stanza:PACKAGE` names a package in Stanza's resources folder (`STANZA_RESOURCES_DIR`), and
`stanza:FOLDER` the default package of another such folder.
"""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..errors import RelexError
from ..hashing import digest, file_digest
from .trees import Sentence, Tree, cut_tokens, one_tree

_PROCESSORS = ("tokenize", "pos", "lemma", "depparse")


def _locate(name: str) -> tuple[str, str]:
    """Return the resources folder and the package."""
    if find_spec("stanza") is None:
        raise RelexError("Stanza is not installed. Run: pip install stanza")
    if os.path.isdir(name):
        return os.path.abspath(name), "default"
    from stanza.resources.common import DEFAULT_MODEL_DIR

    return os.environ.get("STANZA_RESOURCES_DIR", DEFAULT_MODEL_DIR), name


def identify(name: str) -> tuple[str, str]:
    folder, package = _locate(name)
    from stanza.resources.common import load_resources_json, maintain_processor_list

    missing = RelexError(
        f"Stanza's English package {package!r} is not in {folder}. Fetch it with:\n"
        f"python -c \"import stanza; stanza.download('en', package='{package}')\""
    )
    if not os.path.isfile(f"{folder}/resources.json"):
        raise missing
    wanted = dict.fromkeys(("tokenize", "pos", "depparse"), package)
    chosen = maintain_processor_list(
        load_resources_json(folder), "en", None, wanted, maybe_add_mwt=False
    )
    files = [Path(folder, "en", step, f"{models[0].package}.pt") for step, models in chosen]
    if len(files) < len(wanted) or not all(file.is_file() for file in files):
        raise missing
    identity = f"stanza:{files[-1].stem}+{digest(*map(file_digest, files))[:8]}"
    return folder if os.path.isdir(name) else name, identity


class StanzaParser:
    def __init__(self, folder: str, package: str) -> None:
        import stanza

        def pipeline(processors: Sequence[str], **options: Any) -> Any:
            return stanza.Pipeline(
                "en",
                dir=folder,
                package=package,
                processors=",".join(processors),
                download_method=None,
                logging_level="ERROR",
                **options,
            )

        self._tokenizer = pipeline(_PROCESSORS[:1], tokenize_no_ssplit=True)
        self._parser = pipeline(
            _PROCESSORS, tokenize_pretokenized=True, depparse_min_length_to_batch_separately=100
        )

    def parse(self, sentences: Sequence[Sentence]) -> list[Tree]:
        if not sentences:
            return []
        tokenized = self._tokenizer.bulk_process([sentence.text for sentence in sentences])
        tokens = []
        for sentence, doc in zip(sentences, tokenized, strict=True):
            # Only the starts are taken, so that no character that the tokenizer drops is lost.
            cuts = [*sentence.cuts, *(token.start_char for token in doc.iter_tokens())]
            tokens.append(cut_tokens([(0, len(sentence.text))], Sentence(sentence.text, cuts)))
        parsed = self._parser(
            [
                [text[start:end] for start, end in spans]
                for (text, _), spans in zip(sentences, tokens, strict=True)
            ]
        )
        return [
            one_tree(
                spans,
                [word.xpos or word.upos for word in sentence.words],
                [word.deprel for word in sentence.words],
                [word.head - 1 for word in sentence.words],
            )
            for spans, sentence in zip(tokens, parsed.sentences, strict=True)
        ]


def load(name: str) -> StanzaParser:
    return StanzaParser(*_locate(name))
