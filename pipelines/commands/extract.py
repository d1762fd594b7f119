"""`relex extract`: documents to a published release."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from relex import storage
from relex.api import read_documents
from relex.errors import RelexError, UsageError
from relex.hashing import digest
from relex.models.folder import ModelInfo
from relex.models.vectors import find_vectors
from relex.parsing import find_same_parser
from relex.rules import RuleSet
from relex.shards.duplicates import Settled, settle
from relex.shards.parse import ParseJob
from relex.shards.sources import ParsedFolder, Parsing, Source, total
from relex.shards.vote import VoteJob, Voter, Votes
from relex.store import Release, Store
from relex.task import require_mentions

from ..ingest import Inputs, count_input, live_shards, require_parser
from ..options import ExtractOptions, MentionOptions
from ..publish import GOLD_REJECTS, publish
from ..runner import Runner, Steps
from ..terminal import print_summary
from .predict import load_model, print_relations


def run(options: ExtractOptions) -> None:
    if options.limit is None and options.out is not None:
        print_summary(*extract(options, options.out))
    else:
        _preview(options)


def _preview(options: ExtractOptions) -> None:
    documents = list(islice(read_documents(options.inputs, options.reading()), options.limit))
    relations = list(load_model(options).extract(documents))
    print_relations(relations)
    counts = {"documents": len(documents), "relations": len(relations)}
    print_summary(counts, "This is a preview. Nothing was published.")


def extract(options: ExtractOptions, out: str) -> tuple[dict[str, int], str]:
    """Publish a release if anything is new. Return the counts and a line that says where it is."""
    info, store = ModelInfo.load(options.model), Store(out)
    if storage.exists(f"{out}/{ParsedFolder.NAME}"):
        raise UsageError(f"{out} holds the output of `relex parse`. Give the store its own folder.")
    inputs = Inputs(options.inputs, options, out)
    if not options.append and not options.replace:
        store.require_inputs(inputs.files)
    rules = RuleSet(options.rules, options.hierarchy) if options.rules else None
    if rules:
        rules.build(info.task)  # so that rules that do not fit the model fail before any work
    voter = Voter(options.model, info.digest, options.vote or info.vote, rules)

    with Runner(options.cores) as runner:
        sources = _sources(inputs.ingest(runner), info, store, options.append)
        settled = settle(sources, options.on_duplicate, compare_labels=False)
        counts = count_input(sources, settled, ignore=GOLD_REJECTS)
        _refuse_shrinking(store, counts, options.allow_shrink)

        votes, missing = _plan(sources, settled, info, voter, options.parser, f"{out}/cache")
        names = [(path.removeprefix(out), skip) for path, skip in votes]
        key = digest(names, [(source.key, source.generation) for source in sources])
        if store.latest and store.latest.key == key:
            return {}, f"Nothing is new, so nothing was published. Release: {store.folder}"
        if missing:
            find_vectors(options.model, info.vectors)  # once, before the workers need them
        runner.run("Extracting from shards", ["Parse", "Vote"], missing)

        model = {"path": options.model, "digest": info.digest, "arch": info.arch}
        settings = options.model_dump(
            include={"on_duplicate", "rules", "hierarchy", *MentionOptions.model_fields}
        )
        draft = Release(
            key=key,
            model=model | {"members": len(info.members), "vote": voter.vote},
            task=info.task,
            parser=info.parser,
            settings=settings,
            counts=counts,
            sources=sources,
        )
        release, folder = publish(store, draft, votes, runner)

    shards = {"shards": len(votes), "shards_reused": len(votes) - len(missing)}
    return release.counts | shards, f"Release: {folder}"


def _sources(given: Sequence[Source], info: ModelInfo, store: Store, append: bool) -> list[Source]:
    """Return the release's inputs, after checking that the model can work on them."""
    require_parser(info.parser, given)
    if any(source.shards for source in given):  # An update may hold deletions alone.
        require_mentions(total(source.mention_types for source in given), info.task.type_pairs)
    kept = [source.copy_to(store.root) if source.parsing else source for source in given]
    sources = store.plan_sources(kept, append)
    info.task.require_pairs(sum(source.without_pairs for source in sources))
    return sources


def _plan(
    sources: Sequence[Source],
    settled: Settled,
    info: ModelInfo,
    voter: Voter,
    parser: str | None,
    cache: str,
) -> tuple[Votes, list[Steps]]:
    """Return the voted shards that the release needs, and the steps that make the missing ones."""
    present = storage.files(cache)
    parsing = Parsing(parser=info.parser, type_pairs=tuple(sorted(info.task.type_pairs)))
    votes, missing = [], list[tuple[ParseJob | None, VoteJob]]()
    for _, source, number, skip in live_shards(sources, settled):
        parse = ParseJob(source.shard_path(number), parsing, cache)
        earlier = source.parsing
        ready = (
            earlier is not None
            and earlier.parser.identity == info.parser.identity
            and earlier.covers(parsing.type_pairs)
        )
        vote = VoteJob(parse.shard if ready else parse.path, voter, cache)
        votes.append((vote.path, skip))
        if vote.path not in present:
            missing.append((None if ready or parse.path in present else parse, vote))
    if parser or any(parse for parse, _ in missing):
        # This fetches the parser's model if need be, before any worker starts on it.
        found = Parsing(parser=find_same_parser(info.parser, parser), type_pairs=parsing.type_pairs)
        missing = [(parse and replace(parse, parsing=found), vote) for parse, vote in missing]
    return tuple(votes), list(missing)


def _refuse_shrinking(store: Store, counts: dict[str, int], allowed: bool) -> None:
    lost = sum(counts[f"documents_{fate}"] for fate in ("superseded", "deleted", "rejected"))
    now = counts["documents_read"] - lost
    before = store.latest.counts["documents_extracted"] if store.latest else 0
    if now < 0.8 * before and not allowed:
        raise RelexError(
            f"The last release in {store.root} has {before:,} documents, and this one would have "
            f"{now:,}. If that is meant, give --allow-shrink."
        )
