"""The DDI corpus: sentences with their entities and every pair. Offsets' ends are inclusive."""

import re
from collections.abc import Iterator

from ..documents import Document, Mention, Place, Relation
from .records import Format, InputFile, Record, Reject, mention_of
from .xml import Element, elements, with_root


def read(file: InputFile) -> Iterator[Record]:
    for element in elements(file, "document"):
        yield from _document(element, file.name)


def _document(element: Element, file: str) -> Iterator[Record]:
    doc_id, labelled = element.get("id", ""), True
    texts, sentences, mentions, pairs, relations = [], [], [], [], []
    start = 0
    for sentence in element.iter("sentence"):
        text = sentence.get("text", "")
        for entity in sentence.iter("entity"):
            try:
                mentions.append(_mention(entity, text, start))
            except ValueError as error:
                yield Reject("mention", Place(file, entity.sourceline), f"{error}.", doc_id)
        for pair in sentence.iter("pair"):
            ends, interacts = (pair.get("e1", ""), pair.get("e2", "")), pair.get("ddi", "").lower()
            labelled = labelled and interacts in ("true", "false")
            if interacts == "true":
                if not pair.get("type"):
                    reason = f"pair {pair.get('id')} interacts but has no type."
                    yield Reject("label", Place(file, pair.sourceline), reason, doc_id)
                    continue
                relations.append(Relation(pair.get("type"), *ends, symmetric=True))
            pairs.append(ends)
        if text.strip():
            sentences.append((start, start + len(text)))
        texts.append(text)
        start += len(text) + 1
    yield Document(
        doc_id,
        "\n".join(texts),
        tuple(mentions),
        tuple(relations) if labelled else None,
        tuple(pairs),
        sentences=tuple(sentences),
        place=Place(file, element.sourceline),
    )


def _mention(entity: Element, sentence: str, start: int) -> Mention:
    name, offsets = entity.get("id", ""), entity.get("charOffset", "")
    if not re.fullmatch(r"\d+-\d+(;\d+-\d+)*", offsets):
        raise ValueError(f"entity {name} has the offsets {offsets!r}, not START-END")
    pieces = [(start + int(a), start + int(b) + 1) for a, b in re.findall(r"(\d+)-(\d+)", offsets)]
    mention = mention_of(name, entity.get("type", ""), pieces)
    if mention.end > start + len(sentence):
        raise ValueError(f"entity {name} ends after its sentence")
    return mention


FORMAT = Format(read, with_root("document"), metric="ddi", one_document=True)
