"""TakeLab's SVM: Gluhak et al., "TakeLab at SemEval-2018 Task 7", 2018, section 3.1.

It is linear, so a member is a weight for each feature. `relex.training.svm` fits them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from ..pairs import Pair
from ..parsing.candidates import Candidate
from ..task import Task
from .contexts import Contexts, contexts, reverse_flag
from .network import Architecture, Logits
from .settings import SvmSettings
from .vectors import Vectors
from .vocabulary import Ints, Vocabulary, padded

_OUTER_TOKENS = 2
_SUB_PATH_ARCS = 16


class SvmView(NamedTuple):
    sparse: tuple[str, ...]
    words: tuple[tuple[str, ...], ...]  # of each context


def view(candidate: Candidate, pair: Pair) -> SvmView:
    sentence, five = candidate.sentence, contexts(candidate, _OUTER_TOKENS)
    sparse = [f"reverse={reverse_flag(candidate, pair)}"]
    for name, tokens in five._asdict().items():
        for position, token in enumerate(tokens):
            where = f"{name}[{position}]"
            sparse += [
                f"{where}.word={sentence.words[token].lower()}",
                f"{where}.tag={sentence.tree.tags[token]}",
            ]
            if token in sentence.entity_types:
                sparse.append(f"{where}.entity={sentence.entity_types[token]}")
    arcs, ups = candidate.path_dependencies, candidate.path.ups
    for name, sub_path in (("up", arcs[:ups]), ("down", arcs[ups:])):
        sparse += [f"{name}[{i}]={kind}" for i, kind in enumerate(sub_path[:_SUB_PATH_ARCS])]
    return SvmView(
        tuple(sparse), tuple(tuple(sentence.words[token] for token in tokens) for tokens in five)
    )


@dataclass(frozen=True)
class SvmFeatures:
    sparse: Ints  # (rows, most features) numbers of the features that are on
    dense: NDArray[np.float32]  # (rows, 5 * vector width) the sum of each context's vectors
    lengths: Ints

    def take(self, rows: Ints) -> "SvmFeatures":
        return SvmFeatures(self.sparse[rows], self.dense[rows], self.lengths[rows])


def encode(views: Sequence[SvmView], vocabulary: Vocabulary, vectors: Vectors) -> SvmFeatures:
    lengths = np.array([len(each.sparse) for each in views], np.int64)
    sparse = vocabulary.encode("features", [name for each in views for name in each.sparse])
    groups = [words for each in views for words in each.words]
    table, rows = vectors.tabulate([word for words in groups for word in words])
    starts = np.cumsum([0, *map(len, groups)])[:-1]
    sums = nn.functional.embedding_bag(
        torch.tensor(rows), torch.tensor(table), torch.tensor(starts), mode="sum"
    )
    return SvmFeatures(padded(sparse, lengths), sums.numpy().reshape(len(views), -1), lengths)


class Svm(nn.Module):
    """Its outputs are margins, scaled so that their softmax is a probability."""

    def __init__(
        self, settings: SvmSettings, task: Task, vocabulary: Vocabulary, vector_width: int
    ) -> None:
        super().__init__()
        self.sparse = nn.EmbeddingBag(
            vocabulary.size("features"), len(task.labels), mode="sum", padding_idx=0
        )
        self.dense = nn.Linear(len(Contexts._fields) * vector_width, len(task.labels))

    def forward(self, features: SvmFeatures) -> Logits:
        margins = self.sparse(torch.as_tensor(features.sparse)) + self.dense(
            torch.as_tensor(features.dense)
        )
        return Logits(margins[:, None], mean_of_bag=True)


ARCHITECTURE = Architecture(view, encode, Svm)
