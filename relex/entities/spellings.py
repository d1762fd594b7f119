"""The form in which names and texts are compared, and the other spellings of a name."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

_SALT = re.compile(
    r" (?:(?:di|mono)?(?:hydrochloride|sodium|potassium)|hcl|hydrobromide|sul(?:f|ph)ate|acetate"
    r"|maleate|mesylate|tartrate|citrate|bromide)$"
)
# Plurals, singulars and adjectives. Of two endings that fit, the longer counts.
_ENDINGS = {
    "ies": ["y"],
    "osis": ["oses", "otic"],
    "oses": ["osis"],
    "itis": ["itic"],
    "toxicity": ["toxicities", "toxic"],
    "pathy": ["pathies", "pathic"],
    "psy": ["psies", "ptic"],
    "sion": ["sions", "sive"],
    "rrhage": ["rrhages", "rrhagic"],
    "ism": ["isms", "ic"],
    "ia": ["ias", "ic"],
    "ss": [],
    "us": [],
    "is": [],
    "y": ["ies"],
    "s": [""],
    "": ["s"],
}
_SAME = [
    (re.compile(old), new)
    for old, new in (
        (
            r"\bhem(?=[aoi])|(?<=[a-z]{2})em(?=i[ac]s?\b)",
            lambda found: found[0].replace("em", "aem"),
        ),
        (r"\b(?=edema|esophag|estr[aoi])", "o"),
        (r"(?:(?<=rrh)|(?<=pn))ea\b", "oea"),
        (r"(?<=tum)or", "our"),
        (r"sulf", "sulph"),
        (r"alpha", "α"),
        (r"beta", "β"),
        (r"gamma", "γ"),
    )
]
_ANY_SAME = re.compile("|".join(pattern.pattern for pattern, _ in _SAME))
# An organ and its adjective, and the words that medical writing uses alike for its being ill.
_ORGANS = {
    "kidney": "renal",
    "liver": "hepatic",
    "heart": "cardiac",
    "lung": "pulmonary",
    "brain": "cerebral",
    "muscle": "muscular",
}
_ORGAN_NAMES = {*_ORGANS, "bladder", "breast", "skin", "stomach", "colon", "prostate"}
_ORGANS |= {adjective: organ for organ, adjective in _ORGANS.items()}
_AILMENTS = (
    "disease",
    "disorder",
    "dysfunction",
    "damage",
    "injury",
    "toxicity",
    "impairment",
    "lesion",
)


@cache
def _folding() -> NDArray[np.uint32]:
    """Map each character to its lower-case base letter, and punctuation to a space."""
    table = np.full(0x10001, ord(" "), np.uint32)
    for code in range(0x10000):
        if (letter := chr(code)).isalnum():
            base = unicodedata.normalize("NFKD", letter)[0].lower()[0]
            table[code] = ord(base if code < 0x2100 and base.isalnum() else letter)
    return table


def fold(text: str) -> str:
    """Return text of the same length, without case, accents and punctuation."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return _folding().take(codes, mode="clip").tobytes().decode("utf-32-le")


def is_acronym(name: str) -> bool:
    """Say whether a name is short and mostly capitals, so that its case is part of it."""
    return len(name) <= 6 and " " not in name and sum(map(str.isupper, name[1:])) > 0


def spellings(name: str, key: str) -> Iterator[tuple[int, str]]:
    """Yield other spellings of a name, whose folded form is `key`, each with its distance."""
    if "  " in key:
        key = " ".join(word for part in reversed(name.split(", ")) for word in fold(part).split())
    forms = [key]
    for pattern, new in _SAME if _ANY_SAME.search(key) else ():
        if (changed := pattern.sub(new, forms[-1])) != forms[-1]:
            forms.append(changed)
    yield from ((1, form) for form in forms)
    for form in forms:
        if form[-5:].isalpha() and len(form) > 4:
            ending = next(filter(form.endswith, _ENDINGS))
            yield from ((2, form.removesuffix(ending) + new) for new in _ENDINGS[ending])
    if (base := _SALT.sub("", key)) != key and len(base) > 7:
        yield 3, base
    words = key.split()
    if 1 < len(words) < 4:
        swapped = [_ORGANS.get(word, word) for word in words]
        if swapped != words:
            yield 3, " ".join(swapped)
        if words[0] in _ORGAN_NAMES and len(words) == 2:
            yield 3, f"{words[1]} of the {words[0]}"
        if words[-1].removesuffix("s") in _AILMENTS[:2] and len(words) == 2:
            for first in {words[0], swapped[0]}:
                if first in _ORGANS or first.endswith(("al", "ar", "ic", "ary")):
                    yield from ((4, f"{first} {ailment}") for ailment in _AILMENTS)
