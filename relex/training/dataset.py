"""Labelled documents, encoded once for all members."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import nn

from ..errors import RelexError
from ..models.architectures import ARCHITECTURES
from ..models.bags import Bag, list_bags
from ..models.examples import Encoder, Examples
from ..models.settings import MassSettings, Settings
from ..models.vectors import Vectors
from ..models.vocabulary import Vocabulary
from ..pairs import Pair, gold_labels
from ..parsing.candidates import Candidate, Candidates
from ..parsing.trees import ParsedDocument
from ..task import NO_RELATION, Label, Task


class _Example(NamedTuple):
    bag: Bag
    labels: set[Label]
    document: int


@dataclass(frozen=True)
class Split:
    """Examples with their right labels. `gold` counts the relations, reachable or not."""

    examples: Examples
    targets: NDArray[np.bool_]  # (pairs, labels)
    documents: NDArray[np.int64]  # (pairs,) the number of each pair's document
    gold: int

    @property
    def reachable(self) -> int:
        return int(self.targets[:, 1:].sum())

    def f1(self, predicted: NDArray[np.int64]) -> float:
        """Return the micro F1 of one label for each pair."""
        asserted = np.flatnonzero(predicted)
        right = self.targets[asserted, predicted[asserted]].sum()
        return float(2 * right / max(1, len(asserted) + self.gold))


@dataclass(frozen=True)
class Dataset:
    arch: str
    settings: Settings
    task: Task
    vocabulary: Vocabulary
    vector_width: int
    train: Split
    dev: Split

    def blank_member(self) -> nn.Module:
        return ARCHITECTURES[self.arch].build(
            self.settings, self.task, self.vocabulary, self.vector_width
        )


def build_dataset(
    train: Sequence[ParsedDocument],
    dev: Sequence[ParsedDocument],
    task: Task,
    arch: str,
    settings: Settings,
    vectors: Vectors,
) -> Dataset:
    (learn, learn_gold), (held, held_gold) = _examples(task, train), _examples(task, dev)
    for name, examples in (("training", learn), ("held-out", held)):
        if not any(example.labels for example in examples):
            raise RelexError(
                f"No relation of the {name} documents joins two mentions of one sentence, and "
                f"{arch} sees no others. Label more documents."
            )
    if all(example.labels for example in learn + held):
        task = Task(level=task.level, types=task.types, negatives=False)
    # Where types fix the order of a pair, no model is ever shown the inverse.
    if isinstance(settings, MassSettings) and settings.inverse_paths and not task.typed_roles:
        learn += [_inverse(task, example) for example in learn]

    encoder = Encoder(ARCHITECTURES[arch], task, Vocabulary(), vectors)
    training = _split(encoder, learn, learn_gold)
    # A label that a stated task or direction rules out is still learnt, at a finite loss.
    training.examples.allowed[training.targets] = True
    return Dataset(
        arch,
        settings,
        task,
        encoder.vocabulary,
        vectors.width,
        training,
        _split(encoder, held, held_gold),
    )


def _split(encoder: Encoder, examples: Sequence[_Example], gold: int) -> Split:
    targets = [
        [label in (each.labels or {NO_RELATION}) for label in encoder.task.labels]
        for each in examples
    ]
    documents = np.array([each.document for each in examples], np.int64)
    return Split(
        encoder.encode([each.bag for each in examples]), np.array(targets), documents, gold
    )


def _examples(task: Task, documents: Sequence[ParsedDocument]) -> tuple[list[_Example], int]:
    """Return the pairs that a path reaches, and the number of gold relations."""
    examples, relations = [], 0
    by_concept = any(
        r.between_concepts for parsed in documents for r in parsed.document.relations or ()
    )
    for number, parsed in enumerate(documents):
        gold = gold_labels(task, parsed.document)
        relations += sum(len(labels) for (first, second), labels in gold.items() if first <= second)
        for bag in list_bags(task, Candidates(parsed)):
            first, second = bag.pair.first, bag.pair.second
            # Labels between concepts say nothing about a mention that has no concept.
            if bag.candidates and not (by_concept and (first.name or second.name)):
                examples.append(_Example(bag, gold.get((first, second), set()), number))
    return examples, relations


def _inverse(task: Task, example: _Example) -> _Example:
    """Return the same example, read from its second entity to its first."""
    pair, candidates = example.bag
    reversed_ = None if pair.reversed is None else not pair.reversed
    turned = Pair(pair.second, pair.first, [(b, a) for a, b in pair.mentions], reversed_)
    paths = [
        Candidate(each.sentence, each.second, each.first, each.path.inverse) for each in candidates
    ]
    symmetric = {name for name, kind in task.types.items() if kind.symmetric}
    labels = {Label(kind, kind not in symmetric and not way) for kind, way in example.labels}
    return _Example(Bag(turned, paths), labels, example.document)
