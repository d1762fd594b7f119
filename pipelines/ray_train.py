"""Fits members with Ray Train. Each rank fits its share and saves each member as it finishes."""

import copy
import logging
import math
import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from relex import storage
from relex.errors import RelexError
from relex.models.members import save_member
from relex.training.dataset import Dataset
from relex.training.loop import fit_member

from .ray_session import ray_session
from .terminal import log, progress

_RESTARTS = 3
_MEMBERS_ON_A_GPU = 8


@dataclass(frozen=True)
class MemberJob:
    dataset: Dataset
    seed: int
    folder: str
    file: str

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.file}"

    def run(self, device: torch.device, report: Callable[[float], None]) -> None:
        record = fit_member(self.dataset, self.seed, device, report)._asdict()
        save_member(self.folder, file=self.file, **record)


def _fit_share(config: dict[str, Any]) -> None:
    """One rank's work. It never calls `ray.train.report`, which would wait for the other ranks."""
    import ray
    import ray.train

    torch.set_num_threads(1)
    device = torch.device("cuda" if config["gpu"] else "cpu")
    if config["gpu"]:
        from ray.train.torch import get_device

        device = get_device()
    context, queue = ray.train.get_context(), config["queue"]

    def report(number: int, share: float) -> None:
        queue.put((number, share))

    # Arrays straight from the object store are read-only, which torch does not accept.
    jobs = list(enumerate(copy.deepcopy(ray.get(config["jobs"]))))
    for number, job in jobs[context.get_world_rank() :: context.get_world_size()]:
        try:
            if not storage.exists(job.path):
                job.run(device, partial(report, number))
        except (RelexError, OSError) as error:
            queue.put(error)  # A restart would not mend it.
            return
        report(number, 1.0)


def fit_members(jobs: Sequence[MemberJob], cores: int, address: str | None) -> None:
    """Fit the members that are not saved yet. Ray is not started if there are none."""
    jobs = [job for job in jobs if not storage.exists(job.path)]
    if not jobs:
        return
    with ray_session(address, cores) as scratch, progress("Training members", len(jobs)) as update:
        import ray
        from ray.train import FailureConfig, RunConfig, ScalingConfig
        from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer
        from ray.util.queue import Empty, Queue

        logging.getLogger("ray").setLevel(logging.CRITICAL)
        resources = ray.cluster_resources()
        gpus = int(resources.get("GPU", 0)) if torch.version.cuda or address else 0
        ranks = max(
            1,
            min(len(jobs), cores, int(resources.get("CPU", 1)), gpus * _MEMBERS_ON_A_GPU or cores),
        )
        share = {"GPU": math.floor(100 / math.ceil(ranks / gpus)) / 100} if gpus else {}
        log.info("Ray Train workers: %d. GPUs: %d.", ranks, gpus)
        queue = Queue(actor_options={"num_cpus": 0, "max_restarts": -1, "max_task_retries": -1})
        # Members share no gradients, so no torch process group is set up.
        trainer = DataParallelTrainer(
            _fit_share,
            train_loop_config={"jobs": ray.put(jobs), "queue": queue, "gpu": gpus > 0},
            scaling_config=ScalingConfig(
                num_workers=ranks, use_gpu=gpus > 0, resources_per_worker={"CPU": 1, **share}
            ),
            run_config=RunConfig(
                f"relex-{uuid.uuid4().hex}",
                scratch,
                failure_config=FailureConfig(max_failures=_RESTARTS),
            ),
        )
        # In a thread, so that this one can show progress and take Ctrl-C.
        outcome: Future[object] = Future()
        threading.Thread(target=_fit, args=(trainer, outcome), daemon=True).start()
        shares = [0.0] * len(jobs)
        while not (outcome.done() and queue.empty()):
            try:
                news = queue.get(timeout=0.25)
            except Empty:
                continue
            if isinstance(news, Exception):
                raise news
            shares[news[0]] = news[1]
            update(sum(shares))
        if error := outcome.exception():
            raise RelexError(
                f"Training failed. Finished members are kept: run it again to go on.\n{error}"
            ) from error


def _fit(trainer: Any, outcome: Future[object]) -> None:
    try:
        outcome.set_result(trainer.fit())
    except BaseException as error:
        outcome.set_exception(error)
