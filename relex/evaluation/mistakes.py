"""A release's mistakes by cause, each with its sentence and path."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from typing import Literal, get_args

from ..documents import Mention
from ..findings import evidence_span
from ..pairs import mention_pairs
from ..parsing.candidates import Candidates, parse_documents
from ..parsing.trees import Parser
from ..task import Task
from .facts import Comparison, DocumentFacts, Fact, Key, Row

Cause = Literal["no candidate", "wrong direction", "wrong type", "missed", "spurious"]
CAUSES: tuple[Cause, ...] = get_args(Cause)


@dataclass(frozen=True)
class Mistake:
    """`head` and `tail` are the gold relation's if there is one, or else the prediction's."""

    cause: Cause
    doc_id: str
    head: str
    tail: str
    gold: str | None
    predicted: str | None
    evidence: str | None
    path: str | None


def list_mistakes(comparison: Comparison, task: Task, parser: Parser) -> list[Mistake]:
    """Explain each gold relation that was not found, and each prediction that is not gold.

    A wrong prediction about a missed relation's pair makes one mistake, not two.
    """
    wrong: dict[tuple[str, frozenset[Key]], list[Fact]] = defaultdict(list)
    for fact in comparison.predicted:
        if fact not in comparison.gold:
            wrong[fact.doc_id, frozenset(fact[2:])].append(fact)
    missed: dict[str, list[Fact]] = defaultdict(list)
    for fact in sorted(comparison.gold - comparison.predicted.keys(), key=str):
        missed[fact.doc_id].append(fact)

    mistakes = []
    documents = [comparison.documents[doc_id].document for doc_id in missed]
    for parsed in parse_documents(documents, parser, task.type_pairs):
        facts, candidates = comparison.documents[parsed.document.id], Candidates(parsed)
        reached = {
            ends: both
            for both in mention_pairs(parsed.document, parsed.sentences, task.type_pairs, window=0)
            if candidates.between(*both)
            for ends in facts.ends(*both)
        }
        for fact in missed[parsed.document.id]:
            rivals = wrong.get((fact.doc_id, frozenset(fact[2:])))
            rival = rivals.pop(0) if rivals else None
            mistakes.append(
                _missed(fact, rival, reached.get(frozenset(fact[2:])), facts, candidates)
            )
    mistakes += [
        _spurious(comparison.predicted[fact]) for facts in wrong.values() for fact in facts
    ]
    return sorted(mistakes, key=lambda mistake: CAUSES.index(mistake.cause))


def _missed(
    fact: Fact,
    rival: Fact | None,
    reached: tuple[Mention, Mention] | None,
    facts: DocumentFacts,
    candidates: Candidates,
) -> Mistake:
    cause: Cause = "missed" if reached else "no candidate"
    if rival:
        cause = "wrong direction" if rival.type == fact.type else "wrong type"
    sides = [
        [m for m in reached or facts.document.mentions if key in facts.stand_ins(m)]
        for key in fact[2:]
    ]
    nearest = min(
        product(*sides), key=lambda both: abs(both[0].start - both[1].start), default=None
    )
    predicted = rival.type if rival else None
    if nearest is None:
        return Mistake(
            cause, fact.doc_id, str(fact.head), str(fact.tail), fact.type, predicted, None, None
        )
    text, (start, end) = facts.document.text, evidence_span(nearest, candidates.parsed.sentences)
    candidate = candidates.between(*nearest)
    head, tail = (mention.cut(text) for mention in nearest)
    return Mistake(
        cause,
        fact.doc_id,
        head,
        tail,
        fact.type,
        predicted,
        text[start:end],
        candidate.draw() if candidate else None,
    )


def _spurious(row: Row) -> Mistake:
    return Mistake(
        "spurious",
        row["doc_id"],
        row["head_text"],
        row["tail_text"],
        None,
        row["type"],
        row["evidence"],
        row["path"],
    )
