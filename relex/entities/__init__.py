"""Mentions for text that lacks them: from dictionaries and from a NER model."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import Any

from .. import storage
from ..documents import Document, Mention
from ..errors import UsageError
from ..formats.checks import DANGLING, check
from ..formats.records import Record, Reject
from ..hashing import digest
from . import ner
from .dictionary import Dictionary

VERSION = 1  # of this package; tests/test_golden.py says when to raise it

_BATCH_RECORDS = 64

# Documents in; the mentions found in each out.
Tagger = Callable[[Sequence[Document]], list[list[Mention]]]


@dataclass(frozen=True)
class MentionSources:
    """`dictionaries` holds (type, file) pairs and `type_map` (old, new) ones."""

    dictionaries: tuple[tuple[str, str], ...] = ()
    all_names: bool = False
    ner: str | None = None
    type_map: tuple[tuple[str, str], ...] = ()
    drop_own: bool = False

    @cached_property
    def identity(self) -> str:
        """A hash of all that decides the mentions. It is empty if documents stay as they are."""
        if not (self.dictionaries or self.ner or self.type_map or self.drop_own):
            return ""
        for _, path in self.dictionaries:
            if not storage.exists(path):
                raise UsageError(f"{path}: there is no such dictionary file.")
        files = [(kind, storage.at(path).fingerprint(path)) for kind, path in self.dictionaries]
        model = self.ner and ner.identify(self.ner)
        return digest(VERSION, files, self.all_names, model, self.type_map, self.drop_own)

    def tag(self, documents: Sequence[Document]) -> list[Document]:
        """Keep the input's mentions, then add the dictionaries', then the NER model's."""
        renamed = dict(self.type_map)

        def rename(mentions: Iterable[Mention]) -> list[Mention]:
            return [replace(m, type=renamed[m.type]) if m.type in renamed else m for m in mentions]

        mentions = [[] if self.drop_own else rename(document.mentions) for document in documents]
        for tagger in _taggers(self, self.identity):
            mentions = [
                _merge(own, rename(new))
                for own, new in zip(mentions, tagger(documents), strict=True)
            ]
        unlisted: dict[str, Any] = (
            {"pairs": None, "directed_pairs": False, "equivalents": ()} if self.drop_own else {}
        )
        return [
            replace(document, mentions=tuple(own), **unlisted)
            for document, own in zip(documents, mentions, strict=True)
        ]

    def tag_records(self, records: Iterator[Record]) -> Iterator[Record]:
        """Tag a reader's documents, and check them and their labels again."""
        while batch := list(islice(records, _BATCH_RECORDS)):
            tagged = iter(self.tag([record for record in batch if isinstance(record, Document)]))
            for record in batch:
                if isinstance(record, Document):
                    yield from check(next(tagged))
                elif not (isinstance(record, Reject) and DANGLING in record.reason):
                    yield record


@lru_cache(maxsize=1)
def _taggers(sources: MentionSources, identity: str) -> list[Tagger]:
    """Load once for each process. `identity` tells a changed file from the one that is loaded."""
    taggers: list[Tagger] = []
    if sources.dictionaries:
        taggers.append(Dictionary(sources.dictionaries, sources.all_names).tag)
    return [*taggers, ner.load(sources.ner)] if sources.ner else taggers


def _merge(earlier: list[Mention], found: list[Mention]) -> list[Mention]:
    """Add the mentions that overlap no earlier one of their type.

    An earlier mention without a concept takes that of a new one in the same place.
    """
    if not earlier:
        return found
    spans = defaultdict(list)
    for mention in sorted(earlier, key=lambda mention: mention.start):
        spans[mention.type].append((mention.start, mention.end))
    reach = {kind: [0, *accumulate((end for _, end in own), max)] for kind, own in spans.items()}
    concepts = {(mention.type, mention.pieces): mention.concepts for mention in found}
    return [
        *(
            m if m.concepts else replace(m, concepts=concepts.get((m.type, m.pieces), ()))
            for m in earlier
        ),
        *(
            m
            for m in found
            if m.type not in reach or reach[m.type][bisect_left(spans[m.type], (m.end,))] <= m.start
        ),
    ]
