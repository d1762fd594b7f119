"""`relex parse`: documents to shards of trees and candidates."""

import re

from relex import storage, tables
from relex.errors import UsageError
from relex.hashing import digest
from relex.shards.duplicates import settle
from relex.shards.parse import ParseJob
from relex.shards.sources import ParsedFolder, Parsing, Source, total
from relex.store import Pointer
from relex.task import require_mentions

from ..ingest import Inputs, choose_parser, count_input, live_shards
from ..options import ParseOptions
from ..runner import Runner
from ..terminal import log, print_summary

_PARTS = ("documents", "candidates", "index", "rejects")


def run(options: ParseOptions) -> None:
    print_summary(parse(options), f"Parsed documents: {options.out}")


def parse(options: ParseOptions) -> dict[str, int]:
    """Make `options.out` describe exactly these inputs, and return the counts."""
    out = options.out
    if storage.exists(f"{out}/{Pointer.NAME}"):
        raise UsageError(f"{out} is a store. Give --out a folder of its own.")
    inputs = Inputs(options.inputs, options, f"{out}/cache")
    type_pairs = tuple(sorted(set(options.pair))) or None
    with Runner(options.cores) as runner:
        sources = inputs.ingest(runner)
        settled = settle(sources, options.on_duplicate, compare_labels=True)
        counts = count_input(sources, settled)
        require_mentions(total(source.mention_types for source in sources), type_pairs)
        parsing = Parsing(parser=choose_parser(options.parser, sources), type_pairs=type_pairs)
        jobs: list[dict[int, ParseJob]] = [{} for _ in sources]
        for position, source, number, skip in live_shards(sources, settled):
            jobs[position][number] = ParseJob(
                source.shard_path(number), parsing, out, skip, with_candidates=True
            )
        every = [job for own in jobs for job in own.values()]
        present = {path for part in _PARTS for path in storage.files(f"{out}/{part}")}
        missing = [job for job in every if not {job.path, job.candidates_path} <= present]
        runner.run("Parsing shards", ["Parse"], [(job,) for job in missing])

    parsed = [
        _parsed_source(source, own, parsing, out) for source, own in zip(sources, jobs, strict=True)
    ]
    counts |= total(tables.read_notes(job.path)["counts"] for job in every)
    ParsedFolder(sources=parsed, counts=counts).save(out)
    _remove_stale(
        present
        - {path for source in parsed for path in source.paths}
        - {job.candidates_path for job in every}
    )
    return counts | {"shards": len(every), "shards_reused": len(every) - len(missing)}


def _parsed_source(source: Source, jobs: dict[int, ParseJob], parsing: Parsing, out: str) -> Source:
    """Describe a source's parsed shards, with an index that has lost the superseded rows."""
    names = [job.name for job in jobs.values()]
    sizes = [source.sizes[number] - len(job.skip) for number, job in jobs.items()]
    changes = {
        "key": digest(source.key, names),
        "shards": names,
        "sizes": sizes,
        "parsing": parsing,
    }
    parsed = source.model_copy(update=changes).at(out)
    if not (storage.exists(parsed.index_path) and storage.exists(parsed.rejects_path)):
        parsed.write_index(source, {number: set(job.skip) for number, job in jobs.items()})
        storage.copy(source.rejects_path, parsed.rejects_path)
    return parsed


def _remove_stale(paths: set[str]) -> None:
    """Remove shards of earlier inputs, which a reader of `candidates/*.parquet` would mix in."""
    stale = [path for path in paths if re.search(r"/[0-9a-f]{32}\.parquet$", path)]
    for path in stale:
        storage.delete(path)
    if stale:
        log.info("Removed %d files that an earlier run made from other input.", len(stale))
