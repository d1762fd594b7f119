"""BioC, in XML and JSON, as written by PubTator 3, PubTator Central, CDR and BioRED.

The XML is read into the shape of the JSON, and one model makes documents of both.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, NamedTuple

import ijson
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from .. import limits
from ..concepts import ConceptIds
from ..documents import Document, Mention, Place, Relation
from ..errors import RelexError, explain
from .records import Format, InputFile, Record, Reject, mention_of, text_fault
from .xml import Element, elements, exact_text, with_root

_ID_KEYS = ("identifier", "mesh", "concept_id", "cui", "ncbi gene", "ncbi taxonomy")
_Offset = Annotated[int, Field(ge=0, le=4 * limits.DOCUMENT_CHARACTERS)]


def _lower_keys(infons: Any) -> Any:
    return (
        {key.lower(): value for key, value in infons.items()}
        if isinstance(infons, dict)
        else infons
    )


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    infons: Annotated[dict[str, Any], BeforeValidator(_lower_keys)] = {}


class _Location(BaseModel):
    offset: int
    length: int


class _Annotation(_Part):
    text: str | None = None
    locations: list[_Location] = Field(min_length=1)


class _Relation(_Part):
    nodes: list[dict[str, Any]] | None = None


class _Passage(_Part):
    offset: _Offset
    text: str | None = None
    sentences: list["_Passage"] = []
    annotations: list[Any] = []
    relations: list[_Relation] = []


class _Document(_Part):
    id: str
    pmid: str | None = None
    passages: list[_Passage]
    relations: list[_Relation] = []


_Stated = tuple[Mention, str | None]  # with the words that the file gives for it


class _Layout(NamedTuple):
    text: str
    breaks: tuple[int, ...]
    mentions: list[_Stated]

    @property
    def misses(self) -> int:
        return sum(
            mention.end > len(self.text) or words not in (None, mention.cut(self.text))
            for mention, words in self.mentions
        )


def read_xml(file: InputFile) -> Iterator[Record]:
    for element in elements(file, "document"):
        place = Place(file.name, element.sourceline)
        try:
            yield from _records(_as_json(element), place, _from_pubmed(file))
        except ValueError as error:
            yield Reject("document", place, f"{error}.", element.findtext("id"))


def _as_json(element: Element) -> dict[str, Any]:
    fields: dict[str, Any] = {**element.attrib, "infons": {}}
    for child in element.iterchildren("*"):
        if child.tag == "infon":
            fields["infons"][child.get("key", "")] = exact_text(child)
        elif child.tag in ("id", "offset", "text"):
            fields[child.tag] = exact_text(child)
        elif child.tag in ("passage", "sentence", "annotation", "location", "relation", "node"):
            fields.setdefault(f"{child.tag}s", []).append(_as_json(child))
    return fields


def read_json(file: InputFile) -> Iterator[Record]:
    """Documents stand in a collection, in PubTator 3's wrapper, in a list, or one after another."""
    wrapper = re.search(r'"(documents|PubTator3|passages)"\s*:', file.head)
    steps = ["item"] * file.head.lstrip().startswith("[")
    steps += [wrapper[1], "item"] if wrapper and wrapper[1] != "passages" else []
    with file.open() as stream:
        if stream.read(3) != b"\xef\xbb\xbf":
            stream.seek(0)
        try:
            for number, fields in enumerate(
                ijson.items(stream, ".".join(steps), multiple_values=True, use_float=True), 1
            ):
                yield from _records(
                    fields, Place(f"{file.name}, document {number}"), _from_pubmed(file)
                )
        except ijson.JSONError as error:
            raise RelexError(
                f"{file.name} is truncated or not JSON: {str(error).splitlines()[0]}"
            ) from error


def _from_pubmed(file: InputFile) -> bool:
    return re.search(r'(<source>|"source"\s*:\s*"|^\s*\{\s*")Pub(Tator|Med)', file.head) is not None


