"""The first stage of every command that runs on Beam: INPUT arguments to sources."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from relex import storage, tables
from relex.documents import Place
from relex.errors import RelexError, UsageError
from relex.inputs import find_groups
from relex.parsing import DEFAULT_PARSER, ParserId, find_parser
from relex.shards.duplicates import Settled
from relex.shards.ingest import IngestJob
from relex.shards.sources import Source, parsed_sources, total
from relex.shards.tag import Tagging

from .options import RunOptions
from .runner import Runner
from .terminal import log, printable

_REJECTS_SHOWN = 3


class Inputs:
    """The files behind INPUT arguments. Finding them changes nothing, so mistakes show early."""

    def __init__(self, arguments: Sequence[str], options: RunOptions, root: str) -> None:
        out = getattr(options, "out", None)
        if out in arguments:
            raise UsageError(f"{out} is an input. Give --out a folder of its own.")
        reading, self._root = options.reading(), root
        self._mentions = reading.mentions if reading.mentions.identity else None
        self._parts: list[Source | IngestJob] = []
        parsed = {argument: parsed_sources(argument) for argument in arguments}
        for is_parsed, run in groupby(parsed, key=lambda argument: parsed[argument] is not None):
            if is_parsed:
                self._parts += [source for argument in run for source in parsed[argument] or ()]
            else:
                for group in find_groups(*run, outside=out):
                    self._parts.append(IngestJob.plan(group, options.format, reading.columns, root))
        if arguments and not self._parts:
            raise UsageError(f"{arguments[0]} holds no files but those of --out.")

    @property
    def files(self) -> set[str]:
        return {
            file
            for part in self._parts
            for file in (part.files if isinstance(part, Source) else part.group.paths)
        }

    def ingest(self, runner: Runner) -> list[Source]:
        """Return the sources, reading and tagging only what no earlier run has."""
        folders = (f"{self._root}/{part}" for part in ("documents", "index", "rejects"))
        present = {path for folder in folders for path in storage.files(folder)}
        sources = self._read(runner, present)
        if not self._mentions:
            return sources
        plans = [Tagging(source, self._mentions, self._root) for source in sources]
        done = {plan.key: self._finished(plan.key, present) for plan in plans}
        jobs = [job for plan in plans if not done[plan.key] for job in plan.jobs]
        missing = [(job,) for job in jobs if job.path not in present]
        runner.run("Finding mentions in shards", ["Tag"], missing)
        return [done[plan.key] or plan.finish() for plan in plans]

    def _finished(self, key: str, present: set[str]) -> Source | None:
        source = Source.find(self._root, key)
        return source if source and present.issuperset(source.paths) else None

    def _read(self, runner: Runner, present: set[str]) -> list[Source]:
        jobs = [part for part in self._parts if isinstance(part, IngestJob)]
        done = {job.key: self._finished(job.key, present) for job in jobs}
        runner.run("Reading", ["Ingest"], [(job,) for job in jobs if not done[job.key]])
        read, records = {}, Counter[str]()
        for job in jobs:
            source = done[job.key] or Source.find(self._root, job.key)
            assert source is not None
            read[job.key] = source
            argument = source.files[0] if job.group.named else job.group.base
            records[argument] += len(source.shards) + source.deletions
        if empty := [argument for argument, count in records.items() if not count]:
            raise RelexError(f"{empty[0]} holds no documents in a format that relex knows.")
        return [part if isinstance(part, Source) else read[part.key] for part in self._parts]


def live_shards(
    sources: Sequence[Source], settled: Settled
) -> Iterator[tuple[int, Source, int, tuple[int, ...]]]:
    """For each shard with documents left: source number, source, shard number, superseded rows."""
    for position, source in enumerate(sources):
        for number, size in enumerate(source.sizes):
            skip = settled.rows.get((position, number), ())
            if len(skip) < size:
                yield position, source, number, skip


def choose_parser(spec: str | None, sources: Sequence[Source]) -> ParserId:
    """Return the parser that is asked for, or else the parsed inputs', or else the default."""
    used = [source.parsing.parser for source in sources if source.parsing]
    parser = used[0] if used and spec is None else find_parser(spec or DEFAULT_PARSER)
    require_parser(parser, sources)
    return parser


def require_parser(parser: ParserId, sources: Sequence[Source]) -> None:
    for source in sources:
        if source.parsing and source.parsing.parser.identity != parser.identity:
            raise RelexError(
                f"{source.root} was parsed by {source.parsing.parser.identity}, and this run needs "
                f"{parser.identity}. Give the original files, or parse them with "
                f"--parser {parser.spec}."
            )


def read_rejects(sources: Sequence[Source], kinds: Collection[str]) -> Iterator[dict[str, Any]]:
    for source in sources:
        if any(kind in source.rejects for kind in kinds):
            for rows in tables.stream(source.rejects_path):
                yield from (reject for reject in rows if reject["kind"] in kinds)


def describe(reject: dict[str, Any]) -> str:
    return printable(f"{Place(reject['file'], reject['line'])}: {reject['reason']}")


def count_input(
    sources: Sequence[Source], settled: Settled, ignore: Sequence[str] = ()
) -> dict[str, int]:
    """Count documents and rejects, and show the first rejects."""
    rejects = {
        kind: count
        for kind, count in total(source.rejects for source in sources).items()
        if kind not in ignore
    }
    for reject in islice(read_rejects(sources, rejects), _REJECTS_SHOWN):
        log.warning("Rejected %s: %s", reject["kind"], describe(reject))
    rejected = rejects.pop("document", 0)
    return {
        "documents_read": sum(sum(source.sizes) for source in sources) + rejected,
        "documents_superseded": sum(map(len, settled.rows.values())) - settled.deleted,
        "documents_deleted": settled.deleted,
        "documents_rejected": rejected,
        **{f"{kind}s_rejected": count for kind, count in sorted(rejects.items())},
    }
