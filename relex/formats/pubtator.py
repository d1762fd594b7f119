"""PubTator, as in BioCreative V CDR, BioRED and NCBI's exports.

A record is an `id|t|title` line, an `id|a|abstract` line, and tab-separated mentions and relations.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..concepts import curie
from ..documents import Document, Mention, Place, Relation
from .records import Format, InputFile, Record, Reject

_TEXT_LINE = re.compile(r"^([^\t|\n]+)\|([ta])\|(.*)", re.IGNORECASE | re.MULTILINE)
_MESH_LIST = re.compile(r"((MESH:)?[CD]\d+|-1)(\|((MESH:)?[CD]\d+|-1))+")
_NUMBERED_IN = {
    "Gene": "NCBIGene",
    "GeneOrGeneProduct": "NCBIGene",
    "Species": "NCBITaxon",
    "OrganismTaxon": "NCBITaxon",
}


@dataclass
class _Lines:
    """The lines of one record."""

    id: str
    place: Place
    passages: dict[str, str] = field(default_factory=dict)
    annotations: list[tuple[Place, list[str]]] = field(default_factory=list)


def read(file: InputFile) -> Iterator[Record]:
    record = None
    for place, line in file.lines():
        if text := _TEXT_LINE.match(line):
            doc_id, part = text[1].strip(), text[2].lower()
            if record is None or record.id != doc_id or part in record.passages:
                if record:
                    yield from _document(record)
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
        yield from _document(record)


def _document(record: _Lines) -> Iterator[Record]:
    if "t" not in record.passages:
        yield Reject("document", record.place, "the abstract has no title line.", record.id)
        return
    title, abstract = record.passages["t"], record.passages.get("a", "")
    text = f"{title} {abstract}" if abstract else title
    mention_lines = [line for line in record.annotations if _is_mention(line[1])]
    if title.endswith(" ") and abstract:
        # In some exports the title's own last space is the separator.
        text = max(
            text,
            title + abstract,
            key=lambda option: sum(_fault(columns, option) is None for _, columns in mention_lines),
        )

    mentions: list[Mention] = []
    concepts: dict[str, str] = {}
    for place, columns in mention_lines:
        if fault := _fault(columns, text):
            yield Reject("mention", place, fault, record.id)
            continue
        kind = columns[4].strip()
        ids = _concepts(columns[5], kind) if len(columns) > 5 else {}
        # Genes and species share numbers, and it is the genes that stand in relations.
        concepts = ids | concepts if _NUMBERED_IN.get(kind) == "NCBITaxon" else concepts | ids
        start, end = int(columns[1]), int(columns[2])
        mentions.append(Mention(f"m{len(mentions) + 1}", kind, start, end, tuple(ids.values())))

    relations = []
    for place, columns in record.annotations:
        if _is_mention(columns):
            continue
        if len(columns) not in (4, 5):
            reason = "a relation needs an id, a type and two concept ids, separated by tabs."
            yield Reject("relation", place, reason, record.id)
            continue
        head, tail = (concepts.get(raw.strip()) or curie(raw) or raw for raw in columns[2:4])
        # BioRED's relations, which alone have a fifth column, have no direction.
        relations.append(Relation(columns[1].strip(), head, tail, True, len(columns) == 5))

    yield Document(
        record.id,
        text,
        tuple(mentions),
        tuple(relations),
        breaks=(len(title),),
        namespace="PMID" if record.id.isdecimal() else None,
        place=record.place,
    )


def _is_mention(columns: list[str]) -> bool:
    return columns[1].strip().lstrip("-").isdecimal() or len(columns) > 5


def _fault(columns: list[str], text: str) -> str | None:
    if len(columns) < 5 or not all(re.fullmatch(r" *\d{1,9} *", offset) for offset in columns[1:3]):
        return "a mention needs an id, a start, an end, its text and a type, separated by tabs."
    start, end, words = int(columns[1]), int(columns[2]), columns[3]
    if end > len(text):
        return f"mention {words!r} ends at {end}, but the text has {len(text)} characters."
    # NCBI's tools write a space for each quotation mark in a mention's text.
    if text[start:end].replace('"', " ").split() != words.replace('"', " ").split():
        return f"the offsets [{start}, {end}) of mention {words!r} cut {text[start:end]!r}."
    return None


def _concepts(column: str, kind: str) -> dict[str, str]:
    """Map each id in a column to its CURIE. A bar joins MeSH ids but is part of a variant's id."""
    ids = {}
    for part in re.split("[,;]", column):
        part = part.strip()
        for raw in part.split("|") if _MESH_LIST.fullmatch(part) else [part]:
            number = raw.partition("(Tax:")[0]
            if kind in _NUMBERED_IN and number.isdecimal():
                ids[number] = f"{_NUMBERED_IN[kind]}:{number}"
            elif concept := curie(raw):
                ids[raw] = concept
    return ids


def _recognises(name: str, head: str) -> bool:
    return name.endswith(".pubtator") or _TEXT_LINE.search(head) is not None


FORMAT = Format(read, _recognises, implicit_labels=True)
