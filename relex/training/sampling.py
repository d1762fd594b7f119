"""An epoch's batches, negative under-sampling, and weights for rare relation types."""

import numpy as np
from numpy.typing import NDArray

from ..models.vocabulary import Ints
from .dataset import Dataset, Split

_SORTED_BATCHES = 8
_MIN_EPOCH_BATCHES = 16


def under_sample(split: Split, keep_negatives: float, random: np.random.Generator) -> Ints:
    """Return all positive pairs and, where negatives are the majority, a random share of those."""
    negative = split.targets[:, 0]
    share = keep_negatives if negative.mean() > 0.5 else 1.0
    return np.flatnonzero(~negative | (random.random(len(negative)) < share))


def label_weights(dataset: Dataset, balance: float) -> NDArray[np.float32]:
    """Weigh each label by its type's rarity to the power `balance`. "No relation" keeps 1."""
    labels = dataset.task.labels
    same_type = np.array([[one.type == other.type for other in labels] for one in labels])
    counts = dataset.train.targets.sum(0)
    weights = np.maximum(same_type @ counts, 1.0) ** -balance
    weights /= np.average(weights[1:], weights=counts[1:])
    weights[0] = 1
    return np.asarray(weights, np.float32)


def epoch_batches(
    split: Split, batch_size: int, keep_negatives: float, random: np.random.Generator
) -> list[Ints]:
    """Return shuffled batches of pairs of like length. A small set is gone through repeatedly."""
    examples = split.examples
    lengths = np.maximum.reduceat(examples.features.lengths[examples.rows], examples.starts)
    batches: list[Ints] = []
    while len(batches) < _MIN_EPOCH_BATCHES:
        pairs = random.permutation(under_sample(split, keep_negatives, random))
        for pool in np.array_split(pairs, -(-len(pairs) // (_SORTED_BATCHES * batch_size))):
            by_length = pool[np.argsort(lengths[pool], kind="stable")]
            batches += np.array_split(by_length, -(-len(pool) // batch_size))
    return [batches[i] for i in random.permutation(len(batches))]
