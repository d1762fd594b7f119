"""A model in the making: its data, its members' jobs, and the step that makes them a model."""

import re
from collections.abc import Sequence

from relex import storage
from relex.hashing import digest, number
from relex.models.ensemble import decide
from relex.models.folder import ModelInfo
from relex.models.members import load_member, read_member_info
from relex.models.settings import Settings, Vote
from relex.models.vectors import (
    Vectors,
    VectorsId,
    default_vectors,
    own_table_path,
    prepare_vectors,
)
from relex.training import loop
from relex.training.dataset import build_dataset
from relex.training.split import hold_out

from .labelled import Labelled, load_labelled
from .options import FitOptions
from .ray_train import MemberJob


def prepare(
    options: FitOptions, settings: Settings, cache: str, test: Sequence[str] = ()
) -> tuple[Labelled, tuple[VectorsId, str]]:
    """Return the parsed documents, as `train`, `dev` and `test`, and the word vectors."""
    own = prepare_vectors(options.vectors) if options.vectors else None
    data = load_labelled(
        options, {"train": options.inputs, "dev": options.dev, "test": test}, cache
    )
    parts = data.documents
    parts["train"], parts["dev"] = hold_out(parts["train"], parts["dev"], settings.held_out)
    return data, own or prepare_vectors(default_vectors(data.parser.spec))


class Ensemble:
    """A member's file is named by all that decides it, so it is fitted once."""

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
        self._data, self._seed, self.folder = data, seed, folder
        self._vectors, self._table = vectors
        self._dataset = build_dataset(
            data.documents["train"],
            data.documents["dev"],
            data.task,
            arch,
            settings,
            Vectors(self._table),
        )
        key = digest(
            loop.VERSION,
            data.key,
            data.task.model_dump(),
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
        members = [load_member(self.folder, record, dataset.blank_member()) for record in records]
        decisions = decide(
            members, [record.dev_f1 for record in records], dataset.dev.examples, vote
        )
        splits = (dataset.train, dataset.dev)
        counts = {
            "training_documents": len(self._data.documents["train"]),
            "held-out_documents": len(self._data.documents["dev"]),
            "training_pairs": len(dataset.train.examples),
            "relations": sum(split.gold for split in splits),
            "relations_out_of_reach": sum(split.gold - split.reachable for split in splits),
        }
        if self._vectors.own:
            storage.copy(self._table, own_table_path(self.folder, self._vectors))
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
        info.save(self.folder)
        self._tidy()
        return info

    def _tidy(self) -> None:
        """Remove the members and vectors of an earlier model or a stopped run, and nothing else."""
        kept = {own_table_path(self.folder, self._vectors), *(job.path for job in self.jobs)}
        for part in ("members", "vectors"):
            for path in storage.files(f"{self.folder}/{part}"):
                if path not in kept and re.search(r"/[0-9a-f-]{20,}\.safetensors$", path):
                    storage.delete(path)
