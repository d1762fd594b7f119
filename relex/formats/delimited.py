"""Rows of CSV and TSV files, as spreadsheets and people save them."""

import csv
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from .. import limits
from ..documents import Place
from ..errors import RelexError
from .records import InputFile

SEPARATORS = "\t,;|"
_LEADING_LINES = 100

Row = tuple[Place, list[str]]


def column_name(cell: str) -> str:
    return "".join(filter(str.isalnum, cell)).casefold()


def leading_rows(file: InputFile) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each of the first lines' number, with its cells under each separator in turn."""
    csv.field_size_limit(limits.LINE_CHARACTERS)
    for number, (_, line) in enumerate(islice(file.lines(), _LEADING_LINES), 1):
        for separator in SEPARATORS:
            yield (
                number,
                separator,
                [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])],
            )


def find_header(
    file: InputFile, fits: Callable[[Sequence[str]], bool]
) -> tuple[int, str, list[str]] | None:
    """Return the first line whose `column_name`s fit: its number, its separator and those names."""
    for number, separator, cells in leading_rows(file):
        if fits(names := [column_name(cell) for cell in cells]):
            return number, separator, names
    return None


def likeliest_separator(file: InputFile) -> str:
    """For a file with no header, return the first separator that splits nearly all first lines."""
    lines: dict[str, list[bool]] = {separator: [] for separator in SEPARATORS}
    for _, separator, cells in leading_rows(file):
        if any(cells) and not cells[0].startswith("#"):
            lines[separator].append(len(cells) > 1)
    # Names hold commas and bars more often than tabs and semicolons.
    return next((mark for mark in "\t;," if sum(lines[mark]) >= 0.6 * len(lines[mark])), "\t")


def rows(file: InputFile, separator: str, skip: int = 0, comments: bool = False) -> Iterator[Row]:
    """Yield the rows that are not empty, after the first `skip` lines."""
    read = partial(_rows, file, separator, skip, comments)
    return read(
        csv.QUOTE_NONE if separator == "\t" and _quotes_are_text(read) else csv.QUOTE_MINIMAL
    )


def _quotes_are_text(read: Callable[[Any], Iterator[Row]]) -> bool:
    """Spreadsheets quote cells between tabs, and programs mostly do not.

    In the latter's files quotation marks do not pair up, or join lines that are each a full row.
    """
    try:
        joins_lines = sum("\n" in cell for _, cells in read(csv.QUOTE_MINIMAL) for cell in cells)
    except _QuotingError:
        return True
    return joins_lines > 0 and len({len(cells) for _, cells in read(csv.QUOTE_NONE)}) == 1


class _QuotingError(RelexError):
    pass


def _rows(
    file: InputFile, separator: str, skip: int, comments: bool, quoting: Any
) -> Iterator[Row]:
    csv.field_size_limit(limits.LINE_CHARACTERS)
    lines = (
        "\n" if comments and line.startswith("#") else f"{line}\n"
        for _, line in islice(file.lines(), skip, None)
    )
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, strict=True, skipinitialspace=separator != "\t"
    )
    place = Place(file.name, skip + 1)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield place, cells
            place = Place(file.name, skip + reader.line_num + 1)
    except csv.Error as error:
        raise _QuotingError(
            f"{place}: a quotation mark is not closed, or not doubled within its cell ({error})."
        ) from error
