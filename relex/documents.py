"""Documents, their mentions and their gold relations.

Offsets count code points from the start of a document's text, and ends are exclusive.
"""

from dataclasses import dataclass, field

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Place:
    """Where a record stands in the user's input."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}, line {self.line}"


@dataclass(frozen=True, slots=True)
class Mention:
    """A stretch of text that names an entity. Mentions may overlap and nest.

    A discontinuous mention lists its pieces in `spans`; `start` and `end` enclose them.
    """

    id: str
    type: str
    start: int
    end: int
    concepts: tuple[str, ...] = ()
    spans: tuple[Span, ...] = ()

    @property
    def pieces(self) -> tuple[Span, ...]:
        return self.spans or ((self.start, self.end),)

    def cut(self, text: str) -> str:
        """Return the mention's own words."""
        return " ".join(text[start:end] for start, end in self.pieces)


@dataclass(frozen=True, slots=True)
class Relation:
    """A gold relation between two mentions, or else two concepts, each given by its id."""

    type: str
    head: str
    tail: str
    between_concepts: bool = False
    symmetric: bool = False


@dataclass(frozen=True, slots=True)
class Document:
    """A text with its mentions and, if it is labelled, its relations.

    `relations` is None for an unlabelled document and empty for one that holds none.
    `pairs`, if given, are the only mention pairs to classify; with `directed_pairs` each is known
    to list its head first. `sentences`, if given, replace sentence splitting; otherwise a sentence
    also starts at each of `breaks`. Each set in `equivalents` holds interchangeable mentions.
    `namespace` says what kind of id the document has, such as `PMID`. A record with a `version`
    revises earlier records of its id.
    """

    id: str
    text: str
    mentions: tuple[Mention, ...] = ()
    relations: tuple[Relation, ...] | None = None
    pairs: tuple[tuple[str, str], ...] | None = None
    directed_pairs: bool = False
    sentences: tuple[Span, ...] | None = None
    breaks: tuple[int, ...] = ()
    equivalents: tuple[tuple[str, ...], ...] = ()
    namespace: str | None = None
    version: int | None = field(default=None, compare=False)
    place: Place | None = field(default=None, compare=False)
