"""What a reader takes and gives: an input file in; documents and rejects out."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import IO, Any, Literal

from backports import zstd

from .. import limits
from ..documents import Document, Mention, Place, Span
from ..errors import RelexError

_OPENERS: dict[str, Callable[..., Any]] = {
    "gz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
    "zst": zstd.open,
}
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError)


@dataclass(frozen=True, slots=True)
class Reject:
    """Something that was left out, with the reason.

    A `document` is lost whole. For the other kinds the document is kept. A `relation` is a faulty
    gold label, which stops training; a `label` is one that its corpus is known to leave unusable.
    """

    kind: Literal["document", "mention", "pair", "relation", "label", "line", "file"]
    place: Place
    reason: str
    doc_id: str | None = None

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Deletion:
    """The withdrawal of a document that an earlier record gave."""

    id: str
    version: int
    place: Place


Record = Document | Deletion | Reject


def join_passages(passages: Iterable[str]) -> tuple[str, tuple[int, ...]]:
    """Return passages with a space between them, and the offsets at which sentences must break."""
    kept = [passage for passage in passages if passage]
    return " ".join(kept), tuple(accumulate(len(passage) + 1 for passage in kept[:-1]))


def mention_of(
    name: str, kind: str, pieces: Iterable[Span], concepts: Iterable[str] = ()
) -> Mention:
    """Return a mention in one piece or several."""
    spans = tuple(sorted(pieces))
    return Mention(
        name, kind, spans[0][0], spans[-1][1], tuple(concepts), spans if len(spans) > 1 else ()
    )


def text_fault(mention: Mention, text: str, stated: str) -> str | None:
    """Say why a mention's offsets do not cut the words that its file states, if they do not."""
    if mention.end > len(text):
        return f"mention {stated!r} ends at {mention.end}, but the text has {len(text)} characters."
    cut = mention.cut(text)
    # NCBI's tools write a space for each quotation mark in a mention's text.
    if mention.spans and all(text[start:end].strip() in stated for start, end in mention.spans):
        return None  # Files state the pieces of a mention in many ways.
    if cut != stated and cut.replace('"', " ").split() != stated.replace('"', " ").split():
        return f"the offsets [{mention.start}, {mention.end}) of mention {stated!r} cut {cut!r}."
    return None


def best_fitting(texts: Iterable[str], stated: Sequence[tuple[Place, Mention, str]]) -> str:
    """Return the first of the texts in which the most mentions cut their stated words."""
    return min(
        dict.fromkeys(texts),
        key=lambda text: sum(text_fault(m, text, words) is not None for _, m, words in stated),
    )


def plain_name(name: str) -> str:
    """Return a file's name without its compression suffix."""
    stem, _, suffix = name.rpartition(".")
    return stem if suffix.lower() in _OPENERS else name


@dataclass(frozen=True)
class Columns:
    """Which columns of a table, or keys of JSON Lines, hold the id and the text."""

    id: str | None = None
    text: tuple[str, ...] = ()


@dataclass(frozen=True)
class InputFile:
    """A file at the local `path`, which the user knows as `name`.

    `companions` are the files that hold its annotations, in formats that keep them apart.
    `base` is the folder or archive that it was found in.
    """

    name: str
    path: str
    companions: tuple["InputFile", ...] = ()
    base: str = ""
    columns: Columns = Columns()

    @cached_property
    def head(self) -> str:
        """The first text, for telling formats apart."""
        with self.open() as stream:
            return stream.read(16384).decode("utf-8-sig", errors="replace").replace("\r", "\n")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Lend the decompressed bytes."""
        opener = _OPENERS.get(self.name.rpartition(".")[2].lower(), open)
        try:
            with opener(self.path, "rb") as stream:
                yield stream
        except UnicodeDecodeError as error:
            raise RelexError(f"{self.name} is not UTF-8 text. Save it as UTF-8.") from error
        except DAMAGE as error:
            raise RelexError(
                f"{self.name} is truncated or unreadable: {error}\nFetch or copy it again."
            ) from error

    def text(self) -> str:
        """Return the whole text, with its line ends as they are."""
        with self.open() as stream, io.TextIOWrapper(stream, "utf-8-sig", newline="") as text:
            return text.read(limits.DOCUMENT_CHARACTERS + 1)

    def lines(self) -> Iterator[tuple[Place, str]]:
        """Yield each line with its place and without its line break."""
        with self.open() as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
            for number, line in enumerate(
                iter(lambda: text.readline(limits.LINE_CHARACTERS), ""), 1
            ):
                place = Place(self.name, number)
                if len(line) == limits.LINE_CHARACTERS:
                    raise RelexError(
                        f"{place}: the line reaches the limit of {limits.LINE_CHARACTERS:,} "
                        "characters. Write one record to a line."
                    )
                # Files that were joined with `cat` have byte order marks in the middle.
                yield place, line.removesuffix("\n").removeprefix("\ufeff")


@dataclass(frozen=True, slots=True)
class Format:
    """A reader, and how to know its files.

    `recognises` gets the lower-case plain name and the first text. `companions` says where a
    file's annotations may lie. `metric` is the one that its corpus is scored with. With
    `implicit_labels`, a document cannot say whether it is labelled, so a file that holds no
    relation at all counts as unlabelled.
    """

    read: Callable[[InputFile], Iterator[Record]]
    recognises: Callable[[str, str], bool] = lambda name, head: False
    companions: Callable[[str], list[str]] = lambda path: []
    one_document: bool = False
    metric: str = "micro"
    implicit_labels: bool = False
