"""relex's own format: one JSON document to a line. `docs/formats.md` defines it."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from ..concepts import curie
from ..documents import Document, Mention, Place, Relation, Span
from ..errors import explain
from .delimited import column_name
from .records import Columns, Format, InputFile, Record, Reject, mention_of, text_fault
from .tabular import choose_columns, document_of, no_columns

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Fields(BaseModel):
    """Other keys are the user's own and are passed over, except for ours in another case."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            raise ValueError("expected a JSON object")
        return {key.lower(): item for key, item in value.items() if item is not None}


class _Mention(_Fields):
    id: _Name | None = None
    type: _Name
    start: int | None = None
    end: int | None = None
    spans: list[Span] = []
    concepts: list[str] | str = []
    text: str | None = None


class _Relation(_Fields):
    type: _Name
    head: _Name | None = None
    tail: _Name | None = None
    head_concept: str | None = None
    tail_concept: str | None = None
    symmetric: bool = False


class _Document(_Fields):
    id: str
    text: str
    namespace: str | None = None
    mentions: list[Any] = []
    relations: list[Any] | None = None
    pairs: tuple[tuple[str, str], ...] | None = None
    directed_pairs: bool = False
    sentences: tuple[Span, ...] | None = None
    breaks: tuple[int, ...] = ()
    equivalents: tuple[tuple[str, ...], ...] = ()


def read(file: InputFile) -> Iterator[Record]:
    for place, line in file.lines():
        if line.strip():
            yield from _read_line(line, place, file.columns)


def _read_line(line: str, place: Place, columns: Columns) -> Iterator[Record]:
    try:
        fields = _Document.model_validate(_with_id_and_text(orjson.loads(line), columns, place))
    except orjson.JSONDecodeError as error:
        reason = f"not JSON ({error.msg}, at column {error.colno}). Write one object to a line."
        yield Reject("document", place, reason)
        return
    except ValueError as error:
        yield Reject("document", place, f"{_why(error).removesuffix('.')}.")
        return

    mentions, relations = [], []
    for number, value in enumerate(fields.mentions, 1):
        try:
            mentions.append(_mention(_Mention.model_validate(value), number, fields.text))
        except ValueError as error:
            yield Reject("mention", place, f"mention {number}: {_why(error)}.", fields.id)
    for number, value in enumerate(fields.relations or (), 1):
        try:
            relations.append(_relation(_Relation.model_validate(value)))
        except ValueError as error:
            yield Reject("relation", place, f"relation {number}: {_why(error)}.", fields.id)
    labels = None if fields.relations is None else tuple(relations)
    values: dict[str, Any] = vars(fields) | {"mentions": tuple(mentions), "relations": labels}
    yield Document(**values, place=place)


def _with_id_and_text(record: Any, columns: Columns, place: Place) -> Any:
    """Take the id and the text from other keys, as from a table's columns, where it must be."""
    if not isinstance(record, dict) or (columns == Columns() and {"id", "text"} <= record.keys()):
        return record
    names, values = [column_name(key) for key in record], list(record.values())
    if not (chosen := choose_columns(names, columns)):
        raise ValueError(f"the record {no_columns(list(record), columns)}")
    if any(isinstance(values[at], list | dict) for at in chosen):
        raise ValueError("its id and its text must be strings")
    plain = document_of([values[at] for at in chosen], names[chosen[0]], place)
    own = {key.lower(): value for key, value in record.items()}
    return (
        {"namespace": plain.namespace, "breaks": plain.breaks}
        | own
        | {"id": plain.id, "text": plain.text}
    )


def _why(error: ValueError) -> str:
    return explain(error) if isinstance(error, ValidationError) else str(error)


def _mention(fields: _Mention, number: int, text: str) -> Mention:
    pieces = fields.spans
    if not pieces:
        if fields.start is None or fields.end is None:
            raise ValueError('it needs "start" and "end", or "spans"')
        pieces = [(fields.start, fields.end)]
    ids = [fields.concepts] if isinstance(fields.concepts, str) else fields.concepts
    concepts = dict.fromkeys(filter(None, map(curie, ids)))
    mention = mention_of(fields.id or f"#{number}", fields.type, pieces, concepts)
    if fields.text is not None and (fault := text_fault(mention, text, fields.text)):
        raise ValueError(fault.removesuffix("."))
    return mention


def _relation(fields: _Relation) -> Relation:
    if fields.head is not None and fields.tail is not None:
        return Relation(fields.type, fields.head, fields.tail, symmetric=fields.symmetric)
    head, tail = curie(fields.head_concept or ""), curie(fields.tail_concept or "")
    if head is None or tail is None:
        raise ValueError('it needs "head" and "tail", or "head_concept" and "tail_concept"')
    return Relation(fields.type, head, tail, between_concepts=True, symmetric=fields.symmetric)


def _recognises(name: str, head: str) -> bool:
    return name.endswith((".jsonl", ".ndjson")) or re.match(r'\s*\{\s*"', head) is not None


FORMAT = Format(read, _recognises)