def _records(fields: Any, place: Place, from_pubmed: bool) -> Iterator[Record]:
    try:
        source = _Document.model_validate(fields)
    except ValidationError as error:
        yield Reject("document", place, f"{explain(error)}.")
        return
    doc_id, namespace = _identity(source, from_pubmed)
    parts = [part for passage in source.passages for part in (passage, *passage.sentences)]
    pieces = sorted((part for part in parts if part.text), key=lambda part: part.offset)
    ids, stated = ConceptIds(), list[_Stated]()
    names = set()
    for number, value in enumerate((each for part in parts for each in part.annotations), 1):
        try:
            annotation = _Annotation.model_validate(value)
        except ValidationError as error:
            yield Reject("mention", place, f"annotation {number}: {explain(error)}.", doc_id)
            continue
        kind = str(annotation.infons.get("type") or "").strip()
        raw = next((annotation.infons[key] for key in _ID_KEYS if annotation.infons.get(key)), "")
        name = annotation.id if annotation.id and annotation.id not in names else f"#{number}"
        names.add(name)
        spans = [(at.offset, at.offset + at.length) for at in annotation.locations]
        stated.append(
            (mention_of(name, kind, spans, ids.of_mention(str(raw), kind)), annotation.text)
        )

    # Offsets count characters in some files and UTF-8 bytes in others: the mentions decide.
    layout = _lay_out(pieces, stated, in_bytes=False)
    if layout.misses and not layout.text.isascii():
        layout = min(layout, _lay_out(pieces, stated, in_bytes=True), key=lambda each: each.misses)
    mentions = []
    for mention, words in layout.mentions:
        if words is not None and (fault := text_fault(mention, layout.text, words)):
            yield Reject("mention", place, fault, doc_id)
        else:
            mentions.append(mention)

    relations = []
    for relation in (*source.relations, *(each for part in parts for each in part.relations)):
        if "score" in relation.infons:
            continue  # PubTator 3's own predictions are no gold labels.
        if found := _relation(relation, ids):
            relations.append(found)
        else:
            yield Reject(
                "relation", place, f"relation {relation.id} lacks a type or two arguments.", doc_id
            )
    yield Document(
        doc_id,
        layout.text,
        tuple(mentions),
        tuple(relations),
        breaks=layout.breaks,
        namespace=namespace,
        place=place,
    )


def _identity(source: _Document, from_pubmed: bool) -> tuple[str, str | None]:
    """A PMC number gets its prefix, so that it cannot be taken for a PMID."""
    doc_id, first = source.id.strip(), source.passages[0].infons if source.passages else {}
    number = doc_id.removeprefix("PMC")
    if number.isdecimal() and (
        number != doc_id or str(first.get("article-id_pmc")).removeprefix("PMC") == number
    ):
        return f"PMC{number}", "PMC"
    stated = source.pmid or first.get("article-id_pmid")
    return doc_id, "PMID" if doc_id == stated or (
        from_pubmed and not stated and doc_id.isdecimal()
    ) else None


def _lay_out(pieces: Iterable[_Passage], stated: Iterable[_Stated], in_bytes: bool) -> _Layout:
    """Put passages at their offsets, and move the mentions to where their characters then are."""
    text, breaks, end = "", [], 0
    offsets: dict[int, int] = {}  # from the file's to ours, wherever a character starts or ends
    for piece in pieces:
        words = piece.text or ""
        text += " " * (piece.offset - end if piece.offset >= end else 1)
        breaks.append(len(text))
        end = piece.offset
        if in_bytes or end != len(text):
            for at, letter in enumerate(words, len(text)):
                offsets[end] = at
                end += len(letter.encode(errors="replace")) if in_bytes else 1
            offsets[end] = len(text) + len(words)
        else:
            end += len(words)
        text += words
    mentions = []
    for mention, words_stated in stated:
        spans = [
            (offsets.get(start, start), offsets.get(stop, stop)) for start, stop in mention.pieces
        ]
        mentions.append(
            (mention_of(mention.id, mention.type, spans, mention.concepts), words_stated)
        )
    return _Layout(text, tuple(breaks[1:]), mentions)


def _relation(relation: _Relation, ids: ConceptIds) -> Relation | None:
    infons = {key: str(value) for key, value in relation.infons.items()}
    kind = infons.pop("type", None) or infons.pop("relation", None)
    if kind and relation.nodes:
        ends = [str(node.get("refid")) for node in relation.nodes]
        return Relation(kind, ends[0], ends[1]) if len(ends) == 2 else None
    # BioRED's relations, which alone say whether they are novel, have no direction.
    symmetric = infons.pop("novel", None) is not None
    if not kind or len(infons) != 2:
        return None
    head, tail = (ids.of_argument(infons[key])[0] for key in sorted(infons))
    return Relation(kind, head, tail, between_concepts=True, symmetric=symmetric)


def _is_json(name: str, head: str) -> bool:
    return (
        head.lstrip()[:1] in ("{", "[")
        and re.search(r'"passages"\s*:\s*\[\s*\{.*"offset"', head, re.DOTALL) is not None
    )


XML = Format(
    read_xml,
    with_root("collection"),
    implicit_labels=True,
)
JSON = Format(read_json, _is_json, implicit_labels=True)
