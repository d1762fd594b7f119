"""Dependency paths as arrays: the input of MASS."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..pairs import Pair
from ..parsing.candidates import Candidate
from .prefixes import Prefixes
from .vectors import Vectors
from .vocabulary import Ints, Vocabulary, backwards, padded
from .wordnet import supersense_vectors

MAX_PATH_TOKENS = 64
MAX_WORD_CHARACTERS = 16
DIRECTIONS = 3
UP, DOWN = 1, 2

Token = tuple[str, str]  # a word and its tag


class PathView(NamedTuple):
    tokens: tuple[Token, ...]
    arcs: tuple[tuple[str, int], ...]  # dependency type and direction


def view(candidate: Candidate, pair: Pair) -> PathView:
    """Return a candidate's path, with at least one arc. One that is too long keeps both ends."""
    tokens = list(zip(candidate.path_words, candidate.path_tags, strict=True))
    if len(tokens) == 1:
        return PathView((tokens[0], tokens[0]), (("(same token)", 0),))
    ups = candidate.path.ups
    arcs = [(kind, UP if i < ups else DOWN) for i, kind in enumerate(candidate.path_dependencies)]
    half = MAX_PATH_TOKENS // 2
    middle = slice(half, max(half, len(tokens) - half))
    del tokens[middle], arcs[middle]
    return PathView(tuple(tokens), tuple(arcs))


@dataclass(frozen=True)
class Tokens:
    """A row for each distinct token, so that what depends on it alone is computed once."""

    vectors: NDArray[np.float32]  # (tokens, vector width)
    supersenses: NDArray[np.float32]  # (tokens, 45)
    characters: Ints  # (tokens, longest word)
    word_lengths: Ints
    tags: Ints

    def take(self, rows: Ints) -> "Tokens":
        return Tokens(**{name: array[rows] for name, array in vars(self).items()})


class Reading:
    """The prefixes of paths that are read in one direction: of each channel, and of the units.

    An arc's symbol is its dependency type times `DIRECTIONS`, plus its direction.
    """

    def __init__(self, tokens: Ints, tags: Ints, arcs: Ints, lengths: Ints) -> None:
        self.tokens, self.tags = Prefixes(tokens, lengths), Prefixes(tags[tokens], lengths)
        self.arcs = Prefixes(arcs[..., 0] * DIRECTIONS + arcs[..., 1], lengths - 1)
        self.units = Prefixes(
            self.tokens.nodes[:, 1:] * len(self.arcs) + self.arcs.nodes, lengths - 1
        )


def inverse(tokens: Ints, arcs: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Return padded paths as they read from their ends: in reverse, with each arc turned round."""
    turned = backwards(arcs, lengths - 1)
    turned[..., 1] = np.array([0, DOWN, UP])[turned[..., 1]]
    return backwards(tokens, lengths), turned


@dataclass(frozen=True)
class Paths:
    table: Tokens
    tokens: Ints  # (paths, longest path) rows of `table`
    arcs: Ints  # (paths, longest path - 1, 2) dependency type and direction
    lengths: Ints  # (paths,) in tokens

    @cached_property
    def readings(self) -> list[Reading]:
        """Built once for all members."""
        both = ((self.tokens, self.arcs), inverse(self.tokens, self.arcs, self.lengths))
        return [Reading(tokens, self.table.tags, arcs, self.lengths) for tokens, arcs in both]

    def take(self, rows: Ints) -> "Paths":
        lengths = self.lengths[rows]
        steps = lengths.max()
        needed, tokens = np.unique(self.tokens[rows, :steps], return_inverse=True)
        return Paths(self.table.take(needed), tokens, self.arcs[rows, : steps - 1], lengths)


def encode_tokens(tokens: Sequence[Token], vocabulary: Vocabulary, vectors: Vectors) -> Tokens:
    words = [word for word, _ in tokens]
    half = MAX_WORD_CHARACTERS // 2
    short = [word[:half] + word[half:][-half:] for word in words]
    lengths = np.array([len(word) for word in short], np.int64)
    return Tokens(
        vectors.look_up(words),
        supersense_vectors(tokens),
        padded(vocabulary.encode("characters", "".join(short), min_count=2), lengths),
        lengths,
        vocabulary.encode("tags", [tag for _, tag in tokens]),
    )


def encode(views: Sequence[PathView], vocabulary: Vocabulary, vectors: Vectors) -> Paths:
    rows: dict[Token, int] = {}
    tokens = [rows.setdefault(token, len(rows)) for path in views for token in path.tokens]
    lengths = np.array([len(path.tokens) for path in views], np.int64)
    kinds, ways = zip(*(arc for path in views for arc in path.arcs), strict=True)
    arcs = np.stack([vocabulary.encode("dependencies", kinds), ways], axis=-1)
    return Paths(
        encode_tokens(list(rows), vocabulary, vectors),
        padded(np.array(tokens, np.int64), lengths),
        padded(arcs, lengths - 1),
        lengths,
    )
