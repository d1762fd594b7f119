"""TakeLab's CNN: Gluhak et al., "TakeLab at SemEval-2018 Task 7", 2018, section 3.2."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..pairs import Pair
from ..parsing.candidates import Candidate
from ..task import Task
from .contexts import contexts, reverse_flag
from .layers import Convolutions, Dropout, in_length_groups, initialise
from .network import Architecture, Logits
from .settings import CnnSettings
from .vectors import Vectors
from .vocabulary import Ints, Vocabulary, padded

_OUTER_TOKENS = 5
_FARTHEST = 15


class Step(NamedTuple):
    word: str
    to_first: int  # the distance to the first mention, as a row of the position embeddings
    to_second: int
    on_path: bool
    reversed: bool


def view(candidate: Candidate, pair: Pair) -> tuple[Step, ...]:
    window = sorted({token for tokens in contexts(candidate, _OUTER_TOKENS) for token in tokens})
    flag, ends = reverse_flag(candidate, pair), (candidate.first.tokens, candidate.second.tokens)

    def position(token: int, mention: Sequence[int]) -> int:
        distance = token - min(max(token, mention[0]), mention[-1])
        return _FARTHEST + min(max(distance, -_FARTHEST), _FARTHEST)

    words, path = candidate.sentence.words, candidate.path.tokens
    return tuple(
        Step(words[t], position(t, ends[0]), position(t, ends[1]), t in path, flag) for t in window
    )


@dataclass(frozen=True)
class Windows:
    vectors: NDArray[np.float32]  # (distinct words, vector width)
    steps: Ints  # (windows, longest window, 5) a `Step`, with its word as a row of `vectors`
    lengths: Ints

    def take(self, rows: Ints) -> "Windows":
        steps = self.steps[rows, : self.lengths[rows].max()]
        needed, steps[..., 0] = np.unique(steps[..., 0], return_inverse=True)
        return Windows(self.vectors[needed], steps, self.lengths[rows])


def encode(views: Sequence[tuple[Step, ...]], vocabulary: Vocabulary, vectors: Vectors) -> Windows:
    steps = [step for window in views for step in window]
    table, rows = vectors.tabulate([step.word for step in steps])
    lengths = np.array([len(window) for window in views], np.int64)
    return Windows(
        table, padded(np.column_stack([rows, [step[1:] for step in steps]]), lengths), lengths
    )


class Cnn(nn.Module):
    def __init__(
        self, settings: CnnSettings, task: Task, vocabulary: Vocabulary, vector_width: int
    ) -> None:
        super().__init__()
        self.positions = nn.Embedding(2 * _FARTHEST + 1, settings.position_size)
        self.cnn = Convolutions(vector_width + 2 * settings.position_size + 2, settings.filters)
        self.word_dropout, self.dropout = Dropout(settings.word_dropout), Dropout(settings.dropout)
        self.output = nn.Linear(sum(settings.filters), len(task.labels))
        initialise(self)
        nn.init.normal_(self.positions.weight, std=0.4)  # as large as a word vector's numbers

    def forward(self, windows: Windows) -> Logits:
        device = self.output.weight.device
        vectors = self.word_dropout(torch.as_tensor(windows.vectors, device=device))

        def read(rows: Ints) -> Tensor:
            lengths = windows.lengths[rows]
            steps = torch.as_tensor(windows.steps[rows, : lengths.max()], device=device).transpose(
                0, 1
            )
            parts = [
                vectors[steps[..., 0]],
                self.positions(steps[..., 1:3]).flatten(2),
                steps[..., 3:],
            ]
            return self.cnn.forward(
                torch.cat(parts, dim=-1), torch.as_tensor(lengths, device=device)
            )

        pooled = in_length_groups(read, windows.lengths, device)
        return Logits(self.output(self.dropout(pooled))[:, None])


ARCHITECTURE = Architecture(view, encode, Cnn)
