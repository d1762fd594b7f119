"""Shortest paths through a dependency tree."""

from collections.abc import Sequence
from typing import NamedTuple


class Path(NamedTuple):
    """Token numbers from source to target. The first `ups` arcs lead towards the root."""

    tokens: tuple[int, ...]
    ups: int

    @property
    def inverse(self) -> "Path":
        return Path(self.tokens[::-1], len(self.tokens) - 1 - self.ups)

    @property
    def dependents(self) -> tuple[int, ...]:
        """For each arc, the token at its lower end, which carries its dependency type."""
        return self.tokens[: self.ups] + self.tokens[self.ups + 1 :]


def ancestors(heads: Sequence[int], token: int) -> list[int]:
    """Return a token and all that it depends on, ending with the root."""
    chain = [token]
    while heads[chain[-1]] >= 0:
        chain.append(heads[chain[-1]])
    return chain


def syntactic_head(heads: Sequence[int], tokens: Sequence[int]) -> int:
    """Return the token nearest to the root; of equals the last, since English is head-final."""
    if len(tokens) == 1:
        return tokens[0]
    return min(reversed(tokens), key=lambda token: len(ancestors(heads, token)))


def shortest_path(heads: Sequence[int], source: int, target: int) -> Path:
    """Return the path from `source` up to the lowest common ancestor and down to `target`."""
    up, down = ancestors(heads, source), ancestors(heads, target)
    while len(up) > 1 and len(down) > 1 and up[-2] == down[-2]:
        up.pop()
        down.pop()
    return Path((*up, *reversed(down[:-1])), len(up) - 1)
