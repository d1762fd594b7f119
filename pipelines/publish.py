"""The last stage: voted shards to the files of a release, and the swap that makes it the latest."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import islice

from relex import storage, tables
from relex.changes import write_changes
from relex.shards.sources import Source, total
from relex.shards.vote import PublishJob, Votes
from relex.store import Release, Store

from .ingest import read_rejects
from .runner import Runner

GOLD_REJECTS = ("relation", "label")  # Gold relations play no part in extraction.
_SHARDS_IN_A_FILE = 2000


def publish(store: Store, draft: Release, votes: Votes, runner: Runner) -> tuple[Release, str]:
    """Complete a release with its files and their counts. Return it with its folder."""
    pointer = store.next_pointer()
    folder = f"{store.root}/{pointer.release}"
    jobs = [
        PublishJob(
            votes[start : start + _SHARDS_IN_A_FILE], f"{folder}/relations/part-{number:05}.parquet"
        )
        for number, start in enumerate(range(0, len(votes), _SHARDS_IN_A_FILE))
    ]
    paths = [job.path for job in jobs]
    try:
        runner.run("Publishing", ["Publish"], [(job,) for job in jobs])
        _write_rejects(draft.sources, f"{folder}/rejects/part-00000.parquet")
        changes = write_changes(store.relation_paths, paths, f"{folder}/changes/part-00000.parquet")
    except BaseException:
        storage.delete_folder(folder)
        raise
    found = total(tables.read_notes(path)["counts"] for path in paths)
    completed = {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "counts": draft.counts | {"documents_extracted": 0} | found | changes,
        "relations": [path.removeprefix(f"{folder}/") for path in paths],
    }
    release = draft.model_copy(update=completed)
    store.publish(pointer, release)
    return release, folder


def _write_rejects(sources: Sequence[Source], path: str) -> None:
    kinds = total(source.rejects for source in sources).keys() - GOLD_REJECTS
    rejects = read_rejects(sources, kinds)
    with tables.writing(path, tables.REJECTS) as writer:
        while batch := list(islice(rejects, 50_000)):
            writer.write_table(tables.from_rows(batch, tables.REJECTS))
