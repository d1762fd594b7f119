"""Settling which record stands for each id, from the indexes alone."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..database import connect
from ..documents import Place
from ..errors import RelexError
from .sources import Source

OnDuplicate = Literal["error", "first", "last"]


class Settled(NamedTuple):
    """The `rows` that do not stand, by (source number, shard number), and how many are deleted."""

    rows: dict[tuple[int, int], tuple[int, ...]]
    deleted: int


_TWINS = """
    CREATE TEMP TABLE twins AS
    SELECT *, ($generations)[file_number + 1] AS generation, if($within_files, file, '') AS scope,
        content || if($labels, coalesce(labels, ''), '') AS whole
    FROM records WHERE doc_id IN (SELECT doc_id FROM records GROUP BY doc_id HAVING count(*) > 1)
"""
# Records that all have versions revise each other, and so do those of different generations.
_CONFLICT = """
    SELECT doc_id, first(file) OVER twin, first(line) OVER twin, file, line
    FROM twins WHERE whole IS NOT NULL
    WINDOW twin AS (
        PARTITION BY doc_id, scope, generation ORDER BY version NULLS FIRST, file_number, position
    )
    QUALIFY whole <> first(whole) OVER twin AND first(version) OVER twin IS NULL
    ORDER BY file_number, position LIMIT 1
"""
_LOSERS = """
    WITH marked AS (
        SELECT *, bool_and(version IS NOT NULL) OVER (PARTITION BY doc_id, scope) AS versioned,
            if(versioned, -1, $way) AS way
        FROM twins
    ), ranked AS (
        SELECT *, row_number() OVER best AS rank, count(shard) OVER best AS documents_so_far,
            first(shard) OVER best IS NULL AS withdrawn
        FROM marked WINDOW best AS (
            PARTITION BY doc_id, scope
            ORDER BY if(versioned, version, 0) DESC, generation DESC,
                shard IS NULL AND NOT versioned DESC, way * file_number, way * position
        )
    )
    SELECT file_number, shard, list(row ORDER BY row),
        count(*) FILTER (withdrawn AND documents_so_far = 1)
    FROM ranked WHERE rank > 1 AND shard IS NOT NULL GROUP BY ALL
"""


def settle(
    sources: Sequence[Source],
    on_duplicate: OnDuplicate,
    compare_labels: bool,
    within_files: bool = False,
) -> Settled:
    """With `within_files`, records of different files are different documents."""
    with connect(records=[source.index_path for source in sources]) as database:
        generations = [source.generation for source in sources]
        database.execute(
            _TWINS,
            {"generations": generations, "labels": compare_labels, "within_files": within_files},
        )
        if on_duplicate == "error" and (conflict := database.execute(_CONFLICT).fetchone()):
            raise RelexError(
                f"Document {conflict[0]} has two different contents:\n  {Place(*conflict[1:3])}\n"
                f"  {Place(*conflict[3:])}\n"
                "Give each its own id, or choose with --on-duplicate first or last."
            )
        losers = database.execute(_LOSERS, {"way": -1 if on_duplicate == "last" else 1}).fetchall()
    rows = {(source, shard): tuple(numbers) for source, shard, numbers, _ in losers}
    return Settled(rows, sum(deleted for *_, deleted in losers))
