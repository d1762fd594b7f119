"""Progress on standard error, results on standard output. Users' text is never read as markup."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta

from rich import progress as bars
from rich.console import Console

log = logging.getLogger("relex")

_LOG_LINE_SECONDS = 15


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Standard error is looked up each time, since a bar replaces it to keep lines above itself.
        print(record.getMessage(), file=sys.stderr, flush=True)


def show_log() -> None:
    log.handlers = [_Lines()]
    log.setLevel(logging.INFO)
    log.propagate = False


@contextmanager
def progress(title: str, total: float) -> Iterator[Callable[[float], None]]:
    """Lend a function that takes how much is done. Without a terminal, lines replace the bar."""
    console = Console(stderr=True)
    columns = (
        title,
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
    )
    logged = time.monotonic()
    first: tuple[float, float] | None = None  # The rate is taken from here, after any start-up.
    with bars.Progress(
        *columns,
        console=console,
        disable=not console.is_terminal,
        speed_estimate_period=3600,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(title, total=total)
        if not console.is_terminal:
            log.info("%s: 0/%d", title, total)

        def update(done: float) -> None:
            nonlocal logged, first
            bar.update(task, completed=done)
            now = time.monotonic()
            since, before = first = first or (now, done)
            if (
                not console.is_terminal
                and done > before
                and now - max(logged, since) > _LOG_LINE_SECONDS
            ):
                seconds = (now - since) * (total - done) / (done - before)
                logged, left = now, timedelta(seconds=round(seconds))
                log.info("%s: %d/%d, %s left", title, done, total, left)

        yield update


def printable(value: object) -> str:
    """Return text on one line, with no character that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value))


def print_evidence(doc_id: str, evidence: str | None, path: str | None) -> None:
    print(printable(f"    {doc_id}: {evidence or ''}"))
    if path:
        print(printable(f"    path: {path}"))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print the first column flush left and the others flush right."""
    cells = [
        [f"{cell:,}" if isinstance(cell, int) else printable(cell) for cell in row]
        for row in (header, *rows)
        if row
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *others in cells:
        print("  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]).rstrip())


def print_summary(counts: Mapping[str, object], result: str) -> None:
    if counts:
        print_table((), [(name.replace("_", " "), value) for name, value in counts.items()])
    print(result, flush=True)
