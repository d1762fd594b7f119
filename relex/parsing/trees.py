"""The parser interface, and the parsed form of sentences and documents."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

from ..documents import Document, Span


class Sentence(NamedTuple):
    """A sentence to parse. No token may cross one of `cuts`, which are offsets into `text`."""

    text: str
    cuts: Sequence[int]


@dataclass(frozen=True, slots=True)
class Tree:
    """One sentence's tokens as one tree. Offsets count from the sentence; the root's head is -1."""

    starts: list[int]
    ends: list[int]
    tags: list[str]
    dependencies: list[str]
    heads: list[int]


@dataclass(frozen=True, slots=True)
class ParsedDocument:
    """A document with its sentence bounds, and a tree for each sentence that holds a pair."""

    document: Document
    sentences: list[Span]
    trees: dict[int, Tree]


class Parser(Protocol):
    def parse(self, sentences: Sequence[Sentence]) -> list[Tree]:
        """Return one tree for each sentence, whatever else is in the batch."""


def cut_tokens(tokens: Iterable[Span], sentence: Sentence) -> list[Span]:
    """Split a tokenizer's tokens at the sentence's cuts, and leave out white space."""
    spans = []
    cuts = iter(sorted(sentence.cuts))
    cut = next(cuts, None)
    for start, end in tokens:
        bounds = [start]
        while cut is not None and cut < end:
            if cut > bounds[-1]:
                bounds.append(cut)
            cut = next(cuts, None)
        for left, right in pairwise([*bounds, end]):
            spans += [word.span() for word in _WORD.finditer(sentence.text, left, right)]
    return spans


_WORD = re.compile(r"\S+")


def one_tree(
    tokens: Sequence[Span], tags: list[str], dependencies: list[str], heads: list[int]
) -> Tree:
    """Build a tree, hanging any further roots from the first."""
    root, *others = (token for token, head in enumerate(heads) if head < 0)
    for other in others:
        heads[other], dependencies[other] = root, "dep"
    return Tree(
        [start for start, _ in tokens], [end for _, end in tokens], tags, dependencies, heads
    )
