"""Dependency paths as arrays: the input of MASS."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..pairs import Pair
from ..parsing.candidates import Candidate
from .vectors import Vectors
from .vocabulary import Ints, Vocabulary, padded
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


@dataclass(frozen=True)
class Paths:
    table: Tokens
    tokens: Ints  # (paths, longest path) rows of `table`
    arcs: Ints  # (paths, longest path - 1, 2) dependency type and direction
    lengths: Ints  # (paths,) in tokens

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
