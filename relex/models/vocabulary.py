"""Numbers for the symbols that a model learns embeddings for."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


class Vocabulary:
    """Named tables of symbols. Number 0 stands for padding and for any unknown symbol.

    A table is learnt from the first symbols that it is asked for, the training set's, and is then
    fixed.
    """

    def __init__(self, tables: Mapping[str, Sequence[str]] | None = None) -> None:
        self._numbers = {name: _numbered(symbols) for name, symbols in (tables or {}).items()}

    @property
    def tables(self) -> dict[str, list[str]]:
        return {name: list(numbers) for name, numbers in self._numbers.items()}

    def size(self, table: str) -> int:
        return len(self._numbers[table]) + 1

    def encode(self, table: str, symbols: Sequence[str], min_count: int = 1) -> Ints:
        if table not in self._numbers:
            counts = Counter(symbols)
            self._numbers[table] = _numbered(sorted(s for s in counts if counts[s] >= min_count))
        numbers = self._numbers[table]
        return np.array([numbers.get(symbol, 0) for symbol in symbols], np.int64)


def _numbered(symbols: Iterable[str]) -> dict[str, int]:
    return {symbol: number for number, symbol in enumerate(symbols, 1)}


def padded(flat: Ints, lengths: Ints) -> Ints:
    """Cut a flat array into rows of the given lengths, and fill each up with zeros."""
    rows = np.zeros((len(lengths), lengths.max(initial=1), *flat.shape[1:]), np.int64)
    rows[np.arange(rows.shape[1]) < lengths[:, None]] = flat
    return rows


def backwards(rows: Ints, lengths: Ints) -> Ints:
    """Reverse each padded row, so that its padding stays at the end."""
    steps = np.arange(rows.shape[1])
    order = np.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
    return rows[np.arange(len(rows))[:, None], order]
