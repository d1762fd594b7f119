"""A store: numbered releases that never change, and one pointer to the latest."""

import uuid
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, ClassVar

import pyarrow as pa

from . import storage, tables
from .errors import RelexError, UsageError
from .manifests import Manifest
from .parsing import ParserId
from .shards.sources import Source
from .task import Task


class Pointer(Manifest, frozen=True):
    NAME: ClassVar[str] = "latest.json"
    VERSION: ClassVar[int] = 1

    release: str
    number: int


class Release(Manifest, frozen=True):
    """`key` is a hash of all that decides the rows. `relations` lists the files that hold them."""

    NAME: ClassVar[str] = "manifest.json"
    VERSION: ClassVar[int] = 1

    key: str
    created: str = ""
    model: dict[str, Any]
    task: Task
    parser: ParserId
    settings: dict[str, Any]
    counts: dict[str, int]
    relations: list[str] = []
    sources: list[Source]


class Store:
    """A store as it stood when it was opened."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._found = storage.read_if_present(f"{root}/{Pointer.NAME}")
        self._pointer = None if self._found is None else Pointer.decode(self._found, root)
        self.folder = self._pointer and f"{root}/{self._pointer.release}"
        self.latest = Release.find(self.folder) if self.folder else None
        if self.folder and self.latest is None:
            raise RelexError(
                f"{root}/{Pointer.NAME} names {self.folder}, which has no {Release.NAME}."
            )

    @property
    def sources(self) -> list[Source]:
        return [source.at(self.root) for source in self.latest.sources] if self.latest else []

    @property
    def relation_paths(self) -> list[str]:
        return [f"{self.folder}/{name}" for name in self.latest.relations] if self.latest else []

    def published(self) -> Release:
        """Return the latest release, or fail if there is none."""
        if self.latest is None:
            raise UsageError(
                f"{self.root} holds no release: it has no {Pointer.NAME}. "
                "`relex extract` writes one."
            )
        return self.latest

    def relations(self, doc_ids: Collection[str] | None = None) -> pa.Table:
        """Return the latest release's relations, of all documents or of some."""
        self.published()
        parts = [_of_documents(tables.read(path), doc_ids) for path in self.relation_paths]
        return pa.concat_tables(
            [tables.RELATIONS.empty_table(), *(part.cast(tables.RELATIONS) for part in parts)]
        )

    def holds(self, doc_ids: Collection[str]) -> set[str]:
        """Return those of the ids that the latest release has read."""
        self.published()
        indexes = (
            _of_documents(tables.read(source.index_path, ["doc_id"]), doc_ids)
            for source in self.sources
        )
        return {doc_id for index in indexes for doc_id in index["doc_id"].to_pylist()}

    def next_pointer(self) -> Pointer:
        number = self._pointer.number + 1 if self._pointer else 1
        return Pointer(release=f"releases/{number:06}-{uuid.uuid4().hex[:8]}", number=number)

    def publish(self, pointer: Pointer, release: Release) -> None:
        """Make a release the latest, unless another run has published in the meantime."""
        folder, path = f"{self.root}/{pointer.release}", f"{self.root}/{Pointer.NAME}"
        release.save(folder)
        if not storage.at(path).swap(path, self._found, pointer.encode()):
            storage.delete_folder(folder)
            raise RelexError(
                f"Another run published to {self.root} while this one worked, so this one did not. "
                "Run it again: its shards are kept."
            )

    def plan_sources(self, given: Sequence[Source], append: bool) -> list[Source]:
        """Return the next release's inputs: those given, after the last release's if appending."""
        if not append:
            return list(given)
        earlier = self.sources
        last_read = {file: source.key for source in earlier for file in source.files}
        generation = {"generation": max((source.generation + 1 for source in earlier), default=0)}
        new = [
            source
            for source in given
            if any(last_read.get(file) != source.key for file in source.files)
        ]
        keys = {source.key for source in new}
        return [s for s in earlier if s.key not in keys] + [
            source.model_copy(update=generation) for source in new
        ]

    def require_inputs(self, files: Collection[str]) -> None:
        """Refuse a call that lacks inputs of the last release.

        A file that was appended with several contents in turn can now give only one of them.
        """
        versions = Counter(
            file for _, file in {(s.key, file) for s in self.sources for file in s.files}
        )
        missing = sorted(
            f"earlier contents of {file}" if file in files else file
            for file, count in versions.items()
            if count > 1 or file not in files
        )
        if missing:
            more = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
            raise RelexError(
                f"The last release in {self.root} was read from {missing[0]}{more}, which this "
                "call lacks. Give --append to keep those documents, or --replace to drop them."
            )


def _of_documents(table: pa.Table, doc_ids: Collection[str] | None) -> pa.Table:
    import pyarrow.compute as pc

    return (
        table
        if doc_ids is None
        else table.filter(pc.field("doc_id").isin(pa.array(doc_ids, pa.string())))
    )
