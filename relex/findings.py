"""The relations that a model finds, as rows of a release."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from .documents import Mention, Span
from .hashing import digest
from .pairs import Entity, sentence_of
from .parsing.candidates import Candidates
from .parsing.trees import ParsedDocument
from .task import Task


@dataclass(frozen=True)
class FoundRelation:
    """A relation with its evidence. `docs/formats.md` explains each field."""

    id: str
    doc_id: str
    doc_namespace: str | None
    type: str
    symmetric: bool
    head_concept: str | None
    head_type: str
    head_text: str
    head_start: int
    head_end: int
    head_spans: tuple[Span, ...] | None
    tail_concept: str | None
    tail_type: str
    tail_text: str
    tail_start: int
    tail_end: int
    tail_spans: tuple[Span, ...] | None
    score: float | None
    votes: int
    members: int
    evidence: str
    evidence_start: int
    path: str | None
    rule: str | None


class Argument(NamedTuple):
    """An entity, and the mention of it that serves as evidence."""

    entity: Entity
    mention: Mention


class Verdict(NamedTuple):
    """A relation that the members voted for, or that a `rule` added."""

    type: str
    head: Argument
    tail: Argument
    score: float | None = None
    votes: int = 0
    rule: str | None = None


@dataclass
class Findings:
    """One document's relations, with counts: pairs, those without a path, relations rules drop."""

    pairs: int = 0
    unreached: int = 0
    dropped: int = 0
    relations: list[FoundRelation] = field(default_factory=list)


def evidence_span(mentions: Sequence[Mention], sentences: Sequence[Span]) -> Span:
    """Return the stretch of whole sentences that holds the mentions."""
    bounds = [sentences[sentence_of(mention, sentences)] for mention in mentions]
    bounds += [(mention.start, mention.end) for mention in mentions]
    return min(start for start, _ in bounds), max(end for _, end in bounds)


def relation_rows(
    verdict: Verdict, task: Task, members: int, candidates: Candidates
) -> Iterator[FoundRelation]:
    """Yield one row, or, for mentions with several concepts, one for each pair of concepts."""
    parsed: ParsedDocument = candidates.parsed
    document, symmetric = parsed.document, task.types[verdict.type].symmetric
    sides = (
        sorted((verdict.head, verdict.tail), key=lambda side: side.entity)
        if symmetric
        else [verdict.head, verdict.tail]
    )
    mentions = [side.mention for side in sides]
    start, end = evidence_span(mentions, parsed.sentences)
    candidate = candidates.between(*mentions)
    concepts = [
        (mention.concepts if task.level == "mention" else ()) or (entity.concept or None,)
        for entity, mention in sides
    ]
    for both in product(*concepts):
        columns: dict[str, Any] = {}
        for name, mention, concept in zip(("head", "tail"), mentions, both, strict=True):
            columns |= {
                f"{name}_concept": concept,
                f"{name}_type": mention.type,
                f"{name}_text": mention.cut(document.text),
                f"{name}_start": mention.start,
                f"{name}_end": mention.end,
                f"{name}_spans": mention.spans or None,
            }
        yield FoundRelation(
            id=digest(document.id, verdict.type, [tuple(side.entity) for side in sides], both),
            doc_id=document.id,
            doc_namespace=document.namespace,
            type=verdict.type,
            symmetric=symmetric,
            score=None if verdict.score is None else round(verdict.score, 6),
            votes=verdict.votes,
            members=members,
            evidence=document.text[start:end],
            evidence_start=start,
            path=candidate.draw() if candidate else None,
            rule=verdict.rule,
            **columns,
        )
