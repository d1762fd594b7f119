"""Rule-based sentence bounds, which need no parser and never cut a mention."""

import re
from bisect import bisect_left
from itertools import accumulate, pairwise

from ..documents import Document, Span

_END = re.compile(r"""[.!?]["'”’)\]]{0,3}\s+(?=(\S{1,30}))|\n[^\S\n]*\n""")
_ABBREVIATION = re.compile(
    r"(?<![\w/-])(?:(?i:e\.g|i\.e|vs|cf|ca|approx|figs?|eqs?|refs?|al|viz|resp|spp?|subsp|var"
    r"|i\.[vpm]|s\.c|p\.o|i\.c\.v|[bt]\.i\.d)|Drs?|Mrs?|Ms|Prof|St|No|U\.S|U\.K)\.$"
)
_INITIAL = re.compile(r"(?:^|[\s(])[A-Z]\.$")
_OPENER = re.compile(r"(?:The|Th[ie]se?|In|We|It|An?|Our|However|All|Both|There|After|To)\b")


def split_sentences(document: Document) -> list[Span]:
    """Return the document's own sentences if it gives them, or else split its text."""
    if document.sentences:
        return list(document.sentences)
    text = document.text
    cuts = {match.end() for match in _END.finditer(text) if _ends_sentence(text, match)}
    mentions = sorted((mention.start, mention.end) for mention in document.mentions)
    starts = [start for start, _ in mentions]
    reach = [0, *accumulate((end for _, end in mentions), max)]
    free = sorted(
        cut for cut in cuts.union(document.breaks) if reach[bisect_left(starts, cut)] <= cut
    )
    sentences = []
    for start, end in pairwise([0, *free, len(text)]):
        part = text[start:end]
        if not part.isspace() and part:
            # A mention may begin with white space, and must then stay in its own sentence.
            first = bisect_left(starts, start)
            trimmed = min([end - len(part.lstrip()), *starts[first : first + 1]])
            sentences.append((trimmed, start + len(part.rstrip())))
    return sentences


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    following = match[1]
    if following is None or match[0].count("\n") > 1:
        return True
    # A lower-case start continues the sentence, unless it is a name such as mRNA or p53.
    if (
        following.islower()
        and following.strip("([")[:1].islower()
        and not re.search(r"^\w+\d", following)
    ):
        return False
    stop = match.start() + 1
    before = text[max(0, stop - 12) : stop]
    if match[0][1].isspace() and (_ABBREVIATION.search(before) or _INITIAL.search(before)):
        return _OPENER.match(following) is not None
    return True
