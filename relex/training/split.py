"""Holding out whole documents."""

from collections.abc import Sequence

from ..documents import Document
from ..errors import RelexError
from ..hashing import number


def held_out_ids(documents: Sequence[Document], share: float) -> set[str]:
    """Choose a share of the ids with relations, and the same share of those without.

    The choice depends on the ids alone, so all members and seeds share it and copies stay together.
    """
    related = {document.id for document in documents if document.relations}
    if len(related) < 2:
        raise RelexError(
            "Only one training document holds a relation, so none can be held out. "
            "Label more documents, or give --dev."
        )
    others = {document.id for document in documents} - related
    return {
        *sorted(related, key=number)[: max(1, round(share * len(related)))],
        *sorted(others, key=number)[: round(share * len(others))],
    }
