"""Every Parquet schema, and whole-file reading and writing. `docs/formats.md` explains them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from . import storage
from .errors import RelexError

_TEXT, _INT = pa.string(), pa.int32()
_TEXTS, _INTS = pa.list_(_TEXT), pa.list_(_INT)
_SPANS = pa.list_(_INTS)

_MENTION = pa.struct(
    {"id": _TEXT, "type": _TEXT, "start": _INT, "end": _INT, "concepts": _TEXTS, "spans": _SPANS}
)
_GOLD = pa.struct(
    {
        "type": _TEXT,
        "head": _TEXT,
        "tail": _TEXT,
        "between_concepts": pa.bool_(),
        "symmetric": pa.bool_(),
    }
)
_TREE = pa.struct(
    {
        "sentence": _INT,
        "starts": _INTS,
        "ends": _INTS,
        "tags": _TEXTS,
        "dependencies": _TEXTS,
        "heads": _INTS,
    }
)

# `sentence_bounds` and `trees` are null until the shard is parsed.
DOCUMENTS = pa.schema(
    {
        "row": _INT,
        "id": _TEXT,
        "namespace": _TEXT,
        "text": _TEXT,
        "mentions": pa.list_(_MENTION),
        "relations": pa.list_(_GOLD),
        "pairs": pa.list_(_TEXTS),
        "directed_pairs": pa.bool_(),
        "sentences": _SPANS,
        "breaks": _INTS,
        "equivalents": pa.list_(_TEXTS),
        "sentence_bounds": _SPANS,
        "trees": pa.list_(_TREE),
    }
)

# A deletion has no content, shard or row.
INDEX = pa.schema(
    {
        "doc_id": _TEXT,
        "content": _TEXT,
        "labels": _TEXT,
        "version": _INT,
        "shard": _INT,
        "row": _INT,
        "file": _TEXT,
        "line": pa.int64(),
    }
)

REJECTS = pa.schema(
    {"kind": _TEXT, "doc_id": _TEXT, "file": _TEXT, "line": pa.int64(), "reason": _TEXT}
)


def _both_sides(**columns: pa.DataType) -> dict[str, pa.DataType]:
    return {f"{side}_{name}": kind for side in ("head", "tail") for name, kind in columns.items()}


CANDIDATES = pa.schema(
    {
        "doc_id": _TEXT,
        "sentence": _INT,
        **_both_sides(id=_TEXT, type=_TEXT, start=_INT, end=_INT),
        "path_words": _TEXTS,
        "path_tags": _TEXTS,
        "path_dependencies": _TEXTS,
        "path_directions": _TEXTS,
    }
)

RELATIONS = pa.schema(
    {
        "id": _TEXT,
        "doc_id": _TEXT,
        "doc_namespace": _TEXT,
        "type": _TEXT,
        "symmetric": pa.bool_(),
        **_both_sides(concept=_TEXT, type=_TEXT, text=_TEXT, start=_INT, end=_INT, spans=_SPANS),
        "score": pa.float64(),
        "votes": _INT,
        "members": _INT,
        "evidence": _TEXT,
        "evidence_start": _INT,
        "path": _TEXT,
        "rule": _TEXT,
    }
)

CHANGES = RELATIONS.insert(0, pa.field("change", _TEXT))

# A row for each document, so that its counts leave with it if another document supersedes it.
VOTES = pa.schema(
    {
        "row": _INT,
        "pairs": _INT,
        "unreached": _INT,
        "dropped": _INT,
        "relations": pa.list_(pa.struct(RELATIONS)),
    }
)


def from_rows(rows: Sequence[Mapping[str, Any]], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_pylist(rows, schema=schema)


def write(path: str, table: pa.Table, notes: Mapping[str, Any] | None = None) -> None:
    """Write a table, with `notes` in the file's own metadata."""
    with writing(path, table.schema) as writer:
        writer.write_table(table)
        if notes is not None:
            attach_notes(writer, notes)


@contextmanager
def writing(path: str, schema: pa.Schema) -> Iterator[pq.ParquetWriter]:
    """Lend a writer whose file appears only if the block ends without an error."""
    with (
        storage.writing(path) as draft,
        pq.ParquetWriter(draft, schema, compression="zstd") as writer,
    ):
        yield writer


def attach_notes(writer: pq.ParquetWriter, notes: Mapping[str, Any]) -> None:
    writer.add_key_value_metadata({"relex": orjson.dumps(notes)})


@contextmanager
def _opened(path: str) -> Iterator[pq.ParquetFile]:
    with storage.local_copy(path) as local:
        try:
            with pq.ParquetFile(local) as file:
                yield file
        except pa.ArrowInvalid as error:
            raise RelexError(f"{path} is damaged: {error}\nDelete it and run again.") from error


def read(path: str, columns: Sequence[str] | None = None) -> pa.Table:
    with _opened(path) as file:
        return file.read(columns, use_threads=False)


def stream(path: str) -> Iterator[list[dict[str, Any]]]:
    """Yield a file's rows, some thousands at a time."""
    with _opened(path) as file:
        yield from (batch.to_pylist() for batch in file.iter_batches(10_000, use_threads=False))


def read_notes(path: str) -> dict[str, Any]:
    with _opened(path) as file:
        return dict(orjson.loads(file.metadata.metadata[b"relex"]))


def without_rows(table: pa.Table, rows: Collection[int]) -> pa.Table:
    """Leave out the documents with these numbers in the `row` column."""
    skip = set(rows)
    return table.filter([row not in skip for row in table["row"].to_pylist()]) if skip else table
