"""CSV, TSV and Parquet: a document to a row, from an id column and one or more text columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq

from ..documents import Document, Place
from ..errors import RelexError
from . import delimited
from .delimited import column_name
from .records import Columns, Format, InputFile, Record, Reject, join_passages

_ID_NAMES = ("id", "docid", "documentid", "pmid")
_TEXT_NAMES = (("text",), ("title", "abstract"), ("abstract",))


def choose_columns(names: Sequence[str], columns: Columns) -> list[int] | None:
    """Return the position of the id column, then those of the text columns, if all are there."""
    ids = [column_name(columns.id)] if columns.id else _ID_NAMES
    texts = [tuple(map(column_name, columns.text))] if columns.text else _TEXT_NAMES
    id_name = next((name for name in ids if name in names), None)
    text_names = next((group for group in texts if set(group) <= set(names)), None)
    return (
        [names.index(name) for name in (id_name, *text_names)] if id_name and text_names else None
    )


def no_columns(found: Sequence[str], columns: Columns) -> str:
    return (
        f"needs the columns {columns.id or 'id'} and {', '.join(columns.text) or 'text'}, and has "
        f"{', '.join(found)[:300] or 'none'}. "
        "Name the right ones with --id-column and --text-column."
    )


def document_of(values: Sequence[object], id_name: str, place: Place) -> Document:
    """Make a document of an id and texts. An id that became 12.0 on its way is 12 again."""
    doc_id, *texts = ("" if value is None or value != value else str(value) for value in values)
    doc_id = (
        re.sub(r"^(\d+)\.0$", r"\1", doc_id.strip())
        if id_name == "pmid" or isinstance(values[0], float)
        else doc_id.strip()
    )
    text, breaks = join_passages(texts)
    return Document(
        doc_id, text, breaks=breaks, namespace="PMID" if id_name == "pmid" else None, place=place
    )


def _require_unique(file: InputFile, names: Sequence[str], chosen: Sequence[int]) -> None:
    for position in chosen:
        if names.count(names[position]) > 1:
            raise RelexError(f"{file.name} has two columns called {names[position]}. Rename one.")


def read_delimited(file: InputFile) -> Iterator[Record]:
    header = delimited.find_header(
        file, lambda names: choose_columns(names, file.columns) is not None
    )
    if header is None:
        widest = max(
            (
                cells
                for _, _, cells in islice(delimited.leading_rows(file), len(delimited.SEPARATORS))
            ),
            key=len,
            default=[],
        )
        raise RelexError(f"{file.name} {no_columns(widest, file.columns)}")
    line, separator, names = header
    chosen = choose_columns(names, file.columns) or []
    _require_unique(file, names, chosen)
    for place, above in islice(file.lines(), line - 1):
        if above.strip(f'{delimited.SEPARATORS}" '):
            yield Reject("line", place, "the line stands above the header.")
    for place, cells in delimited.rows(file, separator, skip=line):
        if any(cells[len(names) :]) or len(cells) <= min(chosen[1:]):
            reason = f"the row has {len(cells)} cells and the header {len(names)}."
            yield Reject("document", place, f"{reason} Is a {separator!r} in a text not quoted?")
        elif [column_name(cells[at][:100]) for at in chosen if at < len(cells)] == [
            names[at] for at in chosen
        ]:
            yield Reject("line", place, "the line repeats the header.")
        else:
            yield document_of(
                [cells[at] if at < len(cells) else "" for at in chosen], names[chosen[0]], place
            )


def read_parquet(file: InputFile) -> Iterator[Record]:
    with file.open() as stream:
        try:
            table = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            schema = table.schema_arrow
            names = [column_name(name) for name in schema.names]
            if not (chosen := choose_columns(names, file.columns)):
                raise RelexError(f"{file.name} {no_columns(schema.names, file.columns)}")
            _require_unique(file, names, chosen)
            wanted = [schema.names[at] for at in chosen]
            for field in map(schema.field, wanted):
                if pa.types.is_nested(field.type) or "binary" in str(field.type):
                    raise RelexError(
                        f"{file.name}: the column {field.name} holds {field.type}, not text."
                    )
            batches = table.iter_batches(
                256, columns=list(dict.fromkeys(wanted)), use_threads=False
            )
            for number, row in enumerate(
                (row for batch in batches for row in batch.to_pylist()), 1
            ):
                yield document_of(
                    [row[name] for name in wanted],
                    names[chosen[0]],
                    Place(f"{file.name}, row {number}"),
                )
        except pa.ArrowException as error:
            raise RelexError(f"{file.name} is truncated or not Parquet: {error}") from error


DELIMITED = Format(read_delimited, lambda name, head: name.endswith((".csv", ".tsv", ".tab")))
PARQUET = Format(read_parquet, lambda name, head: head.startswith("PAR1"))
