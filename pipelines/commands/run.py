"""`relex run`: the steps of a job file, skipping what is up to date."""

from importlib import import_module

from ..jobs import read_job
from ..options import JobOptions, TrainOptions
from ..terminal import log


def run(options: JobOptions) -> None:
    for name, step in read_job(options.job).items():
        log.info("[%s]", name)
        command = import_module(f".{name}", __package__)
        if isinstance(step, TrainOptions):
            command.run(step, keep_if_same=True)
        else:
            command.run(step)
