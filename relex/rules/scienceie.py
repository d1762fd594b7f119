"""Synonyms and hyponyms from the words between neighbouring keyphrases.

The first three rules are those that the paper cites. The patterns are ours, from the training set.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..abbreviations import long_form_start
from ..documents import Mention
from ..errors import UsageError
from ..findings import Argument, Verdict
from ..pairs import Entity
from ..parsing.trees import ParsedDocument
from ..task import Task

_CITATION = r"(?:\s*\[[\d,–\s-]+\])?"


def _gap(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"{_CITATION}\s*(?:{pattern})\s*", re.IGNORECASE)


_OPEN = re.compile(r"\s*[(\[]\s*")
_NO_RELATION = re.compile(r"\s*/\s*")
_LIST = _gap(r"(?:,|;|,?\s*(?:and/or|and|or|as well as))(?:\s+(?:an?|the))?")
_ALIAS = _gap(
    r"[,(]?\s*(?:which (?:is|are) )?(?:(?:also|often|commonly|sometimes) )+"
    r"(?:called|known as|referred to as|termed|named)(?: an?| the)?|\(\s*or"
)
_GENERAL_FIRST = _gap(
    r"[,(]?\s*(?:such as|including|like|e\.\s?g\.?|i\.\s?e\.?|for (?:example|instance)|namely"
    r"|in particular|particularly|especially|includes?)[,:]?(?:\s+(?:an?|the))?"
)
_SPECIFIC_FIRST = _gap(
    r",?\s*(?:and|or) (?:many |some |any )?other|(?:is|are) (?:an?|one of the)(?: \w+){0,2}"
)


class Names(NamedTuple):
    synonym: str
    hyponym: str


class _Item(NamedTuple):
    """A keyphrase with the abbreviation that may follow it in brackets."""

    mention: Mention
    short: Mention | None
    end: int


def relation_names(task: Task) -> Names:
    found = [
        next((n for n in task.types if n.lower().startswith(stem)), None) for stem in Names._fields
    ]
    if task.level != "mention" or not (found[0] and found[1]):
        raise UsageError(
            "The scienceie rules need a model of Synonym-of and Hyponym-of between mentions."
        )
    return Names(found[0], found[1])


def revise(names: Names, parsed: ParsedDocument, verdicts: Sequence[Verdict]) -> list[Verdict]:
    text = parsed.document.text
    standing = {_ends(verdict): verdict for verdict in verdicts if not _unrelated(text, verdict)}

    def add(kind: str, head: Mention, tail: Mention, rule: str, overrule: bool = True) -> None:
        sides = (
            Argument(Entity(mention.type, mention.pieces), mention) for mention in (head, tail)
        )
        verdict = Verdict(kind, next(sides), next(sides), rule=f"scienceie:{rule}")
        earlier = standing.get(_ends(verdict))
        agrees = (
            earlier
            and earlier.type == kind
            and (kind == names.synonym or earlier.head.entity == verdict.head.entity)
        )
        if (
            head.type == tail.type
            and head.pieces != tail.pieces
            and (not earlier or (overrule and not agrees))
        ):
            standing[_ends(verdict)] = verdict

    items = list(_items(text, parsed.document.mentions))
    lists: dict[str, list[Mention]] = {item.mention.id: [item.mention] for item in items}
    for item in items:
        if item.short:
            add(names.synonym, item.mention, item.short, "abbreviation")
    for item, following in pairwise(items):
        gap, one, other = text[item.end : following.mention.start], item.mention, following.mention
        if _LIST.fullmatch(gap):
            lists[one.id].append(other)
            lists[other.id] = lists[one.id]
        elif _ALIAS.fullmatch(gap):
            add(names.synonym, one, other, "also-called")
        elif _OPEN.fullmatch(gap) and text.startswith(")", other.end):
            add(names.synonym, one, other, "bracket", overrule=False)
        elif _GENERAL_FIRST.fullmatch(gap):
            add(names.hyponym, other, one, "such-as")
        elif _SPECIFIC_FIRST.fullmatch(gap):
            add(names.hyponym, one, other, "and-other")
    for verdict in list(standing.values()):
        mates = lists.get(verdict.head.mention.id, [])
        if verdict.type == names.hyponym and verdict.tail.mention not in mates:
            for mate in mates:
                add(names.hyponym, mate, verdict.tail.mention, "list-mate", overrule=False)
    return list(standing.values())


def _ends(verdict: Verdict) -> frozenset[Entity]:
    return frozenset((verdict.head.entity, verdict.tail.entity))


def _unrelated(text: str, verdict: Verdict) -> bool:
    """Say whether a pair stands as "A/B" or "(A) B"."""
    first, second = sorted((verdict.head.mention, verdict.tail.mention), key=lambda m: m.start)
    gap = text[first.end : second.start]
    return bool(_NO_RELATION.fullmatch(gap)) or (
        text[: first.start].endswith("(") and gap.strip() == ")"
    )


def _items(text: str, mentions: Sequence[Mention]) -> Iterator[_Item]:
    """Yield the outermost keyphrases in text order."""
    outer: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not outer or mention.start >= outer[-1].end:
            outer.append(mention)
    taken = None
    for mention, following in zip(outer, [*outer[1:], None], strict=False):
        if mention is taken:
            continue
        if (
            following
            and _OPEN.fullmatch(text, mention.end, following.start)
            and _abbreviates(mention.cut(text), following.cut(text))
        ):
            taken = following
            yield _Item(
                mention, following, following.end + text.startswith((")", "]"), following.end)
            )
        else:
            yield _Item(mention, None, mention.end)


def _abbreviates(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    capitals = sum(map(str.isupper, short))
    return long_form_start(short, long) is not None or (
        " " not in short and 2 * capitals >= len(short) > 1 and " " in long
    )
