"""SemEval-2010 Task 8: a numbered sentence with <e1> and <e2>, then its label and a comment."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..documents import Document, Place, Relation
from .records import Format, InputFile, Record, Reject
from .tagged import untag

_SENTENCE = re.compile(r'\s*([^\s"]+)\s+"(.*)"\s*')
_LABEL = re.compile(r"(\S+?)\s*\(\s*(e[12])\s*,\s*(?!\2)(e[12])\s*\)", re.IGNORECASE)
ENTITY_TYPE = "Nominal"


def read(file: InputFile) -> Iterator[Record]:
    pending: Document | Reject | None = None
    for place, line in file.lines():
        line = line.strip()
        if not line or line.lower().startswith("comment"):
            continue
        if _SENTENCE.fullmatch(line) or re.search("</?e[12]>", line):
            if pending:
                yield pending
            pending = _sentence(line, place)
        elif isinstance(pending, Document) and pending.relations is None:
            relations: tuple[Relation, ...] = ()
            if label := _LABEL.fullmatch(line):
                relations = (Relation(label[1], label[2].lower(), label[3].lower()),)
            elif line.lower() != "other":
                reason = f"{line!r} is no label. Write Other, Type(e1,e2) or Type(e2,e1)."
                yield Reject("relation", place, reason, pending.id)
            pending = replace(pending, relations=relations)
        elif not isinstance(pending, Reject):
            yield Reject("line", place, "the line is no sentence, label or comment.")
    if pending:
        yield pending


def _sentence(line: str, place: Place) -> Document | Reject:
    if not (match := _SENTENCE.fullmatch(line)):
        return Reject("document", place, "expected an id, a tab and a sentence in quotation marks.")
    try:
        text, tags = untag(match[2], "e[12]")
    except ValueError as error:
        return Reject("document", place, f"{error}.", match[1])
    if sorted(tag.type for tag in tags) != ["e1", "e2"]:
        return Reject("document", place, "the sentence needs one <e1> and one <e2>.", match[1])
    mentions = tuple(replace(tag, id=tag.type, type=ENTITY_TYPE) for tag in tags)
    return Document(
        match[1], text, mentions, pairs=(("e1", "e2"),), sentences=((0, len(text)),), place=place
    )


def _recognises(name: str, head: str) -> bool:
    return re.search(r'^\S+\s+".*<e[12]>', head, re.MULTILINE) is not None


FORMAT = Format(read, _recognises, metric="semeval2010")
