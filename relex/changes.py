"""The rows that a release adds, removes and changes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from . import storage, tables
from .database import connect

SCORE_TOLERANCE = 1e-4

_COLUMNS = ", ".join(f'"{name}"' for name in tables.RELATIONS.names)
_ALL_BUT_SCORE = _COLUMNS.replace('"score", ', "")
_CHANGES = f"""
    WITH before AS (SELECT id, score, hash({_ALL_BUT_SCORE}) AS rest FROM earlier)
    SELECT if(before.id IS NULL, 'added', 'changed') AS change, now.* EXCLUDE (rest)
    FROM (SELECT {_COLUMNS}, hash({_ALL_BUT_SCORE}) AS rest FROM later) now
    LEFT JOIN before ON now.id = before.id
    WHERE now.rest IS DISTINCT FROM before.rest OR abs(now.score - before.score) > {SCORE_TOLERANCE}
    UNION ALL
    SELECT 'removed', {_COLUMNS} FROM earlier ANTI JOIN later USING (id)
"""


def write_changes(earlier: Sequence[str], later: Sequence[str], path: str) -> dict[str, int]:
    """Compare two releases' relation files by `id`. A removed row is listed as it last stood."""
    counts = Counter(added=0, removed=0, changed=0)
    with storage.scratch() as folder:
        tables.write(empty := f"{folder}/empty.parquet", tables.RELATIONS.empty_table())
        with (
            connect(earlier=earlier or [empty], later=later or [empty]) as database,
            tables.writing(path, tables.CHANGES) as writer,
        ):
            batches: Any = database.sql(_CHANGES).to_arrow_reader(100_000)
            for batch in batches:
                writer.write_batch(batch.cast(tables.CHANGES))
                counts.update(batch["change"].to_pylist())
    return {f"relations_{change}": count for change, count in counts.items()}
