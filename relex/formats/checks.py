"""The checks that every document passes, whichever reader or caller it comes from."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from .. import limits
from ..documents import Document, Mention, Place
from ..pairs import sentence_of
from ..parsing.sentences import split_sentences
from .records import Reject

DANGLING = "points at nothing"


def check(document: Document) -> Iterator[Document | Reject]:
    """Yield a document's rejects, and then what is sound of it, unless it is rejected whole."""
    place = document.place or Place(f"document {document.id}")
    if fault := _document_fault(document):
        yield Reject("document", place, fault, document.id)
        return

    kept: dict[str, Mention] = {}
    rejects = []
    for mention in document.mentions:
        fault = (
            "has the id of an earlier one"
            if mention.id in kept
            else _mention_fault(mention, document.text)
        )
        if fault:
            rejects.append(Reject("mention", place, f"mention {mention.id} {fault}.", document.id))
        else:
            kept[mention.id] = mention
    pairs = document.pairs
    if pairs is not None:
        pairs = tuple((a, b) for a, b in pairs if a != b and a in kept and b in kept)
        for a, b in sorted(set(document.pairs or ()).difference(pairs)):
            reason = f"pair ({a}, {b}) does not name two of the document's mentions."
            rejects.append(Reject("pair", place, reason, document.id))
    if rejects:
        document = replace(document, mentions=tuple(kept.values()), pairs=pairs)

    if (count := _pair_count(document)) > limits.DOCUMENT_PAIRS:
        reason = f"it has {count:,} mention pairs; the limit is {limits.DOCUMENT_PAIRS:,}."
        yield Reject("document", place, reason, document.id)
        return
    yield from rejects
    for reason in _label_faults(document):
        yield Reject("relation", place, reason, document.id)
    yield document


def _document_fault(document: Document) -> str | None:
    if not document.id.strip():
        return "its id is empty."
    if len(document.text) > limits.DOCUMENT_CHARACTERS:
        return f"it is longer than the limit of {limits.DOCUMENT_CHARACTERS:,} characters."
    if len(document.mentions) > limits.DOCUMENT_MENTIONS:
        return f"it has more mentions than the limit of {limits.DOCUMENT_MENTIONS:,}."
    for name, offsets in (
        ("sentences", [offset for span in document.sentences or () for offset in span]),
        ("breaks", document.breaks),
    ):
        if any(a > b for a, b in pairwise([0, *offsets, len(document.text)])):
            return f'its "{name}" must be in order, apart, and within the text.'
    return None


def _mention_fault(mention: Mention, text: str) -> str | None:
    if mention.end > len(text):
        return f"ends at {mention.end}, but the text has {len(text)} characters"
    pieces = mention.pieces
    if mention.start < 0 or any(start >= end for start, end in pieces):
        return (
            f"at [{mention.start}, {mention.end}) must start at 0 or later, and end after its start"
        )
    if mention.spans and (
        (pieces[0][0], pieces[-1][1]) != (mention.start, mention.end)
        or any(before[1] > after[0] for before, after in pairwise(pieces))
    ):
        return "has spans that overlap, or that do not run from its start to its end"
    if text[pieces[0][0] : pieces[0][1]].isspace():
        return f"at [{mention.start}, {mention.end}) covers only white space"
    if len(mention.concepts) > limits.MENTION_CONCEPTS:
        return f"has {len(mention.concepts)} concepts; the limit is {limits.MENTION_CONCEPTS}"
    return None if mention.type.strip() else "has no type"


def _pair_count(document: Document) -> int:
    """Count pairs within sentences, or give an upper bound where that is under the limit.

    A mention counts once for each of its concepts.
    """
    weights = {mention.id: max(1, len(mention.concepts)) for mention in document.mentions}
    if document.pairs is not None:
        return sum(weights[a] * weights[b] for a, b in document.pairs)
    sizes = Counter({0: sum(weights.values())})
    if sizes[0] ** 2 > limits.DOCUMENT_PAIRS:
        sizes, sentences = Counter(), split_sentences(document)
        for mention in document.mentions:
            sizes[sentence_of(mention, sentences)] += weights[mention.id]
    return sum(size * (size - 1) // 2 for size in sizes.values())


def _label_faults(document: Document) -> Iterator[str]:
    if not document.relations:
        return
    mentions = {mention.id for mention in document.mentions}
    concepts = {concept for mention in document.mentions for concept in mention.concepts}
    listed = {frozenset(pair) for pair in document.pairs or ()}
    for relation in document.relations:
        known, noun = (concepts, "concept") if relation.between_concepts else (mentions, "id")
        arguments = (relation.head, relation.tail)
        name = f"relation {relation.type}({relation.head}, {relation.tail})"
        if missing := [argument for argument in arguments if argument not in known]:
            yield f"{name} {DANGLING}: no valid mention has the {noun} {missing[0]}."
        elif (
            document.pairs is not None
            and not relation.between_concepts
            and frozenset(arguments) not in listed
        ):
            yield f'{name} is not among the document\'s "pairs".'
