"""Ingest: stream a group of files into shards of documents, an index of their ids, and rejects."""

from collections import Counter
from dataclasses import dataclass

import pyarrow.parquet as pq

from .. import limits, storage, tables
from ..documents import Place
from ..formats.records import Columns, Deletion, Record, Reject
from ..hashing import digest, number
from ..inputs import FileGroup, Reader
from .rows import Row, document_row, reject_row
from .sources import Source

VERSION = 1  # of the readers and this module; tests/test_golden.py says when to raise it

_MIN_DOCUMENTS, _CUT_ONE_IN, _MAX_DOCUMENTS = 64, 192, 512
_MAX_CHARACTERS, _MAX_PAIRS = 2_000_000, 2_000_000
_BUFFERED_ROWS = 10_000


@dataclass(frozen=True)
class IngestJob:
    group: FileGroup
    format: str | None
    columns: Columns
    root: str
    key: str

    @classmethod
    def plan(cls, group: FileGroup, format: str | None, columns: Columns, root: str) -> "IngestJob":
        contents = [storage.at(path).fingerprint(path) for path in group.paths]
        return cls(group, format, columns, root, digest(VERSION, group, contents, format, columns))

    def run(self) -> None:
        reader = Reader(self.format, self.columns)
        places = Source.model_construct(root=self.root, key=self.key)
        with (
            tables.writing(places.index_path, tables.INDEX) as index,
            tables.writing(places.rejects_path, tables.REJECTS) as rejects,
        ):
            cutter = _Cutter(self.root, _Buffer(index), _Buffer(rejects))
            for record in reader.read(self.group):
                cutter.add(record)
            cutter.close()
        source = Source(
            key=self.key,
            files=self.group.paths,
            formats=sorted(reader.formats),
            unlabelled_files=reader.unlabelled,
            shards=cutter.shards,
            sizes=cutter.sizes,
            rejects=cutter.reject_counts,
            mention_types=cutter.mention_types,
            without_pairs=cutter.without_pairs,
            deletions=cutter.deletions,
        )
        source.at(self.root).save()


class _Buffer:
    def __init__(self, writer: pq.ParquetWriter) -> None:
        self._writer = writer
        self._rows: list[Row] = []

    def add(self, row: Row) -> None:
        self._rows.append(row)
        if len(self._rows) >= _BUFFERED_ROWS:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            self._writer.write_table(tables.from_rows(self._rows, self._writer.schema))
            self._rows = []


class _Cutter:
    """Ends a shard where a document's id says so, so that an edit moves no later bound.

    Line numbers go into the index and not the shard, for the same reason.
    """

    def __init__(self, root: str, index: _Buffer, rejects: _Buffer) -> None:
        self._root, self._index, self._rejects = root, index, rejects
        self._rows: list[Row] = []
        self._digests: list[tuple[str, str | None]] = []
        self._characters = self._pairs = 0
        self.shards: list[str] = []
        self.sizes: list[int] = []
        self.reject_counts: Counter[str] = Counter()
        self.mention_types: Counter[str] = Counter()
        self.without_pairs = self.deletions = 0

    def add(self, record: Record) -> None:
        if isinstance(record, Reject):
            self.reject_counts[record.kind] += 1
            self._rejects.add(reject_row(record))
            return
        place = record.place or Place("")
        where = {
            "file": place.file,
            "line": place.line,
            "doc_id": record.id,
            "version": record.version,
        }
        if isinstance(record, Deletion):
            self.deletions += 1
            self._index.add(where)
            return
        row = document_row(record)
        content = digest(row | {"relations": None, "equivalents": None})
        labels = None if record.relations is None else digest(record.relations, record.equivalents)
        position = {"shard": len(self.shards), "row": len(self._rows)}
        self._index.add(where | position | {"content": content, "labels": labels})
        self._rows.append(row | position)
        self._digests.append((content, labels))
        self._characters += len(record.text)
        self._pairs += min(len(record.mentions) ** 2 // 2, limits.DOCUMENT_PAIRS)
        self.mention_types.update(mention.type for mention in record.mentions)
        self.without_pairs += record.pairs is None
        size = len(self._rows)
        if (
            size >= _MAX_DOCUMENTS
            or self._characters >= _MAX_CHARACTERS
            or self._pairs >= _MAX_PAIRS
            or (size >= _MIN_DOCUMENTS and number(record.id) % _CUT_ONE_IN == 0)
        ):
            self._cut()

    def close(self) -> None:
        if self._rows:
            self._cut()
        self._index.flush()
        self._rejects.flush()

    def _cut(self) -> None:
        name = digest(VERSION, self._digests)
        path = f"{self._root}/documents/{name}.parquet"
        if not storage.exists(path):
            tables.write(path, tables.from_rows(self._rows, tables.DOCUMENTS))
        self.shards.append(name)
        self.sizes.append(len(self._rows))
        self._rows, self._digests, self._characters, self._pairs = [], [], 0, 0
