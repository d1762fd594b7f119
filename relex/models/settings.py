"""Each architecture's sizes and switches, and how it is trained. `--set KEY=VALUE` changes them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from ..errors import UsageError, explain

Share = Annotated[float, Field(ge=0, lt=1)]
Vote = Literal["majority", "weighted"]


class Settings(BaseModel, frozen=True, extra="forbid"):
    """What every architecture has."""

    held_out: Annotated[float, Field(gt=0, le=0.5)] = 0.05
    keep_negatives: Annotated[float, Field(gt=0, le=1)] = 0.3
    balance: Annotated[float, Field(ge=0, le=1)] = 0.0


class NetworkSettings(Settings, frozen=True):
    """What every architecture has that learns by gradient descent."""

    epochs: PositiveInt = 14
    patience: PositiveInt = 4
    batch_size: PositiveInt = 128
    learning_rate: PositiveFloat = 0.003
    weight_decay: NonNegativeFloat = 0.01
    max_norm: PositiveFloat = 3.0
    averaged_epochs: NonNegativeFloat = 3.0
    dropout: Share = 0.35


class MassSettings(NetworkSettings, frozen=True):
    """MASS. A width of 0 removes its channel."""

    word_width: int = Field(100, ge=0)
    wordnet_width: int = Field(50, ge=0)
    character_width: int = Field(50, ge=0)
    tag_width: int = Field(25, ge=0)
    dependency_width: int = Field(50, ge=0)
    dependency_types: bool = True
    dependency_directions: bool = True
    filters: tuple[PositiveInt, ...] = Field((128, 64, 32), min_length=1)
    channels: Literal["separate", "concatenated"] = "separate"
    convolution: bool = True
    undirected_softmax: bool = True
    alpha: float = Field(0.5, ge=0, le=1)
    inverse_paths: bool = True
    noise: NonNegativeFloat = 0.001

    @model_validator(mode="after")
    def _sees_words(self) -> "MassSettings":
        if not (self.word_width or self.wordnet_width or self.tag_width):
            raise ValueError("one of word_width, wordnet_width and tag_width must be above 0")
        return self


class MassBaselineSettings(MassSettings, frozen=True):
    channels: Literal["separate", "concatenated"] = "concatenated"


class CnnSettings(NetworkSettings, frozen=True):
    """TakeLab's CNN. `filters` counts those of width 1, 2, 3 and so on."""

    filters: tuple[NonNegativeInt, ...] = (0, 0, 32, 32, 32)
    position_size: PositiveInt = 50
    word_dropout: Share = 0.3
    dropout: Share = 0.5
    epochs: PositiveInt = 25
    batch_size: PositiveInt = 64
    learning_rate: PositiveFloat = 0.002

    @model_validator(mode="after")
    def _has_filters(self) -> "CnnSettings":
        if not self.filters or not self.filters[-1]:
            raise ValueError("filters must end in a number above 0")
        return self


class SvmSettings(Settings, frozen=True):
    """TakeLab's SVM. The grid is every cost with every weight of the summed word vectors."""

    costs: tuple[PositiveFloat, ...] = Field((0.003, 0.01), min_length=1)
    dense_weights: tuple[PositiveFloat, ...] = Field((0.3, 0.5), min_length=1)
    folds: int = Field(3, ge=2)


SETTINGS: dict[str, type[Settings]] = {
    "mass": MassSettings,
    "mass-baseline": MassBaselineSettings,
    "svm": SvmSettings,
    "cnn": CnnSettings,
}

# The variants of the MASS paper's Figure 4.
ABLATIONS: dict[str, dict[str, Any]] = {
    "no-word-vectors": {"word_width": 0},
    "no-wordnet": {"wordnet_width": 0},
    "no-characters": {"character_width": 0},
    "no-tags": {"tag_width": 0},
    "no-dependencies": {"dependency_width": 0},
    "no-dependency-types": {"dependency_types": False},
    "no-dependency-directions": {"dependency_directions": False},
    "baseline": {"channels": "concatenated"},
    "no-cnn": {"convolution": False},
    "no-undirected-softmax": {"undirected_softmax": False},
}


def make_settings(arch: str, values: Mapping[str, Any]) -> Settings:
    if arch not in SETTINGS:
        raise UsageError(f"There is no architecture {arch!r}. Choose from {', '.join(SETTINGS)}.")
    try:
        return SETTINGS[arch].model_validate(values)
    except ValidationError as error:
        keys = ", ".join(SETTINGS[arch].model_fields)
        raise UsageError(
            f"Setting {explain(error)}.\nThe settings of {arch} are {keys}."
        ) from error
