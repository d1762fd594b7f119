"""relex's own format: one JSON document to a line. `docs/formats.md` defines it."""

from collections.abc import Iterator
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..concepts import curie
from ..documents import Document, Mention, Place, Relation, Span
from ..errors import explain
from .records import Format, InputFile, Record, Reject, mention_of, text_fault

_Name = Annotated[str, Field(min_length=1)]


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
    type: str
    start: int | None = None
    end: int | None = None
    spans: list[Span] = []
    concepts: list[str] | str = []
    text: str | None = None


class _Relation(_Fields):
    type: _Name
    head: str | None = None
    tail: str | None = None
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
            yield from read_line(line, place)


def read_line(line: str, place: Place) -> Iterator[Record]:
    try:
        fields = _Document.model_validate(orjson.loads(line))
    except orjson.JSONDecodeError as error:
        reason = f"not JSON ({error.msg}, at column {error.colno}). Write one object to a line."
        yield Reject("document", place, reason)
        return
    except ValidationError as error:
        yield Reject("document", place, f"{explain(error)}.")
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
    return name.endswith((".jsonl", ".ndjson")) or head.lstrip().startswith("{")


FORMAT = Format(read, _recognises)
