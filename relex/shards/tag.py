"""Tag: a source in, the same with mentions from dictionaries and a NER model out."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath

from .. import tables
from ..documents import Place
from ..entities import MentionSources
from ..formats.checks import DANGLING, check
from ..formats.records import Reject
from ..hashing import digest
from ..inputs import judge
from .rows import Row, document_row, read_shard
from .sources import Source


@dataclass(frozen=True)
class TagJob:
    """Rejects and counts travel in the shard's notes."""

    shard: str
    mentions: MentionSources
    root: str

    @cached_property
    def name(self) -> str:
        return digest(PurePosixPath(self.shard).stem, self.mentions.identity)

    @property
    def path(self) -> str:
        return f"{self.root}/documents/{self.name}.parquet"

    def run(self) -> None:
        documents = {row: parsed.document for row, parsed in read_shard(self.shard)}
        rows, rejects, types = [], [], Counter[str]()
        for row, tagged in zip(documents, self.mentions.tag(list(documents.values())), strict=True):
            for record in check(tagged):
                if isinstance(record, Reject):
                    rejects.append({"row": row, "kind": record.kind, "reason": record.reason})
                else:
                    rows.append(document_row(record) | {"row": row})
                    types.update(mention.type for mention in record.mentions)
        notes = {"size": len(rows), "mention_types": types, "rejects": rejects}
        tables.write(self.path, tables.from_rows(rows, tables.DOCUMENTS), notes)


class Tagging:
    """The jobs that tag one source, and the step that makes a source of their shards."""

    def __init__(self, source: Source, mentions: MentionSources, root: str) -> None:
        self._source, self._root = source, root
        self.key = digest(source.key, mentions.identity)
        self.jobs = [
            TagJob(source.shard_path(number), mentions, root)
            for number in range(len(source.shards))
        ]

    def finish(self) -> Source:
        sizes, types, found = [], Counter[str](), dict[tuple[int, int], list[Row]]()
        for number, job in enumerate(self.jobs):
            notes = tables.read_notes(job.path)
            sizes.append(notes["size"])
            types.update(notes["mention_types"])
            for reject in notes["rejects"]:
                found.setdefault((number, reject["row"]), []).append(reject)
        original = self._source
        changes = {
            "key": self.key,
            "shards": [job.name for job in self.jobs],
            "sizes": sizes,
            "mention_types": types,
            "parsing": None,
        }
        source = original.model_copy(update=changes).at(self._root)

        new = [
            entry | reject
            for entries in (tables.stream(original.index_path) if found else ())
            for entry in entries
            for reject in found.get((entry["shard"], entry["row"]), ())
        ]
        lost: dict[int, set[int]] = {number: set() for number in range(len(self.jobs))}
        if faulty := [reject for reject in new if reject["kind"] == "document"]:
            first = faulty[0]
            judge(
                first["file"],
                sum(sizes),
                len(faulty),
                f"{Place(first['file'], first['line'])}: {first['reason']}",
            )
        for reject in faulty:
            lost[reject["shard"]].add(reject["row"])
        source.write_index(original, lost)

        counts: Counter[str] = Counter()
        with tables.writing(source.rejects_path, tables.REJECTS) as writer:
            # Labels were checked again, against the new mentions.
            earlier = (
                [r for r in rows if not (r["kind"] == "relation" and DANGLING in r["reason"])]
                for rows in tables.stream(original.rejects_path)
            )
            for rejects in chain(earlier, [new]):
                counts.update(reject["kind"] for reject in rejects)
                writer.write_table(tables.from_rows(rejects, tables.REJECTS))
        source = source.model_copy(update={"rejects": dict(counts)})
        source.save()
        return source
