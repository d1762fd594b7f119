"""Gold relations and predicted rows in one comparable form."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from ..documents import Document, Mention, Span
from ..pairs import entities, mention_pairs, sentence_of
from ..parsing.sentences import split_sentences

# A concept's id or a normalised name, or else the pieces of a mention.
Key = str | tuple[Span, ...]
Row = Mapping[str, Any]


class Fact(NamedTuple):
    doc_id: str
    type: str
    head: Key
    tail: Key


@dataclass(frozen=True)
class Matching:
    """When a prediction is the same as a gold relation.

    `document_level` compares what mentions stand for (concepts, or else names) and not their
    offsets; relations between concepts are always compared so. With `equivalents`, any mention of
    an equivalence set can stand for another. `within_sentence` looks at those pairs alone.
    """

    typed: bool = True
    directed: bool = True
    document_level: bool = False
    equivalents: bool = True
    within_sentence: bool = False


@dataclass
class DocumentFacts:
    """One gold document's facts, and the facts that predicted rows state about it."""

    document: Document
    matching: Matching
    symmetric: Collection[str]
    between_concepts: bool

    @cached_property
    def _stand_ins(self) -> dict[Key, Key]:
        pieces = {mention.id: mention.pieces for mention in self.document.mentions}
        stand_ins: dict[Key, Key] = {}
        for group in self.document.equivalents if self.matching.equivalents else ():
            members = [pieces[name] for name in group if name in pieces]
            stand_ins |= dict.fromkeys(members, min(members, default=()))
        return stand_ins

    def keys(self, mention: Mention) -> list[Key]:
        if self.between_concepts:
            return list(mention.concepts)
        if self.matching.document_level:
            return [
                entity.concept or entity.name
                for entity in entities(self.document, mention, "concept")
            ]
        return [mention.pieces]

    def fact(self, kind: str, head: Key, tail: Key) -> Fact:
        stand_ins = [self._stand_ins.get(key, key) for key in (head, tail)]
        if stand_ins[0] != stand_ins[1]:
            head, tail = stand_ins
        if kind in self.symmetric or not self.matching.directed:
            head, tail = sorted((head, tail), key=str)
        return Fact(self.document.id, kind if self.matching.typed else "pair", head, tail)

    def stand_ins(self, mention: Mention) -> list[Key]:
        """Return every key that a mention can have in a fact."""
        keys = self.keys(mention)
        return [*keys, *(self._stand_ins.get(key, key) for key in keys)]

    def ends(self, first: Mention, second: Mention) -> list[frozenset[Key]]:
        """Return the arguments, in no order, of the facts that two mentions could state."""
        return [
            frozenset(self.fact("", *both)[2:])
            for both in product(self.keys(first), self.keys(second))
        ]

    @cached_property
    def _in_sentence(self) -> set[frozenset[Key]]:
        sentences = split_sentences(self.document)
        return {
            ends
            for first, second in mention_pairs(self.document, sentences, None, window=0)
            if sentence_of(first, sentences) == sentence_of(second, sentences)
            for ends in self.ends(first, second)
        }

    def _counts(self, fact: Fact) -> bool:
        return not self.matching.within_sentence or frozenset(fact[2:]) in self._in_sentence

    def gold(self) -> set[Fact]:
        mentions = {mention.id: mention for mention in self.document.mentions}
        facts: set[Fact] = set()
        for relation in self.document.relations or ():
            # A relation whose mention was rejected is out of reach, and still counts.
            heads, tails = (
                self.keys(mentions[name])
                if name in mentions and not relation.between_concepts
                else [name]
                for name in (relation.head, relation.tail)
            )
            facts.update(self.fact(relation.type, *pair) for pair in product(heads, tails))
        return set(filter(self._counts, facts))

    def predicted(self, rows: Sequence[Row]) -> dict[Fact, Row]:
        facts: dict[Fact, Row] = {}
        for row in rows:
            heads, tails = (self.keys(_mention(row, side)) for side in ("head", "tail"))
            facts |= {self.fact(row["type"], *pair): row for pair in product(heads, tails)}
        return {fact: row for fact, row in facts.items() if self._counts(fact)}


def _mention(row: Row, side: str) -> Mention:
    concept, spans = row[f"{side}_concept"], row[f"{side}_spans"] or ()
    return Mention(
        side,
        row[f"{side}_type"],
        row[f"{side}_start"],
        row[f"{side}_end"],
        (concept,) if concept else (),
        tuple(map(tuple, spans)),
    )


@dataclass
class Comparison:
    """`unlinked` counts rows with no concept id, which labels between concepts cannot judge."""

    gold: set[Fact] = field(default_factory=set)
    predicted: dict[Fact, Row] = field(default_factory=dict)
    documents: dict[str, DocumentFacts] = field(default_factory=dict)
    unlinked: int = 0


def compare(documents: Sequence[Document], rows: Sequence[Row], matching: Matching) -> Comparison:
    """Set all gold relations, reachable or not, beside the rows about the same documents."""
    relations = [relation for document in documents for relation in document.relations or ()]
    symmetric = {r.type for r in relations if r.symmetric} | {
        row["type"] for row in rows if row["symmetric"]
    }
    between_concepts = any(relation.between_concepts for relation in relations)
    by_document = defaultdict(list)
    for row in rows:
        by_document[row["doc_id"]].append(row)
    comparison = Comparison()
    for document in documents:
        facts, own = (
            DocumentFacts(document, matching, symmetric, between_concepts),
            by_document[document.id],
        )
        comparison.documents[document.id] = facts
        comparison.gold |= facts.gold()
        comparison.predicted |= facts.predicted(own)
        if between_concepts:
            comparison.unlinked += sum(
                not (row["head_concept"] and row["tail_concept"]) for row in own
            )
    return comparison
