"""Pairs, encoded for a model: each a bag of candidates, with the labels that it may have."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..pairs import allowed_labels
from ..task import Task
from .bags import Bag
from .network import Architecture, Features, Logits, mix, pool
from .vectors import Vectors
from .vocabulary import Ints, Vocabulary


class Scores(NamedTuple):
    pairs: NDArray[np.float32]  # (pairs, labels)
    candidates: NDArray[np.float32]  # (candidates of all bags in turn, labels)


@dataclass(frozen=True)
class Examples:
    features: Features
    rows: Ints  # for the candidates of all bags in turn, their rows in `features`
    sizes: Ints  # (pairs,) candidates in each bag
    allowed: NDArray[np.bool_]  # (pairs, labels)

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def places(self, pairs: Ints) -> Ints:
        """Return where the candidates of some pairs stand in `rows`."""
        sizes = self.sizes[pairs]
        shifts = self.starts[pairs] - (np.cumsum(sizes) - sizes)
        return np.asarray(np.repeat(shifts, sizes) + np.arange(sizes.sum()))

    def take(self, pairs: Ints) -> "Examples":
        needed, rows = np.unique(self.rows[self.places(pairs)], return_inverse=True)
        return replace(
            self,
            features=self.features.take(needed),
            rows=rows,
            sizes=self.sizes[pairs],
            allowed=self.allowed[pairs],
        )

    def tensors(self, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
        """Return each candidate's row and pair, and each pair's allowed labels."""
        bags = np.repeat(np.arange(len(self)), self.sizes)
        rows, pairs, allowed = (
            torch.tensor(a, device=device) for a in (self.rows, bags, self.allowed)
        )
        return rows, pairs, allowed

    @torch.inference_mode()
    def score(self, member: nn.Module) -> Scores:
        """Return one member's probabilities."""
        logits: Logits = member(self.features)
        rows, bags, allowed = self.tensors(logits.directed.device)
        directed = logits.directed[rows]
        if logits.mean_of_bag:
            sums = directed.new_zeros(len(self), *directed.shape[1:]).index_add(0, bags, directed)
            pooled = sums / torch.bincount(bags)[:, None, None]
        else:
            pooled = pool(directed, bags, len(self))
        pairs = mix(pooled, logits.weights, allowed)
        return Scores(
            pairs.cpu().numpy(), mix(directed, logits.weights, allowed[bags]).cpu().numpy()
        )


@dataclass(frozen=True)
class Encoder:
    """Encodes bags for all members of an ensemble at once."""

    architecture: Architecture
    task: Task
    vocabulary: Vocabulary
    vectors: Vectors

    def encode(self, bags: Sequence[Bag]) -> Examples:
        views: dict[Hashable, int] = {}
        rows = [
            views.setdefault(self.architecture.view(candidate, bag.pair), len(views))
            for bag in bags
            for candidate in bag.candidates
        ]
        return Examples(
            self.architecture.encode(list(views), self.vocabulary, self.vectors),
            np.array(rows, np.int64),
            np.array([len(bag.candidates) for bag in bags], np.int64),
            np.array([allowed_labels(self.task, bag.pair) for bag in bags], np.bool_),
        )
