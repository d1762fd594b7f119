"""The one list of a document's pairs, for training, inference and scoring, and their labels."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from .documents import Document, Mention, Span
from .task import Label, Level, Task, TypePair, type_pair


class Entity(NamedTuple):
    """One side of a pair.

    At mention level it is the mention's `pieces`. At concept level it is a `concept`, or, for
    mentions that have none, their normalised `name`.
    """

    type: str
    pieces: tuple[Span, ...] = ()
    concept: str = ""
    name: str = ""


@dataclass(frozen=True, slots=True)
class Pair:
    """Two entities, with the bag of their mention pairs, each in the order `first`, `second`.

    They stand in the order of their types' names if the task has `typed_roles`, else in text order.
    `reversed` is None unless the input says which of the two is the head.
    """

    first: Entity
    second: Entity
    mentions: list[tuple[Mention, Mention]]
    reversed: bool | None = None


def entities(document: Document, mention: Mention, level: Level) -> list[Entity]:
    """Return the entities that a mention stands for."""
    if level == "mention":
        return [Entity(mention.type, mention.pieces)]
    if mention.concepts:
        return [Entity(mention.type, concept=concept) for concept in mention.concepts]
    return [Entity(mention.type, name=" ".join(mention.cut(document.text).casefold().split()))]


def sentence_of(mention: Mention, sentences: Sequence[Span]) -> int:
    """Return the number of the last sentence that starts at or before a mention."""
    return max(0, bisect_right(sentences, mention.start, key=lambda span: span[0]) - 1)


def mention_pairs(
    document: Document,
    sentences: Sequence[Span],
    type_pairs: Collection[TypePair] | None,
    window: int | None,
) -> Iterator[tuple[Mention, Mention]]:
    """Yield mention pairs of the given types (None: all), each once and in text order.

    They are those that the document lists, or else all that stand at most `window` sentences
    apart (None: at any distance).
    """
    wanted = None if type_pairs is None else {name for pair in type_pairs for name in pair}
    mentions = sorted(
        (m for m in document.mentions if wanted is None or m.type in wanted),
        key=lambda mention: (mention.start, mention.end, mention.type, mention.spans),
    )
    numbers: Iterator[Sequence[int]]
    if document.pairs is None:
        at = [sentence_of(mention, sentences) for mention in mentions]
        reach = len(sentences) if window is None else window
        numbers = (
            (i, j) for i in range(len(at)) for j in range(i + 1, bisect_left(at, at[i] + reach + 1))
        )
    else:
        rank = {mention.id: i for i, mention in enumerate(mentions)}
        listed = {
            tuple(sorted((rank[a], rank[b]))) for a, b in document.pairs if a in rank and b in rank
        }
        numbers = iter(sorted(listed))
    for i, j in numbers:
        if type_pairs is None or type_pair(mentions[i].type, mentions[j].type) in type_pairs:
            yield mentions[i], mentions[j]


def list_pairs(
    task: Task, document: Document, sentences: Sequence[Span], window: int | None
) -> list[Pair]:
    """Return the task's pairs in a document. Its gold relations play no part."""
    named = {mention.id: entities(document, mention, task.level) for mention in document.mentions}
    head_first = set(document.pairs or ())
    pairs: dict[tuple[Entity, Entity], Pair] = {}
    for one, other in mention_pairs(document, sentences, task.type_pairs, window):
        if task.typed_roles and one.type > other.type:
            one, other = other, one
        for first, second in product(named[one.id], named[other.id]):
            if (second, first) in pairs:
                pairs[second, first].mentions.append((other, one))
            elif (first, second) in pairs:
                pairs[first, second].mentions.append((one, other))
            elif first != second:
                reversed_ = (
                    (one.id, other.id) not in head_first if document.directed_pairs else None
                )
                pairs[first, second] = Pair(first, second, [(one, other)], reversed_)
    return list(pairs.values())


def allowed_labels(task: Task, pair: Pair) -> list[bool]:
    """Say which of the task's labels a pair can have, given its types and any stated direction."""

    def fits_direction(label: Label) -> bool:
        if pair.reversed is None or label.type is None:
            return True
        if task.types[label.type].symmetric:
            # A symmetric relation is always listed in text order.
            one, other = pair.mentions[0]
            return pair.reversed == (one.start > other.start)
        return label.reversed == pair.reversed

    by_type = [task.allows(label, pair.first.type, pair.second.type) for label in task.labels]
    by_both = [
        fits and fits_direction(label) for fits, label in zip(by_type, task.labels, strict=True)
    ]
    return by_both if any(by_both) else by_type


def gold_labels(task: Task, document: Document) -> dict[tuple[Entity, Entity], set[Label]]:
    """Return the labels of a document's related entities, for both orders of each pair."""
    by_mention = {m.id: entities(document, m, task.level) for m in document.mentions}
    by_concept: dict[str, set[Entity]] = defaultdict(set)
    for mention in document.mentions:
        for concept in mention.concepts:
            by_concept[concept].update(
                entity for entity in by_mention[mention.id] if entity.concept in (concept, "")
            )
    mates = {name: group for group in document.equivalents for name in group}

    def sides(name: str, is_concept: bool, other: str) -> Collection[Entity]:
        if is_concept:
            return by_concept[name]
        group = mates.get(name, ())
        names = group if group and other not in group else (name,)
        return [entity for mate in names for entity in by_mention.get(mate, ())]

    labels: dict[tuple[Entity, Entity], set[Label]] = defaultdict(set)
    for relation in document.relations or ():
        if kind := task.types.get(relation.type):
            heads = sides(relation.head, relation.between_concepts, relation.tail)
            tails = sides(relation.tail, relation.between_concepts, relation.head)
            for head, tail in product(heads, tails):
                labels[head, tail].add(Label(relation.type))
                labels[tail, head].add(Label(relation.type, reversed=not kind.symmetric))
    return dict(labels)
