"""Mentions by name: whole words, the longest match, and a document's own abbreviations."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import chain
from typing import NamedTuple

import ahocorasick

from ..abbreviations import long_form_start
from ..documents import Document, Mention
from .spellings import fold, is_acronym, spellings
from .vocabulary import read_entries

_BRACKET = re.compile(r"[(\[]([^()\[\]\s,;]{2,12})[)\],;]")
_INDUCED = re.compile(r"(?:drug|substance) induced (\w+)|(\w+)  (?:drug|substance) induced")
_WIDE_GAP = re.compile(r"\s{2,}")
_LONG_FORM_CHARACTERS = 150
_MAX_ABBREVIATIONS = 500


class _Sense(NamedTuple):
    """What a key may name. The lowest `rank` wins; `exact` is an acronym's own spelling.

    "Dyskinesia, Drug-Induced" is what bare "dyskinesia" names in a text that speaks of inducing.
    """

    rank: float
    type: str
    concepts: tuple[str, ...]
    exact: str | None = None
    only_if_induced: bool = False


Match = tuple[int, int, _Sense]


def _data(name: str) -> list[str]:
    lines = (files("relex") / "data" / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


@cache
def everyday_words() -> frozenset[str]:
    words = [
        word.replace("_", " ") for line in _data("everyday_words.txt") for word in line.split()
    ]
    return frozenset([*words, *(f"{word}s" for word in words)])


def _senses(kind: str, path: str, all_names: bool) -> Iterator[tuple[str, _Sense]]:
    """Yield each key of a dictionary. Names outrank synonyms, and both their other spellings."""
    entries, everyday, left_out = read_entries(path), everyday_words(), 0
    # Of two concepts with one name, that with more names is the commoner.
    obscurity = {
        concept: 1 / (1 + count) for concept, count in Counter(e.concept for e in entries).items()
    }
    paraphrases = dict(line.split(" = ") for line in _data("paraphrases.txt"))
    keys, at = fold("\n".join(entry.name for entry in entries)), 0
    for concept, name, is_synonym in entries:
        key, at = keys[at : at + len(name)].strip(), at + len(name) + 1
        exact = name if is_acronym(name) else None
        common = len(key) < 2 or key.isdecimal() or (key in everyday and not exact)
        if not key or (common and not all_names):
            left_out += 1
            continue
        concepts, rank = (concept,) if concept else (), is_synonym + obscurity[concept]
        yield key, _Sense(rank, kind, concepts, exact)
        others = [] if exact else list(spellings(name, key))
        for other in paraphrases[key].split(", ") if key in paraphrases else ():
            others += [(1, other), *((1, form) for far, form in spellings(other, other) if far < 3)]
        for distance, other in others:
            if other != key and other not in everyday:
                yield other, _Sense(2 * distance + rank, kind, concepts)
        if induced := _INDUCED.fullmatch(key):
            effect = induced[1] or induced[2]
            for other in {
                effect,
                *(form for far, form in spellings(effect, effect) if far < 3),
            } - everyday:
                yield other, _Sense(rank - 2, kind, concepts, only_if_induced=True)
    message = "%s: %d names, of which %d are left out as everyday words."
    logging.getLogger("relex").info(message, path, len(entries), left_out)


class Dictionary:
    """All dictionaries in one automaton, whose keys have a space at each end as word bounds."""

    def __init__(self, dictionaries: Sequence[tuple[str, str]], all_names: bool = False) -> None:
        senses: dict[str, list[_Sense]] = {}
        for kind, path in dictionaries:
            for key, sense in _senses(kind, path, all_names):
                senses.setdefault(key, []).append(sense)
        self._automaton = ahocorasick.Automaton()
        for key, own in senses.items():
            own.sort(key=lambda sense: sense.rank)
            self._automaton.add_word(f" {key} ", (len(key), own))
        self._automaton.make_automaton()

    def tag(self, documents: Sequence[Document]) -> list[list[Mention]]:
        return [
            [
                Mention(f"dictionary:{start}", sense.type, start, end, sense.concepts)
                for start, end, sense in self._find(document)
            ]
            for document in documents
        ]

    def _find(self, document: Document) -> list[Match]:
        text, matches = document.text, []
        if not len(self._automaton):
            return []
        folded = fold(text)
        # A name may be wrapped, or stand with two spaces between its words.
        offsets: Sequence[int] = range(len(text))
        if any(gap in text for gap in ("  ", "\r", " \n", "\n ")):
            gaps = [gap for gap in _WIDE_GAP.finditer(text) if gap[0].count("\n") < 2]
            kept = list(
                zip(
                    [0, *(gap.end() for gap in gaps)],
                    [*(gap.start() + 1 for gap in gaps), len(text)],
                    strict=True,
                )
            )
            offsets = list(chain.from_iterable(range(*span) for span in kept))
            folded = "".join(folded[start:end] for start, end in kept)
        induced = " induced " in folded
        for stop, (length, senses) in self._automaton.iter(f" {folded} "):
            start, end = offsets[stop - 1 - length], offsets[stop - 2] + 1
            for sense in senses:
                if sense.only_if_induced and not induced:
                    continue
                if sense.exact is None or _same_letters(text[start:end], sense.exact):
                    matches.append((start, end, sense))
                    break
        if document.breaks:
            matches = [
                match
                for match in matches
                if not any(match[0] < at < match[1] for at in document.breaks)
            ]
        return _with_abbreviations(text, _longest(matches))


def _same_letters(words: str, acronym: str) -> bool:
    return [c for c in words if c.isalpha()] == [c for c in acronym if c.isalpha()]


def _longest(matches: list[Match]) -> list[Match]:
    """Keep, from left to right, the longest match that starts after the last one's end."""
    kept, done = [], 0
    for match in sorted(matches, key=lambda match: (match[0], -match[1])):
        if match[0] >= done:
            kept.append(match)
            done = match[1]
    return kept


def _with_abbreviations(text: str, matches: list[Match]) -> list[Match]:
    """Let "long form (SF)" decide what SF means throughout the text, even if that is nothing."""
    defined: dict[str, _Sense | None] = {}
    by_end = {end: (start, sense) for start, end, sense in matches}
    for bracket in _BRACKET.finditer(text):
        short = bracket[1]
        if short in defined or short.islower() or len(defined) >= _MAX_ABBREVIATIONS:
            continue
        first = max(0, bracket.start() - _LONG_FORM_CHARACTERS)
        before = text[first : bracket.start()].rstrip()
        if (begins := long_form_start(short, before)) is not None:
            start, sense = by_end.get(first + len(before), (len(text), None))
            # The name may lack a word of the long form, as in "acute renal failure (ARF)".
            defined[short] = (
                sense if 2 * (first + len(before) - start) >= len(before) - begins else None
            )
    if not defined:
        return matches
    found = [match for match in matches if text[match[0] : match[1]] not in defined]
    for short, sense in defined.items():
        at = text.find(short) if sense else -1
        while sense and at >= 0:
            end = at + len(short)
            end += text.startswith("s", end)
            if not (text[max(0, at - 1) : at].isalnum() or text[end : end + 1].isalnum()):
                found.append((at, end, sense))
            at = text.find(short, end)
    return _longest(found)
