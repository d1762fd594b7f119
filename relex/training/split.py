"""Holding out whole documents."""

from collections.abc import Sequence

from ..errors import RelexError
from ..hashing import number
from ..parsing.trees import ParsedDocument

Documents = list[ParsedDocument]

_FEWEST_HELD_OUT = 10  # documents with relations, unless that is over a fifth of them


def hold_out(
    train: Sequence[ParsedDocument], dev: Sequence[ParsedDocument], share: float
) -> tuple[Documents, Documents]:
    """Return the documents to train on and those to hold out.

    If there are `dev` documents, their copies leave the training set. Otherwise a share of the ids
    with relations is held out, and the same share of those without. That choice depends on the ids
    alone, so all members and seeds share it and copies of an id stay together.
    """
    if dev:
        held = {(parsed.document.id, parsed.document.text) for parsed in dev}
        return [p for p in train if (p.document.id, p.document.text) not in held], list(dev)
    related = {parsed.document.id for parsed in train if parsed.document.relations}
    if len(related) < 2:
        raise RelexError(
            "Fewer than two training documents hold a relation, so none can be held out. "
            "Label more documents, or give --dev."
        )
    share = max(share, min(_FEWEST_HELD_OUT / len(related), 0.2))
    others = {parsed.document.id for parsed in train} - related
    ids = {
        *sorted(related, key=number)[: max(1, round(share * len(related)))],
        *sorted(others, key=number)[: round(share * len(others))],
    }
    return [p for p in train if p.document.id not in ids], [
        p for p in train if p.document.id in ids
    ]
