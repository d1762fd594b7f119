"""Drops pairs of drugs that only stand side by side."""

import re
from collections.abc import Sequence

from ..documents import Document, Mention
from ..findings import Verdict
from ..parsing.trees import ParsedDocument

_ALIAS = re.compile(
    r"\s*[(\[]\s*(?:(?:e\.g|i\.e|eg|ie)\.?,?\s*)?|\s*,?\s*\(?such as\s+", re.IGNORECASE
)
_LIST = re.compile(r"(?:\s|[,;]|\band/or\b|\band\b|\bor\b|\0)*", re.IGNORECASE)


def revise(parsed: ParsedDocument, verdicts: Sequence[Verdict]) -> list[Verdict]:
    return [verdict for verdict in verdicts if not _side_by_side(parsed.document, verdict)]


def _side_by_side(document: Document, verdict: Verdict) -> bool:
    first, second = sorted((verdict.head.mention, verdict.tail.mention), key=lambda m: m.start)
    names = {mention.cut(document.text).casefold().removesuffix("s") for mention in (first, second)}
    if len(names) == 1 or _ALIAS.fullmatch(document.text[first.end : second.start]):
        return True
    return _coordinated(document, first, second)


def _coordinated(document: Document, first: Mention, second: Mention) -> bool:
    """A list needs a comma or an "or": a bare "A and B" is how most interactions are stated."""
    gap = list(document.text[first.end : second.start])
    for other in document.mentions:
        if first.end <= other.start and other.end <= second.start:
            gap[other.start - first.end : other.end - first.end] = "\0" * (other.end - other.start)
    between = "".join(gap)
    return bool(_LIST.fullmatch(between) and re.search(r",|\bor\b", between))
