"""The task: which relations to find, between which types, and at which level."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from .documents import Document, Relation
from .errors import RelexError

Level = Literal["mention", "concept"]
TypePair = tuple[str, str]


class Label(NamedTuple):
    """A class that a pair can have. If `reversed`, the pair's second entity is the head."""

    type: str | None
    reversed: bool = False


NO_RELATION = Label(None)


def type_pair(first: str, second: str) -> TypePair:
    return (first, second) if first <= second else (second, first)


class RelationType(BaseModel, frozen=True, extra="forbid"):
    """`arguments` lists the (head type, tail type) combinations that the relation allows."""

    arguments: tuple[TypePair, ...] = Field(min_length=1)
    symmetric: bool = False


class Task(BaseModel, frozen=True, extra="forbid"):
    """Without `negatives`, every pair holds a relation and only its type is in question."""

    level: Level
    types: dict[str, RelationType] = Field(min_length=1)
    negatives: bool = True

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in the order of a model's outputs. The first is `NO_RELATION`."""
        labels = [NO_RELATION]
        for name, kind in sorted(self.types.items()):
            labels += [Label(name)] if kind.symmetric else [Label(name), Label(name, True)]
        return tuple(labels)

    @cached_property
    def type_pairs(self) -> frozenset[TypePair]:
        return frozenset(
            type_pair(*pair) for kind in self.types.values() for pair in kind.arguments
        )

    @cached_property
    def typed_roles(self) -> bool:
        """Whether a pair's two entities always differ in type, so that types can order them."""
        return all(first != second for first, second in self.type_pairs)

    @property
    def entity_types(self) -> list[str]:
        return sorted({name for pair in self.type_pairs for name in pair})

    def allows(self, label: Label, first: str, second: str) -> bool:
        """Say whether entities of these two types can have this label."""
        if label.type is None:
            return self.negatives
        kind = self.types[label.type]
        forward, backward = (first, second) in kind.arguments, (second, first) in kind.arguments
        if kind.symmetric:
            return forward or backward
        return backward if label.reversed else forward

    def require_pairs(self, without_pairs: int) -> None:
        """Refuse documents that list no pairs, if every pair would be given a relation."""
        if without_pairs and not self.negatives:
            raise RelexError(
                "The model was trained on related pairs alone, so it would relate every pair, and "
                f'{without_pairs:,} documents list no "pairs" to classify. List them, or train on '
                "data that has unrelated pairs too."
            )


def require_mentions(found: Mapping[str, int], type_pairs: Collection[TypePair] | None) -> None:
    """Refuse input whose mentions, counted by type, cannot form one of the pairs (None: any)."""
    if not found:
        raise RelexError(
            "The input has no mentions, so it can hold no relations. Find them with "
            "--dictionary TYPE=FILE or --ner MODEL."
        )
    _require_one_spelling({*found, *(name for pair in type_pairs or () for name in pair)})
    if type_pairs is not None and not any(a in found and b in found for a, b in type_pairs):
        needed = " or ".join(f"{a} with {b}" for a, b in sorted(type_pairs))
        raise RelexError(
            f"The pairs to look for are {needed}, but the input's mentions are of the types "
            f"{', '.join(sorted(found))}. Rename types with --type-map OLD=NEW."
        )


def _require_one_spelling(types: Collection[str]) -> None:
    """Types that differ only in case are a slip, through which pairs would go unseen."""
    first: dict[str, str] = {}
    for name in sorted(types):
        if (other := first.setdefault(name.casefold(), name)) != name:
            raise RelexError(
                f"The types {other} and {name} differ only in letter case. Spell them alike; "
                "--type-map OLD=NEW renames a mention type."
            )


def infer_task(documents: Iterable[Document], symmetric: Collection[str] = ()) -> Task:
    """Read the task off labelled documents.

    A type is symmetric if the data or the caller says so, or if it always stands both ways round.
    """
    levels: dict[bool, str] = {}
    certain: dict[str, set[TypePair]] = defaultdict(set)
    ambiguous: dict[str, list[set[TypePair]]] = defaultdict(list)
    stated, one_way = set(symmetric), set()
    for document in documents:
        relations = set(document.relations or ())
        for relation in relations:
            levels.setdefault(relation.between_concepts, document.id)
            combinations = _argument_types(document, relation)
            if len(combinations) == 1:
                certain[relation.type] |= combinations
            else:
                ambiguous[relation.type].append(combinations)
            if relation.symmetric:
                stated.add(relation.type)
            elif (
                Relation(relation.type, relation.tail, relation.head, relation.between_concepts)
                not in relations
            ):
                one_way.add(relation.type)
    if not levels:
        raise RelexError("The training documents hold no relations, so there is nothing to learn.")
    if len(levels) > 1:
        raise RelexError(
            f"Document {levels[False]} relates mentions and document {levels[True]} relates "
            "concepts. Label one way throughout, or state the task in a job file."
        )
    for name, cases in ambiguous.items():
        certain[name].update(*(case for case in cases if case.isdisjoint(certain[name])))
    _require_one_spelling(certain)
    if unknown := stated - set(certain):
        raise RelexError(
            f"--symmetric names {', '.join(sorted(unknown))}, but the training data's relation "
            f"types are {', '.join(sorted(certain))}."
        )
    types = {
        name: RelationType(
            arguments=tuple(sorted(pairs)), symmetric=name in stated or name not in one_way
        )
        for name, pairs in sorted(certain.items())
    }
    return Task(level="concept" if True in levels else "mention", types=types)


def _argument_types(document: Document, relation: Relation) -> set[TypePair]:
    """Return several combinations only where mentions of different types share a concept id."""
    heads, tails = (
        {
            m.type
            for m in document.mentions
            if (name in m.concepts if relation.between_concepts else name == m.id)
        }
        for name in (relation.head, relation.tail)
    )
    return set(product(heads, tails))
