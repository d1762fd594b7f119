"""Labelled input: read, checked, and parsed where it is not yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from relex import storage, tables
from relex.documents import Place
from relex.errors import RelexError, UsageError
from relex.hashing import digest
from relex.parsing import ParserId, find_same_parser
from relex.parsing.trees import ParsedDocument
from relex.shards.duplicates import Settled, settle
from relex.shards.parse import ParseJob
from relex.shards.rows import read_shard
from relex.shards.sources import Parsing, Source, total
from relex.task import Task, infer_task, require_mentions

from .ingest import Inputs, choose_parser, count_input, describe, live_shards, read_rejects
from .options import LabelledOptions
from .runner import Runner


@dataclass(frozen=True)
class Labelled:
    """Documents by their role. The role `test` plays no part in `task`, `counts` and `key`.

    `key` is a hash of the documents and their parser.
    """

    task: Task
    parser: ParserId
    documents: dict[str, list[ParsedDocument]]
    formats: set[str]
    counts: dict[str, int]
    key: str


@dataclass
class _Shard:
    role: str
    source: Source
    path: str
    skip: tuple[int, ...]
    documents: list[ParsedDocument] = field(default_factory=list)

    def load(self, path: str) -> None:
        self.documents = [parsed for row, parsed in read_shard(path) if row not in self.skip]


def load_labelled(
    options: LabelledOptions, roles: Mapping[str, Sequence[str]], cache: str
) -> Labelled:
    """Read the inputs of each role. Ids need to be unique only within one file."""
    role_of: dict[str, str] = {}
    for role, arguments in roles.items():
        for argument in arguments:
            if role_of.setdefault(argument, role) != role:
                raise UsageError(
                    f"{argument} is given both as {role_of[argument]} and as {role} data."
                )
    inputs = {role: Inputs(arguments, options, cache) for role, arguments in roles.items()}
    with Runner(options.cores) as runner:
        by_role = {role: own.ingest(runner) for role, own in inputs.items()}
        sources = [source for own in by_role.values() for source in own]
        _require_labels(sources)
        shards, counts = [], []
        for role, own in by_role.items():
            settled = Settled({}, 0)
            if not all(source.parsing for source in own):  # `relex parse` has settled its own.
                settled = settle(own, options.on_duplicate, compare_labels=True, within_files=True)
            counted = count_input(own, settled)
            counts += [counted] if role != "test" else []
            shards += [
                _Shard(role, source, source.shard_path(number), skip)
                for _, source, number, skip in live_shards(own, settled)
            ]
        for shard in shards:
            shard.load(shard.path)
        seen = [shard for shard in shards if shard.role != "test"]
        task = options.task or infer_task(
            [p.document for shard in seen for p in shard.documents], options.symmetric
        )
        require_mentions(total(source.mention_types for source in sources), task.type_pairs)
        parser = choose_parser(options.parser, sources)
        _parse(shards, task, parser, runner, f"{cache}/parsed")

    return Labelled(
        task,
        parser,
        {
            role: [p for shard in shards if shard.role == role for p in shard.documents]
            for role in roles
        },
        {name for source in sources for name in source.formats},
        {name: count for name, count in total(counts).items() if count},
        digest(parser.identity, [(s.role, s.path.rpartition("/")[2], s.skip) for s in seen]),
    )


def _parse(
    shards: Sequence[_Shard], task: Task, parser: ParserId, runner: Runner, root: str
) -> None:
    """Parse the shards that lack trees for some of the task's pairs."""
    raw = [s for s in shards if not (s.source.parsing and s.source.parsing.covers(task.type_pairs))]
    if raw:
        parsing = Parsing(
            parser=find_same_parser(parser), type_pairs=tuple(sorted(task.type_pairs))
        )
        jobs = [ParseJob(shard.path, parsing, root) for shard in raw]
        runner.run(
            "Parsing shards", ["Parse"], [(job,) for job in jobs if not storage.exists(job.path)]
        )
        for shard, job in zip(raw, jobs, strict=True):
            shard.load(job.path)


def _require_labels(sources: Sequence[Source]) -> None:
    if faulty := next(read_rejects(sources, ["relation"]), None):
        more = total(source.rejects for source in sources)["relation"] - 1
        # A label that points at nothing has often lost its mention, and that reject says why.
        causes = (r for r in read_rejects(sources, ["mention"]) if r["doc_id"] == faulty["doc_id"])
        lines = [describe(faulty), *map(describe, islice(causes, 3))]
        raise RelexError(
            "\n".join(
                [
                    *lines,
                    f"Mend this label{f' and {more:,} more' if more else ''}, then train again.",
                ]
            )
        )
    for source in sources:
        if source.unlabelled_files:
            raise RelexError(
                f"{source.unlabelled_files[0]} holds no relations, so it is unlabelled "
                "and cannot be trained on."
            )
        rows = (row for rows in tables.stream(source.index_path) for row in rows)
        if first := next((row for row in rows if row["content"] and not row["labels"]), None):
            raise RelexError(
                f"{Place(first['file'], first['line'])}: document {first['doc_id']} is unlabelled. "
                'If it holds no relation, say so: in JSON Lines, with "relations": [].'
            )
