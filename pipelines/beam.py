"""A stage as a Beam pipeline, and the runner that computes it with a Dask scheduler of our choice.

Beam's Dask translation runs only the last leaf of a pipeline, so a stage never branches.
`tests/test_runner.py` holds the contract with the internals that this leans on.
"""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Any

from dask.callbacks import Callback
from dask.local import SynchronousExecutor

from .runner import Steps

# Beam warns on import about Google Cloud clients, through the root logger.
logging.disable(logging.WARNING)
import apache_beam as beam  # noqa: E402
from apache_beam.options.pipeline_options import PipelineOptions  # noqa: E402
from apache_beam.runners.dask.dask_runner import DaskRunner  # noqa: E402
from apache_beam.runners.dask.overrides import dask_overrides  # noqa: E402
from apache_beam.runners.runner import PipelineResult, PipelineState  # noqa: E402

logging.disable(logging.NOTSET)

Element = tuple[int, Steps]


class _Step(beam.DoFn):
    """Runs an element's next step, and passes on the steps that remain."""

    def process(self, element: Element) -> list[Element]:
        number, (job, *later) = element
        if job is not None:
            job.run()
        return [(number, tuple(later))]


class _SchedulerRunner(DaskRunner):
    def __init__(self, pool: Executor | None, finish: Callable[[int], None]) -> None:
        super().__init__()
        self._pool, self._finish = pool, finish

    def run_pipeline(self, pipeline: beam.Pipeline, options: PipelineOptions) -> PipelineResult:
        pipeline.replace_all(dask_overrides())
        visitor = self.to_dask_bag_visitor({"partition_size": 1})
        pipeline.visit(visitor)
        *_, bag = visitor.bags.values()

        def after_task(_key: Any, result: Any, *_: Any) -> None:
            for number, steps in result:
                if not steps:
                    self._finish(number)

        # The "processes" scheduler pickles each task, which this process needs too: Beam's tasks
        # share a list of outputs, and without a copy each would repeat those of all before it.
        with Callback(posttask=after_task):
            bag.compute(
                scheduler="processes", pool=self._pool or SynchronousExecutor(), chunksize=1
            )
        return PipelineResult(PipelineState.DONE)


def run_pipeline(
    transforms: Sequence[str],
    elements: Sequence[Element],
    pool: Executor | None,
    finish: Callable[[int], None],
) -> None:
    """Create the elements, then map each transform. `finish` hears of each that is done."""
    options = PipelineOptions([], pipeline_type_check=False)
    pipeline = beam.Pipeline(_SchedulerRunner(pool, finish), options)
    shards = pipeline | beam.Create(elements, reshuffle=False)
    for name in transforms:
        shards |= name >> beam.ParDo(_Step())
    pipeline.run(test_runner_api=False)
