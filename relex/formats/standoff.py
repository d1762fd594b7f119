"""brat (`.txt` with `.ann`) and BioNLP standoff (`.txt` with `.a1` and, if labelled, `.a2`)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import PurePosixPath

from ..concepts import curie
from ..documents import Document, Mention, Place, Relation
from .records import Format, InputFile, Record, Reject, best_fitting, mention_of, text_fault

SUFFIXES = (".ann", ".a1", ".a2")
_MENTION = re.compile(r"(T\S*)\s+(\S+) +(\d+ +\d+(?: *; *\d+ +\d+)*)(?:\s(.*))?")
_LAYOUT = ("Title", "Paragraph")  # in `.a1` files
_SAME_ENTITY, _SYNONYM = "Equiv", "Synonym-of"


@dataclass
class _Annotations:
    mentions: list[tuple[Place, Mention, str]] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    equivalents: list[tuple[str, ...]] = field(default_factory=list)
    concepts: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    breaks: list[int] = field(default_factory=list)


def read(file: InputFile) -> Iterator[Record]:
    doc_id, place = PurePosixPath(file.name).stem, Place(file.name)
    if not file.companions:
        yield Reject("document", place, f"it needs both {doc_id}.txt and its annotations.", doc_id)
        return
    found = _Annotations()
    for companion in file.companions:
        for line_place, line in companion.lines():
            if line.strip() and (fault := _take(line.strip(), line_place, found)):
                yield replace(fault, doc_id=doc_id)

    # Line ends may have been converted since the offsets were counted: the mentions decide.
    saved = file.text()
    unix = saved.replace("\r\n", "\n")
    options = [saved, unix, unix.replace("\n", "\r\n"), f"\ufeff{saved}"]
    text = best_fitting(options, found.mentions)
    mentions = []
    for line_place, mention, words in found.mentions:
        if reason := text_fault(mention, text, words):
            yield Reject("mention", line_place, reason, doc_id)
        else:
            mentions.append(
                replace(mention, concepts=tuple(dict.fromkeys(found.concepts[mention.id])))
            )
    labelled = any(not companion.name.endswith(".a1") for companion in file.companions)
    yield Document(
        doc_id,
        text,
        tuple(mentions),
        tuple(found.relations) if labelled else None,
        breaks=tuple(sorted(min(offset, len(text)) for offset in found.breaks)),
        equivalents=tuple(found.equivalents),
        place=place,
    )


def _take(line: str, place: Place, found: _Annotations) -> Reject | None:
    """Note one line. Attributes and comments say nothing about mentions or relations."""
    if line[0] == "T":
        if not (match := _MENTION.fullmatch(line)):
            return Reject("mention", place, "expected an id, a type, offsets and the text.")
        pieces = [(int(a), int(b)) for a, b in re.findall(r"(\d+) +(\d+)", match[3])]
        if match[2] in _LAYOUT and place.file.endswith(".a1"):
            found.breaks += pieces[0]
        else:
            found.mentions.append((place, mention_of(match[1], match[2], pieces), match[4] or ""))
        return None
    kind, *arguments = line.split()[1:] or [""]
    if line[0] == "*":
        if len(arguments) < 2:
            return Reject("relation", place, "an equivalence needs a type and two or more ids.")
        if kind != _SAME_ENTITY:
            found.relations += [
                Relation(kind, *pair, symmetric=True) for pair in combinations(arguments, 2)
            ]
        if kind in (_SAME_ENTITY, _SYNONYM):
            _join(found.equivalents, arguments)
    elif line[0] in "RE":
        if len(arguments) != 2 or not all(":" in argument for argument in arguments):
            if line[0] == "E":
                return Reject("label", place, "only an event with two arguments is a relation.")
            return Reject("relation", place, "expected a type and two arguments, as in Arg1:T1.")
        if arguments[0].lower().startswith("arg2:"):
            arguments.reverse()
        head, tail = (argument.partition(":")[2] for argument in arguments)
        if "E" in (head[:1], tail[:1]):
            return Reject("label", place, "an argument is an event, not a mention.")
        found.relations.append(Relation(kind.partition(":")[0], head, tail))
    elif line[0] == "N" and len(arguments) >= 2:
        if concept := curie(arguments[1].removeprefix("Referent:")):
            found.concepts[arguments[0].removeprefix("Annotation:")].append(concept)
    elif not re.match(r"(#|[AM]\d)", line):
        return Reject("line", place, "the line is no standoff annotation.")
    return None


def _join(groups: list[tuple[str, ...]], members: list[str]) -> None:
    """Add an equivalence set, merged with those that it touches."""
    touching = [group for group in groups if not set(group).isdisjoint(members)]
    merged = dict.fromkeys([*(name for group in touching for name in group), *members])
    groups[:] = [*(group for group in groups if group not in touching), tuple(merged)]


def _companions(path: str) -> list[str]:
    return (
        [path.removesuffix(".txt") + suffix for suffix in SUFFIXES] if path.endswith(".txt") else []
    )


FORMAT = Format(
    read, lambda name, head: name.endswith(SUFFIXES), companions=_companions, one_document=True
)
