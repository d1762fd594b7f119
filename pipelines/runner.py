"""Runs Beam stages in this process, or on one pool of processes that outlives each pipeline."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module
from typing import Protocol, Self

from relex.errors import RelexError

from .terminal import log, progress, show_log

_ATTEMPTS = 3


class Job(Protocol):
    """A small descriptor of one step on one shard. Running it twice does no harm."""

    def run(self) -> None: ...


# The steps of one shard, one for each of the stage's transforms. None is a step that is done.
Steps = tuple[Job | None, ...]


def _collect_garbage_rarely() -> None:
    """Loading a parser and reading shards make millions of objects, and hardly any cycles."""
    gc.set_threshold(100_000)


def _start_worker() -> None:
    _collect_garbage_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the driver's to handle.
    show_log()
    import_module(".beam", __package__)  # before a task imports Beam with its warnings on
    if driver := multiprocessing.parent_process():
        threading.Thread(target=_leave_with, args=(driver,), daemon=True).start()


def _leave_with(driver: multiprocessing.process.BaseProcess) -> None:
    driver.join()
    os._exit(1)


class Runner:
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        _collect_garbage_rarely()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the workers at once. A shard that one was writing does not appear."""
        if self._pool:
            for worker in list(self._pool._processes.values()):
                worker.kill()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def run(self, title: str, transforms: Sequence[str], shards: Sequence[Steps]) -> None:
        """Run one stage. If a worker dies, the shards that are not done go to a new pool."""
        if not shards:
            return
        from .beam import run_pipeline

        left = dict(enumerate(shards))
        in_process = self._workers == 1 or len(shards) == 1
        with progress(title, len(shards)) as update:

            def finish(number: int) -> None:
                left.pop(number, None)
                update(len(shards) - len(left))

            failures = 0
            while left:
                before = len(left)
                try:
                    run_pipeline(
                        transforms,
                        list(left.items()),
                        None if in_process else self._open_pool(),
                        finish,
                    )
                    return
                except BrokenProcessPool as error:
                    self.close()
                    failures = failures + 1 if len(left) == before else 1
                    if failures == _ATTEMPTS:
                        raise RelexError(
                            f"{title}: a worker died {_ATTEMPTS} times in a row. Is there enough "
                            "memory? Finished shards are kept. Run again with fewer --workers."
                        ) from error
                    log.warning(
                        "A worker died. Starting new ones for the %d shards left.", len(left)
                    )

    def _open_pool(self) -> ProcessPoolExecutor:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(
                self._workers, multiprocessing.get_context("spawn"), _start_worker
            )
        return self._pool
