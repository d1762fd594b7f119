"""WordNet's 45 supersenses, from the table that `scripts/build_supersenses.py` derives."""

import gzip
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

SUPERSENSES = 45

# Penn Treebank tags by their first two letters, and Universal Dependencies' likewise.
_PARTS = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r", "NO": "n", "VE": "v"}
_UNINFLECTED = {"NN", "NNP", "VB", "VBP", "JJ", "RB"}
_ENDINGS = {
    "n": (("s", ""), ("es", ""), ("ies", "y"), ("men", "man")),
    "v": (("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    "a": (("er", "e"), ("er", ""), ("est", "e"), ("est", "")),
    "r": (),
}


@cache
def _table() -> dict[str, str]:
    text = gzip.decompress((files("relex") / "data/supersenses.tsv.gz").read_bytes()).decode()
    return dict(line.rpartition("\t")[::2] for line in text.splitlines())


def supersenses(word: str, tag: str) -> list[int]:
    """Return the supersenses of a word's lemma, the commonest first."""
    part = _PARTS.get(tag[:2])
    if part is None:
        return []
    word = word.lower()
    lemmas = [word.removesuffix(old) + new for old, new in _ENDINGS[part] if word.endswith(old)]
    for lemma in [word, *lemmas] if tag in _UNINFLECTED else [*lemmas, word]:
        if senses := _table().get(f"{lemma}\t{part}"):
            return [int(sense) for sense in senses.split(",")]
    return []


def supersense_vectors(tokens: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
    """Return a row for each (word, tag), in which a word's n-th supersense weighs 1/n."""
    vectors = np.zeros((len(tokens), SUPERSENSES), np.float32)
    for row, token in enumerate(tokens):
        for rank, sense in enumerate(supersenses(*token), 1):
            vectors[row, sense] = 1 / rank
    return vectors
