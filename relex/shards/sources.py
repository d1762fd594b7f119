"""Descriptors of ingested input, and the manifest of the folder that `relex parse` writes."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import ClassVar

from pydantic import BaseModel, Field

from .. import storage, tables
from ..manifests import Manifest
from ..parsing import ParserId
from ..task import TypePair


class Parsing(BaseModel, frozen=True):
    """A parser, and the type pairs whose sentences it parses (None: all)."""

    parser: ParserId
    type_pairs: tuple[TypePair, ...] | None

    def covers(self, type_pairs: Collection[TypePair] | None) -> bool:
        return self.type_pairs is None or (
            type_pairs is not None and set(type_pairs) <= set(self.type_pairs)
        )


class Source(BaseModel, frozen=True):
    """One group of input files, cut into shards. Its files lie under `root`.

    A source of a later `generation` was appended, and revises earlier ones.
    """

    root: str = Field(default="", exclude=True)
    key: str
    files: list[str]
    formats: list[str]
    unlabelled_files: list[str]
    shards: list[str]
    sizes: list[int]
    rejects: dict[str, int]
    mention_types: dict[str, int]
    without_pairs: int
    deletions: int = 0
    parsing: Parsing | None = None
    generation: int = 0

    def shard_path(self, number: int) -> str:
        return f"{self.root}/documents/{self.shards[number]}.parquet"

    @property
    def index_path(self) -> str:
        return f"{self.root}/index/{self.key}.parquet"

    @property
    def rejects_path(self) -> str:
        return f"{self.root}/rejects/{self.key}.parquet"

    @property
    def paths(self) -> list[str]:
        return [*map(self.shard_path, range(len(self.shards))), self.index_path, self.rejects_path]

    @classmethod
    def find(cls, root: str, key: str) -> "Source | None":
        """Return the source that an earlier run has saved under this key."""
        record = storage.read_if_present(f"{root}/index/{key}.json")
        return None if record is None else cls.model_validate_json(record).at(root)

    def save(self) -> None:
        storage.write(f"{self.root}/index/{self.key}.json", self.model_dump_json().encode())

    def write_index(self, original: "Source", shards: Mapping[int, Collection[int]]) -> None:
        """Write the index of a source that keeps these shards of another, less the rows given."""
        renumbered = {number: position for position, number in enumerate(shards)}
        with tables.writing(self.index_path, tables.INDEX) as index:
            for rows in tables.stream(original.index_path):
                kept = [
                    row | {"shard": renumbered.get(row["shard"])}
                    for row in rows
                    if row["shard"] is None
                    or (row["shard"] in shards and row["row"] not in shards[row["shard"]])
                ]
                index.write_table(tables.from_rows(kept, tables.INDEX))

    def at(self, root: str) -> "Source":
        return self.model_copy(update={"root": root})

    def copy_to(self, root: str) -> "Source":
        copy = self.at(root)
        for original, path in zip(self.paths, copy.paths, strict=True):
            if not storage.exists(path):
                storage.copy(original, path)
        return copy


def total(counts: Iterable[dict[str, int]]) -> Counter[str]:
    summed: Counter[str] = Counter()
    for part in counts:
        summed.update(part)
    return summed


class ParsedFolder(Manifest, frozen=True):
    NAME: ClassVar[str] = "parsed.json"
    VERSION: ClassVar[int] = 1

    sources: list[Source]
    counts: dict[str, int]


def parsed_sources(folder: str) -> list[Source] | None:
    """Return the sources in the output of `relex parse`, or None if the path is something else."""
    manifest = ParsedFolder.find(folder)
    return None if manifest is None else [source.at(folder) for source in manifest.sources]
