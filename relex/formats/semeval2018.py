"""SemEval-2018 Task 7: abstracts with inline entities, and lists of relations beside them.

`X.text.xml` goes with `X.relations.txt`, and `N.test.text.xml` also with `keys.test.N.txt`. The
former lists the pairs to classify, with their direction; `EXTRACTION` leaves that list out.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from ..documents import Document, Mention, Place, Relation
from .records import Format, InputFile, Record, Reject, plain_name
from .xml import Element, elements, with_root

ENTITY_TYPE = "Entity"
_LINE = re.compile(r"([\w-]*)\(([^,()]+),([^,()]+)(,REVERSE)?\)", re.IGNORECASE)
_SYMMETRIC = "COMPARE"


@dataclass
class _Listed:
    place: Place | None = None
    pairs: list[tuple[str, str]] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)


def read(file: InputFile, with_pairs: bool = True) -> Iterator[Record]:
    listed: dict[str, _Listed] = defaultdict(_Listed)
    has_pairs = labelled = False
    for companion in file.companions:
        lists_pairs = with_pairs and companion.name.endswith(".relations.txt")
        has_pairs |= lists_pairs
        for place, line in companion.lines():
            if match := _LINE.fullmatch("".join(line.split())):
                kind, ends = (
                    match[1].upper(),
                    (match[3], match[2]) if match[4] else (match[2], match[3]),
                )
                own = listed[match[2].rpartition(".")[0]]
                own.place = own.place or place
                if lists_pairs:
                    own.pairs.append(ends)
                if kind:
                    labelled = True
                    own.relations.append(Relation(kind, *ends, symmetric=kind == _SYMMETRIC))
            elif line.strip():
                yield Reject("relation", place, "expected TYPE(id,id) or TYPE(id,id,REVERSE).")

    for element in elements(file, "text"):
        text, breaks, mentions = "", [], list[Mention]()
        for part in element:
            breaks.append(len(text))
            text = _flatten(part, text, mentions) + "\n"
        own = listed.pop(element.get("id", ""), _Listed())
        yield Document(
            element.get("id", ""),
            text,
            tuple(mentions),
            tuple(own.relations) if labelled else None,
            tuple(own.pairs) if has_pairs else None,
            directed_pairs=has_pairs,
            breaks=tuple(breaks[1:]),
            place=Place(file.name, element.sourceline),
        )
    for doc_id, own in listed.items():
        yield Reject(
            "relation", own.place or Place(file.name), f"there is no text {doc_id}.", doc_id
        )


def _flatten(element: Element, text: str, mentions: list[Mention]) -> str:
    """Return `text` with the element's own appended, and note the entities within."""
    if not isinstance(element.tag, str):
        return text + html.unescape(element.text)  # an entity reference
    start = len(text)
    text += element.text or ""
    for child in element:
        text = _flatten(child, text, mentions) + (child.tail or "")
    if element.tag == "entity":
        mentions.append(Mention(element.get("id", ""), ENTITY_TYPE, start, len(text)))
    return text


def _companions(path: str) -> list[str]:
    match = re.fullmatch(r"(.*/)([^/]+?)(\.test)?\.text\.xml", plain_name(path))
    if match is None:
        return []
    keys = [f"{match[1]}keys.test.{match[2]}.txt"] if match[3] else []
    return [f"{match[1]}{match[2]}{match[3] or ''}.relations.txt", *keys]


FORMAT = Format(read, with_root("doc"), metric="semeval2018", companions=_companions)
EXTRACTION = Format(partial(read, with_pairs=False), metric="semeval2018-pairs")
