"""Labelled input for training: read, checked, parsed where it is not yet, and split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from relex import storage, tables
from relex.documents import Place
from relex.errors import RelexError
from relex.hashing import digest
from relex.parsing import ParserId, find_same_parser
from relex.parsing.trees import ParsedDocument
from relex.shards.duplicates import settle
from relex.shards.parse import ParseJob
from relex.shards.rows import read_shard
from relex.shards.sources import Parsing, Source, total
from relex.task import Task, infer_task, require_mentions
from relex.training.split import held_out_ids

from .ingest import Inputs, choose_parser, count_input, describe, flatten, live_shards, read_rejects
from .options import FitOptions
from .runner import Runner


@dataclass(frozen=True)
class Labelled:
    """`key` is a hash of the documents and their parses."""

    task: Task
    parser: ParserId
    train: list[ParsedDocument]
    dev: list[ParsedDocument]
    counts: dict[str, int]
    key: str


@dataclass(frozen=True)
class _Shard:
    source: Source
    path: str
    skip: tuple[int, ...]
    dev: bool

    def read(self) -> list[ParsedDocument]:
        return [parsed for row, parsed in read_shard(self.path) if row not in self.skip]


def load_labelled(options: FitOptions, held_out: float, cache: str) -> Labelled:
    if both := set(options.inputs) & set(options.dev):
        raise RelexError(f"{min(both)} is given both for training and as --dev.")
    inputs = Inputs([*options.inputs, *options.dev], options.format, cache)
    with Runner(options.cores) as runner:
        by_argument = inputs.ingest(runner)
        sources = flatten(by_argument)
        _require_labels(sources)
        shards, counts = [], []
        # Ids need to be unique only within one input. `relex parse` has settled its own.
        for argument, own in by_argument.items():
            superseded = (
                {} if own[0].parsing else settle(own, options.on_duplicate, compare_labels=True)
            )
            counts.append(count_input(own, superseded))
            shards += [
                _Shard(source, source.shard_path(number), skip, argument in options.dev)
                for source, number, skip in live_shards(own, superseded)
            ]
        documents = [shard.read() for shard in shards]
        task = options.task or infer_task(
            [parsed.document for part in documents for parsed in part], options.symmetric
        )
        require_mentions(total(source.mention_types for source in sources), task.type_pairs)

        parser = choose_parser(options.parser, sources)
        raw = [
            i
            for i, s in enumerate(shards)
            if not (s.source.parsing and s.source.parsing.covers(task.type_pairs))
        ]
        if raw:
            parsing = Parsing(
                parser=find_same_parser(parser), type_pairs=tuple(sorted(task.type_pairs))
            )
            jobs = {i: ParseJob(shards[i].path, parsing, f"{cache}/parsed") for i in raw}
            runner.run(
                "Parsing shards",
                ["Parse"],
                [(job,) for job in jobs.values() if not storage.exists(job.path)],
            )
            for i, job in jobs.items():
                documents[i] = replace(shards[i], path=job.path).read()

    train, dev = (
        [
            parsed
            for shard, part in zip(shards, documents, strict=True)
            if shard.dev == side
            for parsed in part
        ]
        for side in (False, True)
    )
    if dev:
        held = {(parsed.document.id, parsed.document.text) for parsed in dev}
        kept = [
            parsed for parsed in train if (parsed.document.id, parsed.document.text) not in held
        ]
        counts.append({"documents_superseded": len(train) - len(kept)})
        train = kept
    else:
        ids = held_out_ids([parsed.document for parsed in train], held_out)
        train, dev = (
            [parsed for parsed in train if (parsed.document.id in ids) == side]
            for side in (False, True)
        )
    key = digest(
        parser.identity,
        [(shard.path.rpartition("/")[2], shard.skip, shard.dev) for shard in shards],
    )
    return Labelled(
        task,
        parser,
        train,
        dev,
        {name: count for name, count in total(counts).items() if count},
        key,
    )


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
                f"{source.unlabelled_files[0]} holds no relations, so it is unlabelled and cannot be trained on."
            )
        index = tables.read(source.index_path)
        if index["labels"].null_count:
            first = next(row for row in index.to_pylist() if row["labels"] is None)
            raise RelexError(
                f"{Place(first['file'], first['line'])}: document {first['doc_id']} is unlabelled. "
                'If it holds no relation, say so: in JSON Lines, with "relations": [].'
            )
