"""PubTator, as in BioCreative V CDR, BioRED and NCBI's exports.

A record is an `id|t|title` line, an `id|a|abstract` line, and tab-separated mentions and relations.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import product

from ..concepts import ConceptIds
from ..documents import Document, Mention, Place, Relation
from .records import Format, InputFile, Record, Reject, best_fitting, text_fault

_TEXT_LINE = re.compile(r"^([^\t|\n]+)\|([ta])\|(.*)", re.IGNORECASE | re.MULTILINE)
_OFFSET = re.compile(r" *\d{1,9} *")


@dataclass
class _Lines:
    """The lines of one record."""

    id: str
    place: Place
    passages: dict[str, str] = field(default_factory=dict)
    annotations: list[tuple[Place, list[str]]] = field(default_factory=list)


def read(file: InputFile, novelty: bool = False) -> Iterator[Record]:
    record = None
    for place, line in file.lines():
        if text := _TEXT_LINE.match(line):
            doc_id, part = text[1].strip(), text[2].lower()
            if record is None or record.id != doc_id or part in record.passages:
                if record:
                    yield from _document(record, novelty)
                record = _Lines(doc_id, place)
            record.passages[part] = text[3]
        elif line.strip():
            columns = line.rstrip().split("\t")
            if record and columns[0].strip() == record.id and len(columns) > 1:
                record.annotations.append((place, columns))
            else:
                reason = "the line is no title or abstract, nor an annotation of the record above."
                yield Reject("line", place, reason)
    if record:
        yield from _document(record, novelty)


def _document(record: _Lines, novelty: bool) -> Iterator[Record]:
    if "t" not in record.passages:
        yield Reject("document", record.place, "the abstract has no title line.", record.id)
        return
    stated: list[tuple[Place, Mention, str]] = []
    ids = ConceptIds()
    for place, columns in record.annotations:
        if not _is_mention(columns):
            continue
        if len(columns) < 5 or not all(_OFFSET.fullmatch(offset) for offset in columns[1:3]):
            reason = "a mention needs an id, a start, an end, its text and a type, between tabs."
            yield Reject("mention", place, reason, record.id)
            continue
        kind = columns[4].strip()
        concepts = ids.of_mention(columns[5], kind) if len(columns) > 5 else ()
        start, end = int(columns[1]), int(columns[2])
        mention = Mention(f"m{len(stated) + 1}", kind, start, end, concepts)
        stated.append((place, mention, columns[3]))

    title, abstract = record.passages["t"], record.passages.get("a", "")
    text = f"{title} {abstract}" if abstract else title
    if title.endswith(" ") and abstract:
        # The title's own last space is the separator in some exports: the mentions decide.
        text = best_fitting([text, title + abstract, f"{title.rstrip()} {abstract}"], stated)
    mentions, relations = [], []
    for place, mention, words in stated:
        if fault := text_fault(mention, text, words):
            yield Reject("mention", place, fault, record.id)
        else:
            mentions.append(mention)
    for place, columns in record.annotations:
        if not _is_mention(columns):
            for found in _relations([column.strip() for column in columns], ids, novelty, place):
                if isinstance(found, Reject):
                    yield found
                else:
                    relations.append(found)
    yield Document(
        record.id,
        text,
        tuple(mentions),
        tuple(relations),
        breaks=(len(title.rstrip()),),
        namespace="PMID" if record.id.isdecimal() else None,
        place=record.place,
    )


def _is_mention(columns: list[str]) -> bool:
    return columns[1].strip().lstrip("-").isdecimal() or len(columns) > 5


def _relations(
    columns: list[str], ids: ConceptIds, novelty: bool, place: Place
) -> Iterator[Relation | Reject]:
    if len(columns) not in (4, 5):
        reason = "a relation needs an id, a type and two concept ids, between tabs."
        yield Reject("relation", place, reason, columns[0])
        return
    heads, tails = map(ids.of_argument, columns[2:4])
    if len(columns) == 4:
        yield from (
            Relation(columns[1], *pair, between_concepts=True) for pair in product(heads, tails)
        )
        return
    # BioRED alone has a fifth column. Its relations have no direction, and each line counts once.
    kind = f"{columns[1]}/{columns[4]}" if novelty else columns[1]
    yield Relation(kind, heads[0], tails[0], between_concepts=True, symmetric=True)
    if len(heads) + len(tails) > 2:
        yield Reject("label", place, "only the first of the joined ids is related.", columns[0])


def _recognises(name: str, head: str) -> bool:
    return name.endswith(".pubtator") or _TEXT_LINE.search(head) is not None


FORMAT = Format(read, _recognises, implicit_labels=True)
# BioRED's third metric also asks whether a relation is new: here that is part of its type.
WITH_NOVELTY = Format(partial(read, novelty=True), implicit_labels=True)
