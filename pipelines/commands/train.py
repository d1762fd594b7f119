"""`relex train`: labelled documents to a model."""

import re
from statistics import fmean

from relex import storage
from relex.errors import RelexError
from relex.hashing import digest, number
from relex.models.ensemble import decide
from relex.models.folder import ModelInfo
from relex.models.members import load_member, read_member_info
from relex.models.settings import Settings, Vote, make_settings
from relex.models.vectors import (
    Vectors,
    VectorsId,
    default_vectors,
    own_table_path,
    prepare_vectors,
)
from relex.training import loop
from relex.training.dataset import build_dataset

from ..labelled import Labelled, load_labelled
from ..options import FitOptions, TrainOptions
from ..ray_train import MemberJob, fit_members
from ..terminal import print_summary


def run(options: TrainOptions) -> None:
    print_model(train(options), options.out)


def print_model(info: ModelInfo, folder: str) -> None:
    scores = {
        "members": len(info.members),
        "held-out F1, mean member": f"{100 * fmean(member.dev_f1 for member in info.members):.1f}",
        "held-out F1, ensemble": f"{100 * info.dev_f1:.1f}",
    }
    print_summary(info.counts | scores, f"Model: {folder}")


class Ensemble:
    """A model in the making. A member's file is named by all that decides it, so it is fitted once."""

    def __init__(
        self,
        data: Labelled,
        arch: str,
        settings: Settings,
        vectors: tuple[VectorsId, str],
        seed: int,
        members: int,
        folder: str,
    ) -> None:
        self._data, self._seed, self._folder = data, seed, folder
        self._vectors, self._table = vectors
        self._dataset = build_dataset(
            data.train, data.dev, data.task, arch, settings, Vectors(self._table)
        )
        key = digest(
            loop.VERSION,
            data.key,
            data.task.model_dump(),
            arch,
            settings.model_dump(),
            self._vectors.digest,
            seed,
        )
        self.jobs = [
            MemberJob(
                self._dataset,
                number(f"{seed}/{i}"),
                folder,
                f"members/{key[:16]}-{i:03}.safetensors",
            )
            for i in range(members)
        ]

    def save(self, vote: Vote) -> ModelInfo:
        """Score the fitted members together, and write `model.json`, which makes them a model."""
        dataset = self._dataset
        records = [read_member_info(job.path) for job in self.jobs]
        members = [load_member(self._folder, record, dataset.blank_member()) for record in records]
        decisions = decide(
            members, [record.dev_f1 for record in records], dataset.dev.examples, vote
        )
        splits = (dataset.train, dataset.dev)
        counts = {
            "training_documents": len(self._data.train),
            "held-out_documents": len(self._data.dev),
            "training_pairs": len(dataset.train.examples),
            "relations": sum(split.gold for split in splits),
            "relations_out_of_reach": sum(split.gold - split.reachable for split in splits),
        }
        if self._vectors.own:
            storage.copy(self._table, own_table_path(self._folder, self._vectors))
        info = ModelInfo(
            arch=dataset.arch,
            task=dataset.task,
            vote=vote,
            seed=self._seed,
            dev_f1=dataset.dev.f1(decisions.labels),
            counts=self._data.counts | counts,
            parser=self._data.parser,
            vectors=self._vectors,
            settings=dataset.settings.model_dump(mode="json"),
            members=records,
            vocabulary=dataset.vocabulary.tables,
        )
        info.save(self._folder)
        self._tidy()
        return info

    def _tidy(self) -> None:
        """Remove the members and vectors of an earlier model or a stopped run, and nothing else."""
        kept = {own_table_path(self._folder, self._vectors), *(job.path for job in self.jobs)}
        for part in ("members", "vectors"):
            for path in storage.files(f"{self._folder}/{part}"):
                if path not in kept and re.search(r"/[0-9a-f-]{20,}\.safetensors$", path):
                    storage.delete(path)


def prepare(options: FitOptions, cache: str) -> tuple[Labelled, tuple[VectorsId, str]]:
    """Return the parsed, split documents and the word vectors."""
    own = prepare_vectors(options.vectors) if options.vectors else None
    data = load_labelled(options, make_settings(options.arch, options.set).held_out, cache)
    return data, own or prepare_vectors(default_vectors(data.parser.spec))


def train(options: TrainOptions) -> ModelInfo:
    if storage.exists(f"{options.out}/{ModelInfo.NAME}") and not options.overwrite:
        raise RelexError(
            f"{options.out} already holds a model. Choose another --out, or give --overwrite."
        )
    cache = f"{options.out}/training-cache"
    data, vectors = prepare(options, cache)
    settings = make_settings(options.arch, options.set)
    ensemble = Ensemble(
        data, options.arch, settings, vectors, options.seed, options.members, options.out
    )
    fit_members(ensemble.jobs, options.cores, options.ray_address)
    info = ensemble.save(options.vote)
    storage.delete_folder(cache)
    return info
