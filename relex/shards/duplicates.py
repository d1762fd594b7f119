"""Settling which record stands for each id, from the indexes alone."""

import glob
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Literal

from .. import storage
from ..documents import Place
from ..errors import RelexError
from .sources import Source

OnDuplicate = Literal["error", "first", "last"]
Superseded = dict[tuple[int, int], tuple[int, ...]]

_TWINS = """
    CREATE TEMP TABLE twins AS
    WITH records AS NOT MATERIALIZED (
        SELECT file_index AS source, file_row_number AS position, *
        FROM read_parquet($indexes, hive_partitioning = false)
    )
    SELECT *, content || if($labels, coalesce(labels, ''), '') AS whole
    FROM records JOIN generations USING (source)
    WHERE doc_id IN (SELECT doc_id FROM records GROUP BY doc_id HAVING count(*) > 1)
"""
_CONFLICT = """
    SELECT doc_id, first(file) OVER twin, first(line) OVER twin, file, line FROM twins
    WINDOW twin AS (PARTITION BY doc_id, generation ORDER BY source, position)
    QUALIFY whole <> first(whole) OVER twin ORDER BY source, position LIMIT 1
"""
_LOSERS = """
    SELECT source, shard, list(row ORDER BY row) FROM (
        SELECT * FROM twins QUALIFY row_number() OVER (
            PARTITION BY doc_id ORDER BY generation DESC, $way * source::BIGINT, $way * position
        ) > 1
    ) GROUP BY ALL
"""


def settle(
    sources: Sequence[Source], on_duplicate: OnDuplicate, compare_labels: bool
) -> Superseded:
    """Return, for each (source number, shard number), the rows that other records supersede."""
    import duckdb

    with ExitStack() as stack:
        indexes = [stack.enter_context(storage.local_copy(source.index_path)) for source in sources]
        config: dict[str, str | bool | int | float | list[str]] = {
            "temp_directory": stack.enter_context(storage.scratch()),
            "memory_limit": "1GB",
            "autoinstall_known_extensions": False,
        }
        database = stack.enter_context(duckdb.connect(config=config))
        database.execute(
            "CREATE TEMP TABLE generations AS "
            "SELECT unnest(range(len($all))) AS source, unnest($all) AS generation",
            {"all": [source.generation for source in sources]},
        )
        database.execute(
            _TWINS, {"indexes": [_literal(path) for path in indexes], "labels": compare_labels}
        )
        if on_duplicate == "error" and (conflict := database.execute(_CONFLICT).fetchone()):
            raise RelexError(
                f"Document {conflict[0]} has two different contents:\n  {Place(*conflict[1:3])}\n"
                f"  {Place(*conflict[3:])}\n"
                "Give each its own id, or choose with --on-duplicate first or last."
            )
        losers = database.execute(_LOSERS, {"way": -1 if on_duplicate == "last" else 1}).fetchall()
    return {(source, shard): tuple(rows) for source, shard, rows in losers}


def _literal(path: str) -> str:
    """DuckDB would read a folder name with brackets or stars as a pattern."""
    return glob.escape(path)
