"""A pair with the candidates that speak for it."""

from typing import NamedTuple

from ..pairs import Pair, list_pairs
from ..parsing.candidates import Candidate, Candidates
from ..task import Task


class Bag(NamedTuple):
    """A pair with those of its mention pairs that have a path."""

    pair: Pair
    candidates: list[Candidate]


def list_bags(task: Task, found: Candidates) -> list[Bag]:
    """Return a bag for each pair within a sentence. It is empty where no path reaches."""
    return [
        Bag(pair, [candidate for both in pair.mentions if (candidate := found.between(*both))])
        for pair in list_pairs(task, found.parsed.document, found.parsed.sentences, window=0)
    ]
