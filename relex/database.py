"""DuckDB, for joins and grouping past memory."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from . import storage

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@contextmanager
def connect(**views: Sequence[str]) -> Iterator["DuckDBPyConnection"]:
    """Lend a database in which each keyword is a view of those Parquet files.

    A view also has each row's `file_number` and its `position` in that file.
    """
    import duckdb

    with ExitStack() as stack:
        spill = stack.enter_context(storage.scratch())
        database = stack.enter_context(
            duckdb.connect(
                config={
                    "temp_directory": spill,
                    "memory_limit": "1GB",
                    "autoinstall_known_extensions": False,
                }
            )
        )
        database.execute("SET enable_progress_bar = false")
        for name, paths in views.items():
            # DuckDB would read brackets or stars in a folder's name as a pattern.
            local = [glob.escape(stack.enter_context(storage.local_copy(path))) for path in paths]
            database.execute(f"SET VARIABLE {name} = $files", {"files": local})
            database.execute(
                f"CREATE VIEW {name} AS SELECT *, file_index::BIGINT AS file_number, "
                "file_row_number AS position "
                f"FROM read_parquet(getvariable('{name}'), hive_partitioning = false)"
            )
        yield database
