"""The vote, for every architecture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import nn

from .examples import Examples
from .settings import Vote
from .vocabulary import Ints

_NARROW_BELOW = 0.9


class Decisions(NamedTuple):
    """For each pair: its label (0: none) and, where it has one, the rest."""

    labels: Ints
    scores: NDArray[np.float64]
    votes: Ints
    best: Ints  # the best-scored candidate's place in the pair's bag


def decide(
    members: Sequence[nn.Module], dev_f1: Sequence[float], examples: Examples, vote: Vote
) -> Decisions:
    """Decide each pair by strict majority, or by probabilities weighted by the members' dev F1.

    Where the task leaves no room for "no relation", the most votes win. A pair that can only be
    rejected any more is not shown to the remaining members, which changes no result.
    """
    count = len(members)
    weights = np.ones(count) if vote == "majority" else np.maximum(dev_f1, 1e-3)
    weights = weights / weights.sum()
    votes = np.zeros(examples.allowed.shape, np.int64)
    scores = np.zeros(examples.allowed.shape)
    by_candidate = np.zeros((len(examples.rows), len(examples.allowed[0])))
    undecided, subset = np.arange(len(examples)), examples
    for done, (member, weight) in enumerate(zip(members, weights, strict=True), 1):
        opinion = subset.score(member)
        votes[undecided, opinion.pairs.argmax(1)] += 1
        scores[undecided] += weight * opinion.pairs
        by_candidate[examples.places(undecided)] += weight * opinion.candidates
        if vote == "majority":
            possible = 2 * (votes[undecided, 1:].max(1) + count - done) > count
        else:
            possible = scores[undecided, 1:].max(1) + weights[done:].sum() > scores[undecided, 0]
        possible |= ~examples.allowed[undecided, 0]
        # Narrowing the batch has a cost of its own, so it waits until that pays.
        if possible.mean() < _NARROW_BELOW or done == count:
            undecided = undecided[possible]
            if not len(undecided) or done == count:
                break
            subset = examples.take(undecided)

    labels = np.zeros(len(examples), np.int64)
    standing = scores + votes if vote == "majority" else scores
    labels[undecided] = standing[undecided, 1:].argmax(1) + 1
    best, starts = np.zeros_like(labels), examples.starts
    for pair in undecided:
        best[pair] = by_candidate[
            starts[pair] : starts[pair] + examples.sizes[pair], labels[pair]
        ].argmax()
    chosen = np.arange(len(labels)), labels
    return Decisions(labels, scores[chosen].clip(0, 1), votes[chosen], best)
