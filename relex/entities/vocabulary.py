"""Reading a dictionary file: CTD's vocabularies, tables with a header, or bare ids and names."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from .. import storage
from ..concepts import curie
from ..errors import RelexError
from ..formats import delimited
from ..formats.records import InputFile

# "Folic acid" and "steroid" are names, not headings.
_ID_COLUMN = re.compile(r"(?!alt|parent)\w*((?<!ac)(?<![^m]o)id|identifier|cui|code)|concept|curie")
_NAME_COLUMN = re.compile(r"\w*(name|symbol|term|label)")
_SYNONYM_COLUMN = re.compile(r"\w*(synonyms?|alias(es)?)")


class Entry(NamedTuple):
    """The `concept` is None in a list of bare names."""

    concept: str | None
    name: str
    is_synonym: bool


def read_entries(path: str) -> list[Entry]:
    with storage.local_copy(path) as local:
        entries = list(_entries(InputFile(path, local)))
    if not entries:
        raise RelexError(f"{path} holds no names. Write an id, a tab and a name on each line.")
    return entries


def _matching(pattern: re.Pattern[str], names: Sequence[str]) -> list[int]:
    return [at for at, name in enumerate(names) if pattern.fullmatch(name)]


def _is_header(names: Sequence[str]) -> bool:
    """A header has two of an id, a name and a synonym column, or else is the one word "name"."""
    kinds = sum(
        bool(_matching(kind, names)) for kind in (_ID_COLUMN, _NAME_COLUMN, _SYNONYM_COLUMN)
    )
    return (kinds > 1 and not any(re.search(r"\d{2}", name) for name in names)) or names == ["name"]


def _entries(file: InputFile) -> Iterator[Entry]:
    if header := delimited.find_header(file, _is_header):
        skip, separator, names = header
        ids, synonyms = _matching(_ID_COLUMN, names)[:1], _matching(_SYNONYM_COLUMN, names)
        preferred, width = _matching(_NAME_COLUMN, names), len(names)
    else:
        skip, separator = 0, delimited.likeliest_separator(file)
        sample = [cells for _, cells in islice(delimited.rows(file, separator, comments=True), 200)]
        width = max(map(len, sample), default=1)
        ids = [_id_column(file, sample)] if width > 1 else []
        others = [at for at in range(width) if at not in ids]
        preferred, synonyms = others[:1], others[1:]
    for place, cells in delimited.rows(file, separator, skip, comments=True):
        if any(map(str.strip, cells[width:])):
            raise RelexError(
                f"{place}: the row has {len(cells)} cells, where others have {width}. "
                f"Is a {separator!r} in a name not quoted?"
            )
        cells += [""] * (width - len(cells))
        concept = curie(cells[ids[0]]) if ids else None
        for at in (*preferred, *synonyms):
            for name in cells[at].split("|"):
                if name := name.strip():
                    yield Entry(concept, name, at in synonyms)


def _id_column(file: InputFile, sample: Sequence[list[str]]) -> int:
    """Of the first two columns, ids are the one whose values have digits and no spaces."""
    rows = [cells for cells in sample if len(cells) > 1]
    shares = [
        sum(bool(re.fullmatch(r"\S*[\d:]\S*", cells[at].strip())) for cells in rows) / len(rows)
        for at in (0, 1)
    ]
    if max(shares) < 0.5:
        raise RelexError(
            f"{file.name}: which column holds the ids? Add a header line, such as id, name."
        )
    return int(shares[1] > shares[0])
