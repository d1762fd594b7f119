"""Mentions from a spaCy or Hugging Face NER model. They have no concepts."""

import os
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from ..documents import Document, Mention
from ..errors import RelexError
from ..hashing import digest, file_digest
from ..parsing.sentences import split_sentences
from ..parsing.spacy_parser import model_folder

Entity = tuple[str, int, int]  # type, start, end
Finder = Callable[[list[str]], list[list[Entity]]]

_PASSAGE_CHARACTERS = 2000
_HUB_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]


def _locate(spec: str) -> tuple[bool, Path]:
    """Say whether a model is spaCy's, and return its folder, fetched if need be."""
    name = spec.removeprefix("spacy:").removeprefix("hf:")
    is_spacy = (name.isidentifier() and not os.path.isdir(name)) or os.path.isfile(
        f"{name}/config.cfg"
    )
    if spec.startswith("spacy:") or (is_spacy and name == spec):
        return True, model_folder(name)
    if find_spec("transformers") is None:
        raise RelexError("Hugging Face models need transformers. Run: pip install transformers")
    if os.path.isdir(name):
        return False, Path(name)
    from huggingface_hub import snapshot_download

    try:
        return False, Path(
            snapshot_download(name, allow_patterns=_HUB_FILES, ignore_patterns="*/*")
        )
    except Exception as error:  # The hub's errors share no narrower base.
        raise RelexError(
            f"{name} is no folder, and could not be fetched from Hugging Face: {error}"
        ) from error


def identify(spec: str) -> str:
    """Return a hash of the model's files."""
    folder = _locate(spec)[1]
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and "/." not in f"/{path.relative_to(folder)}"
    )
    return digest([(str(path.relative_to(folder)), file_digest(path)) for path in files])


def load(spec: str) -> Callable[[Sequence[Document]], list[list[Mention]]]:
    is_spacy, folder = _locate(spec)
    find = _spacy(folder) if is_spacy else _hugging_face(folder)

    def tag(documents: Sequence[Document]) -> list[list[Mention]]:
        passages = [
            (number, *span) for number, each in enumerate(documents) for span in _passages(each)
        ]
        found = find([documents[number].text[start:end] for number, start, end in passages])
        mentions: list[list[Mention]] = [[] for _ in documents]
        for (number, offset, _), entities in zip(passages, found, strict=True):
            for kind, start, end in entities:
                words = documents[number].text[offset + start : offset + end]
                start += offset + len(words) - len(words.lstrip())
                if words := words.strip():
                    mentions[number].append(
                        Mention(f"ner:{start}:{kind}", kind, start, start + len(words))
                    )
        return mentions

    return tag


def _passages(document: Document) -> list[tuple[int, int]]:
    """Return runs of whole sentences, so that an article takes no more memory than an abstract."""
    passages: list[tuple[int, int]] = []
    for start, end in split_sentences(document):
        if (
            passages
            and end - passages[-1][0] <= _PASSAGE_CHARACTERS
            and start not in document.breaks
        ):
            passages[-1] = (passages[-1][0], end)
        else:
            passages += [
                (at, min(end, at + 10 * _PASSAGE_CHARACTERS))
                for at in range(start, end, 10 * _PASSAGE_CHARACTERS)
            ]
    return passages


def _spacy(folder: Path) -> Finder:
    import spacy

    nlp = spacy.load(folder, exclude=["parser", "lemmatizer"])
    if not any("doc.ents" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise RelexError(f"The spaCy model in {folder} finds no entities: it has no NER component.")

    def find(texts: list[str]) -> list[list[Entity]]:
        with nlp.memory_zone():
            return [
                [(e.label_, e.start_char, e.end_char) for e in doc.ents]
                for doc in nlp.pipe(texts, batch_size=16)
            ]

    return find


def _hugging_face(folder: Path) -> Finder:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, loaded = transformers.AutoModelForTokenClassification.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise RelexError(
            f"{folder} is no token classifier with safetensors weights: {error}"
        ) from error
    if loaded["missing_keys"]:
        raise RelexError(f"The model in {folder} was not trained to find entities.")
    # Some tokenizers state no limit, and RoBERTa keeps two positions for itself.
    tokenizer.model_max_length = min(
        tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512) - 2
    )
    pipeline = transformers.pipeline(
        "token-classification",
        model,
        tokenizer=tokenizer,
        aggregation_strategy="first",
        stride=tokenizer.model_max_length // 8,
    )

    def find(texts: list[str]) -> list[list[Entity]]:
        return [
            [(e["entity_group"], e["start"], e["end"]) for e in pipeline(text)] for text in texts
        ]

    return find
