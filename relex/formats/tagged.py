"""Text with inline tags: `<Chemical>Lithium</Chemical> causes <Disease>tremor</Disease>.`"""

import re

from ..concepts import curie
from ..documents import Mention

ANY_TAG = r"[^\W\d][\w.:-]*"


def untag(tagged: str, names: str = ANY_TAG) -> tuple[str, tuple[Mention, ...]]:
    """Return the bare text and a mention for each tag whose name fits the pattern `names`.

    Tags may nest, and `<Chemical id="D008094">` gives a concept. Unpaired tags are a ValueError.
    """
    pieces: list[str] = []
    opened: list[tuple[str, int, str]] = []
    found = []
    done = length = 0
    for tag in re.finditer(rf'<(/?)({names})(?: id="([^"]*)")?>', tagged):
        pieces.append(tagged[done : tag.start()])
        done, length = tag.end(), length + len(pieces[-1])
        if not tag[1]:
            opened.append((tag[2], length, tag[3] or ""))
        elif opened and opened[-1][0] == tag[2]:
            name, start, concept = opened.pop()
            found.append((start, length, name, curie(concept) or ""))
        else:
            raise ValueError(f"</{tag[2]}> closes no open <{tag[2]}>")
    if opened:
        raise ValueError(f"<{opened[-1][0]}> is never closed")
    mentions = tuple(
        Mention(f"m{number}", name, start, end, (concept,) if concept else ())
        for number, (start, end, name, concept) in enumerate(sorted(found), 1)
    )
    return "".join(pieces) + tagged[done:], mentions
