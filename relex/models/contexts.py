"""TakeLab's five contexts: the words before, in, between and after a pair's two mentions."""

from collections.abc import Sequence
from typing import NamedTuple

from ..pairs import Pair
from ..parsing.candidates import Candidate

BETWEEN_TOKENS = 4  # on the side of each mention
MENTION_TOKENS = 8


class Contexts(NamedTuple):
    """Token numbers, in text order. Words far from both mentions are left out."""

    before: Sequence[int]
    left: Sequence[int]
    between: Sequence[int]
    right: Sequence[int]
    after: Sequence[int]


def contexts(candidate: Candidate, outer_tokens: int) -> Contexts:
    left, right = sorted((candidate.first.tokens, candidate.second.tokens))
    between = range(left[-1] + 1, right[0])
    last = max(left[-1], right[-1])
    return Contexts(
        range(max(0, left[0] - outer_tokens), left[0]),
        left[-MENTION_TOKENS:],
        [*between[:BETWEEN_TOKENS], *between[BETWEEN_TOKENS:][-BETWEEN_TOKENS:]],
        right[-MENTION_TOKENS:],
        range(last + 1, min(len(candidate.sentence.words), last + 1 + outer_tokens)),
    )


def reverse_flag(candidate: Candidate, pair: Pair) -> bool:
    """Say whether the head comes second in the text.

    Where the input gives no direction, the pair's first entity counts as the head.
    """
    return (candidate.first.tokens > candidate.second.tokens) != bool(pair.reversed)
