"""The model folder: `model.json`, a safetensors file for each member, and its own vectors."""

from functools import cached_property
from typing import Any, ClassVar

from pydantic import BaseModel, Field

from ..errors import RelexError, UsageError
from ..hashing import digest
from ..manifests import Manifest
from ..parsing import ParserId
from ..task import Task
from .settings import Vote
from .vectors import VectorsId


class MemberInfo(BaseModel, frozen=True):
    """`epochs` holds the training loss, held-out loss and held-out F1 after each."""

    file: str = Field(pattern=r"^members/[\w-]+\.safetensors$")
    digest: str
    dev_f1: float
    epochs: list[tuple[float, float, float]]
    cpu_seconds: float
    device: str


class ModelInfo(Manifest, frozen=True):
    NAME: ClassVar[str] = "model.json"
    VERSION: ClassVar[int] = 1

    arch: str
    task: Task
    vote: Vote
    seed: int
    dev_f1: float
    counts: dict[str, int]
    parser: ParserId
    vectors: VectorsId
    settings: dict[str, Any]
    members: list[MemberInfo] = Field(min_length=1)
    vocabulary: dict[str, list[str]]

    @cached_property
    def digest(self) -> str:
        """A hash of all that decides the model's output, and of nothing else."""
        members = [(member.digest, member.dev_f1) for member in self.members]
        return digest(
            self.arch,
            self.task.model_dump(),
            self.settings,
            self.vocabulary,
            members,
            self.parser.identity,
            self.vectors.digest,
        )

    @classmethod
    def load(cls, folder: str, expected_digest: str | None = None) -> "ModelInfo":
        info = cls.find(folder)
        if info is None:
            raise UsageError(
                f"{folder} is not a model: it has no {cls.NAME}. `relex train` writes one."
            )
        if expected_digest not in (None, info.digest):
            raise RelexError(f"The model {folder} was replaced during the run. Run again.")
        return info
