"""The first stage of every command that runs on Beam: INPUT arguments to sources."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from relex import storage, tables
from relex.documents import Place
from relex.errors import RelexError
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
        self._reading, self._root = options.reading(), root
        self._parts: list[Source | IngestJob] = []
        found = [(argument, parsed_sources(argument)) for argument in dict.fromkeys(arguments)]
        for is_parsed, run in groupby(found, key=lambda each: each[1] is not None):
            if is_parsed:
                self._parts += [source for _, sources in run for source in sources or ()]
            else:
                groups = find_groups(
                    *(argument for argument, _ in run), outside=getattr(options, "out", None)
                )
                self._parts += [
                    IngestJob.plan(group, options.format, self._reading.columns, root)
                    for group in groups
                ]
        self._tagging = self._reading.mentions.identity

    @property
    def files(self) -> set[str]:
        return {
            file
            for part in self._parts
            for file in (part.files if isinstance(part, Source) else part.group.paths)
        }

    def ingest(self, runner: Runner) -> list[Source]:
        """Return the sources, reading and tagging only what no earlier run has."""
        present = {
            path
            for part in ("documents", "index", "rejects")
            for path in storage.files(f"{self._root}/{part}")
        }

        def finished(key: str) -> Source | None:
            source = Source.find(self._root, key)
            return source if source and present.issuperset(source.paths) else None

        known = [part if isinstance(part, Source) else finished(part.key) for part in self._parts]
        jobs = [
            part
            for part, source in zip(self._parts, known, strict=True)
            if isinstance(part, IngestJob) and not source
        ]
        runner.run("Reading", ["Ingest"], [(job,) for job in jobs])
        found = (
            source or Source.find(self._root, part.key)
            for part, source in zip(self._parts, known, strict=True)
        )
        sources = [source for source in found if source]
        holds: Counter[str] = Counter()
        for part, source in zip(self._parts, sources, strict=True):
            if isinstance(part, IngestJob):
                given = source.files[0] if part.group.named else part.group.base
                holds[given] += len(source.shards) + source.deletions
        if empty := [given for given, count in holds.items() if not count]:
            raise RelexError(f"{empty[0]} holds no documents in a format that relex knows.")
        if not self._tagging:
            return sources

        plans = [Tagging(source, self._reading.mentions, self._root) for source in sources]
        tagged = [finished(plan.key) for plan in plans]
        left = [
            job for plan, done in zip(plans, tagged, strict=True) if not done for job in plan.jobs
        ]
        runner.run(
            "Finding mentions in shards",
            ["Tag"],
            [(job,) for job in left if job.path not in present],
        )
        return [done or plan.finish() for plan, done in zip(plans, tagged, strict=True)]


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


def read_rejects(sources: Sequence[Source], kinds: Sequence[str]) -> Iterator[dict[str, Any]]:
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
    for _, reject in zip(range(_REJECTS_SHOWN), read_rejects(sources, list(rejects)), strict=False):
        log.warning("Rejected %s: %s", reject["kind"], describe(reject))
    rejected = rejects.pop("document", 0)
    return {
        "documents_read": sum(sum(source.sizes) for source in sources) + rejected,
        "documents_superseded": sum(map(len, settled.rows.values())) - settled.deleted,
        "documents_deleted": settled.deleted,
        "documents_rejected": rejected,
        **{f"{kind}s_rejected": count for kind, count in sorted(rejects.items())},
    }
