"""Labelled documents, encoded once for all members."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from torch import nn

from ..documents import Document
from ..errors import RelexError
from ..models.architectures import ARCHITECTURES
from ..models.examples import Bag, Encoder, Examples, list_bags
from ..models.settings import Settings
from ..models.vectors import Vectors
from ..models.vocabulary import Vocabulary
from ..pairs import Entity, Pair, gold_labels
from ..parsing.candidates import Candidate, Candidates
from ..parsing.paths import shortest_path
from ..parsing.trees import ParsedDocument
from ..task import NO_RELATION, Label, Task

Gold = dict[tuple[Entity, Entity], set[Label]]


@dataclass(frozen=True)
class Split:
    """Examples with their right labels. `gold` counts the relations, reachable or not."""

    examples: Examples
    targets: NDArray[np.bool_]  # (pairs, labels)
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
    train_bags, train_gold = _labelled_bags(task, train)
    dev_bags, dev_gold = _labelled_bags(task, dev)
    for name, bags in (("training", train_bags), ("held-out", dev_bags)):
        if not any(labels for _, labels in bags):
            raise RelexError(
                f"No relation of the {name} documents joins two mentions of one sentence, and "
                f"{arch} sees no others. Label more documents."
            )
    if all(labels for _, labels in train_bags + dev_bags):
        task = Task(level=task.level, types=task.types, negatives=False)
    if settings.inverse_paths and not task.typed_roles:  # Types fix the order of other pairs.
        train_bags += [_inverse(task, bag, labels) for bag, labels in train_bags]
    encoder = Encoder(ARCHITECTURES[arch], task, Vocabulary(), vectors)

    def split(labelled: list[tuple[Bag, set[Label]]], gold: int) -> Split:
        examples = encoder.encode([bag for bag, _ in labelled])
        targets = np.array(
            [
                [label in (labels or {NO_RELATION}) for label in task.labels]
                for _, labels in labelled
            ]
        )
        return Split(
            replace(examples, allowed=examples.allowed | targets)
            if labelled is train_bags
            else examples,
            targets,
            gold,
        )

    splits = split(train_bags, train_gold), split(dev_bags, dev_gold)
    return Dataset(arch, settings, task, encoder.vocabulary, vectors.width, *splits)


def _labelled_bags(
    task: Task, documents: Sequence[ParsedDocument]
) -> tuple[list[tuple[Bag, set[Label]]], int]:
    labelled, relations = [], 0
    for parsed in documents:
        gold = gold_labels(task, parsed.document)
        relations += sum(len(labels) for (first, second), labels in gold.items() if first <= second)
        for bag in list_bags(task, Candidates(parsed)):
            labels = gold.get((bag.pair.first, bag.pair.second), set())
            # Labels between concepts say nothing about a mention that has no concept.
            unknown = (
                not labels
                and (bag.pair.first.name or bag.pair.second.name)
                and _names_concepts(parsed.document)
            )
            if bag.candidates and not unknown:
                labelled.append((bag, labels))
    return labelled, relations


def _names_concepts(document: Document) -> bool:
    return all(relation.between_concepts for relation in document.relations or ())


def _inverse(task: Task, bag: Bag, labels: set[Label]) -> tuple[Bag, set[Label]]:
    """Return the same example, read from its second entity to its first."""
    pair = bag.pair
    turned = Pair(
        pair.second,
        pair.first,
        [(b, a) for a, b in pair.mentions],
        None if pair.reversed is None else not pair.reversed,
    )
    candidates = [
        Candidate(
            c.sentence,
            c.second,
            c.first,
            shortest_path(c.sentence.tree.heads, c.second.head, c.first.head),
        )
        for c in bag.candidates
    ]
    flipped = {
        label if task.types[label.type or ""].symmetric else Label(label.type, not label.reversed)
        for label in labels
    }
    return Bag(turned, candidates), flipped
