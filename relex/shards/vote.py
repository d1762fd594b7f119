"""Vote: a parsed shard in, its relations out. Publish: voted shards in, a release's file out."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

import pyarrow as pa

from .. import storage, tables
from ..hashing import digest
from ..models.folder import ModelInfo
from ..models.settings import Vote
from ..rules import VERSION as RULES_VERSION
from ..rules import RuleSet
from .rows import read_shard

if TYPE_CHECKING:
    from ..models.model import Model

VERSION = 1  # of inference and the vote; tests/test_golden.py says when to raise it
PRECISION = "float32"

_ROW_GROUP = 100_000

Votes = tuple[tuple[str, tuple[int, ...]], ...]  # each voted shard, with its superseded rows


@dataclass(frozen=True)
class Voter:
    """A model, and how it is to decide."""

    folder: str
    digest: str
    vote: Vote
    rules: RuleSet | None = None

    @cached_property
    def identity(self) -> str:
        rules: object = None
        if self.rules:
            path = self.rules.hierarchy
            rules = (RULES_VERSION, self.rules.name, path and storage.at(path).fingerprint(path))
        return digest(VERSION, PRECISION, self.digest, self.vote, rules)


@lru_cache(maxsize=1)
def _load(voter: Voter, identity: str) -> "Model":
    """Load once for each process. `identity` tells a changed file from the one that is loaded."""
    from ..models.model import Model

    return Model(
        voter.folder, ModelInfo.load(voter.folder, voter.digest), None, voter.vote, voter.rules
    )


@dataclass(frozen=True)
class VoteJob:
    parsed: str
    voter: Voter
    root: str

    @cached_property
    def path(self) -> str:
        name = digest(PurePosixPath(self.parsed).stem, self.voter.identity)
        return f"{self.root}/votes/{name}.parquet"

    def run(self) -> None:
        documents = dict(read_shard(self.parsed))
        findings = _load(self.voter, self.voter.identity).find(list(documents.values()))
        rows = [
            vars(found)
            | {"row": row, "relations": [vars(relation) for relation in found.relations]}
            for row, found in zip(documents, findings, strict=True)
        ]
        tables.write(self.path, tables.from_rows(rows, tables.VOTES))


@dataclass(frozen=True)
class PublishJob:
    """Joins voted shards. The counts travel in the file."""

    votes: Votes
    path: str

    def run(self) -> None:
        counts: Counter[str] = Counter()
        with tables.writing(self.path, tables.RELATIONS) as writer:
            pending: list[pa.RecordBatch] = []
            for number, (path, superseded) in enumerate(self.votes, 1):
                votes = tables.without_rows(tables.read(path), superseded)
                relations = votes["relations"].combine_chunks().flatten()
                pending.append(pa.RecordBatch.from_struct_array(relations))
                counts.update(
                    documents_extracted=len(votes),
                    pairs=sum(votes["pairs"].to_pylist()),
                    pairs_unreached=sum(votes["unreached"].to_pylist()),
                    relations_dropped_by_rules=sum(votes["dropped"].to_pylist()),
                    relations=len(relations),
                )
                if number == len(self.votes) or sum(map(len, pending)) >= _ROW_GROUP:
                    writer.write_table(pa.Table.from_batches(pending).cast(tables.RELATIONS))
                    pending = []
            tables.attach_notes(writer, {"counts": counts})
