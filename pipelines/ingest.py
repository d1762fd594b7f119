"""The first stage of every command that runs on Beam: INPUT arguments to sources."""

from collections.abc import Iterator, Sequence
from typing import Any

from relex import storage, tables
from relex.documents import Place
from relex.errors import RelexError
from relex.inputs import check_format, find_groups
from relex.parsing import DEFAULT_PARSER, ParserId, find_parser
from relex.shards.duplicates import Superseded
from relex.shards.ingest import IngestJob
from relex.shards.sources import Source, parsed_sources, total

from .runner import Runner
from .terminal import log, printable

_REJECTS_SHOWN = 3


class Inputs:
    """The files behind INPUT arguments. Finding them changes nothing, so mistakes show early."""

    def __init__(self, arguments: Sequence[str], format: str | None, root: str) -> None:
        check_format(format)
        self._root = root
        self._parts: dict[str, Sequence[Source | IngestJob]] = {}
        for argument in arguments:
            self._parts[argument] = parsed_sources(argument) or [
                IngestJob.plan(group, format, root) for group in find_groups(argument)
            ]

    @property
    def files(self) -> set[str]:
        parts = [part for parts in self._parts.values() for part in parts]
        return {
            file
            for part in parts
            for file in (part.files if isinstance(part, Source) else part.group.paths)
        }

    def ingest(self, runner: Runner) -> dict[str, list[Source]]:
        """Return each argument's sources, reading only files that no earlier run has read."""
        jobs = {
            job.key: job
            for parts in self._parts.values()
            for job in parts
            if isinstance(job, IngestJob)
        }
        present = {
            path
            for part in ("documents", "index", "rejects")
            for path in storage.files(f"{self._root}/{part}")
        }
        done = {
            key: source
            for key, job in jobs.items()
            if (source := job.finished()) and present.issuperset(source.paths)
        }
        runner.run("Reading", ["Ingest"], [(job,) for key, job in jobs.items() if key not in done])
        sources = {}
        for argument, parts in self._parts.items():
            found = (
                part if isinstance(part, Source) else done.get(part.key) or part.finished()
                for part in parts
            )
            sources[argument] = [source for source in found if source]
            if not any(source.shards for source in sources[argument]):
                raise RelexError(f"{argument} holds no documents in a format that relex knows.")
        return sources


def flatten(sources: dict[str, list[Source]]) -> list[Source]:
    return [source for group in sources.values() for source in group]


def live_shards(
    sources: Sequence[Source], superseded: Superseded
) -> Iterator[tuple[int, Source, int, tuple[int, ...]]]:
    """For each shard with documents left: source number, source, shard number, superseded rows."""
    for position, source in enumerate(sources):
        for number, size in enumerate(source.sizes):
            skip = superseded.get((position, number), ())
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
            for batch in tables.read(source.rejects_path).to_batches(1000):
                yield from (reject for reject in batch.to_pylist() if reject["kind"] in kinds)


def describe(reject: dict[str, Any]) -> str:
    return printable(f"{Place(reject['file'], reject['line'])}: {reject['reason']}")


def count_input(
    sources: Sequence[Source], superseded: Superseded, ignore: Sequence[str] = ()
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
        "documents_superseded": sum(map(len, superseded.values())),
        "documents_deleted": 0,
        "documents_rejected": rejected,
        **{f"{kind}s_rejected": count for kind, count in sorted(rejects.items())},
    }
