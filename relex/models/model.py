"""A trained ensemble, ready to find relations."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from ..documents import Document
from ..errors import RelexError
from ..findings import Argument, Findings, FoundRelation, Verdict, relation_rows
from ..formats.checks import check
from ..formats.records import Reject
from ..parsing import find_same_parser, load_parser
from ..parsing.candidates import Candidates, parse_documents
from ..parsing.trees import ParsedDocument, Parser
from ..rules import RuleSet
from ..task import require_mentions
from .architectures import ARCHITECTURES
from .bags import Bag, list_bags
from .ensemble import decide
from .examples import Encoder
from .folder import ModelInfo
from .members import load_member
from .settings import Vote, make_settings
from .vectors import Vectors, find_vectors
from .vocabulary import Vocabulary

_BATCH_DOCUMENTS = 256
_BATCH_CANDIDATES = 6_000


class Model:
    """What `relex.load` returns. The parser is loaded when it is first needed."""

    def __init__(
        self,
        folder: str,
        info: ModelInfo,
        parser: str | None = None,
        vote: Vote | None = None,
        rules: RuleSet | None = None,
    ) -> None:
        self.info, self.task, self.vote = info, info.task, vote or info.vote
        self._parser_spec, self._rules = parser, rules and rules.build(info.task)
        settings, architecture = make_settings(info.arch, info.settings), ARCHITECTURES[info.arch]
        vocabulary, vectors = (
            Vocabulary(info.vocabulary),
            Vectors(find_vectors(folder, info.vectors)),
        )
        self._encoder = Encoder(architecture, info.task, vocabulary, vectors)
        self._members = [
            load_member(
                folder, member, architecture.build(settings, info.task, vocabulary, vectors.width)
            )
            for member in info.members
        ]

    @cached_property
    def _parser(self) -> Parser:
        return load_parser(find_same_parser(self.info.parser, self._parser_spec))

    def extract(
        self, documents: Iterable[Document], allow_empty: bool = False
    ) -> Iterator[FoundRelation]:
        """Yield the relations of documents, in their order.

        A faulty document or mention is an error. So are documents that, all taken together, lack
        mentions of the model's types, unless `allow_empty`.
        """
        mention_types: Counter[str] = Counter()
        remaining = iter(documents)
        while batch := list(islice(remaining, _BATCH_DOCUMENTS)):
            for document in batch:
                for record in check(document):
                    if isinstance(record, Reject) and record.kind != "relation":
                        raise RelexError(str(record))
                mention_types.update(mention.type for mention in document.mentions)
            self.task.require_pairs(sum(document.pairs is None for document in batch))
            for found in self.find(parse_documents(batch, self._parser, self.task.type_pairs)):
                yield from found.relations
        if not allow_empty:
            require_mentions(mention_types, self.task.type_pairs)

    def find(self, documents: Sequence[ParsedDocument]) -> list[Findings]:
        """Return what the members find in each parsed document."""
        candidates = [Candidates(parsed) for parsed in documents]
        findings = [Findings() for _ in documents]
        verdicts: list[list[Verdict]] = [[] for _ in documents]
        for batch in self._batches(candidates, findings):
            for number, verdict in self._vote(batch):
                verdicts[number].append(verdict)
        for found, lookup, decided in zip(findings, candidates, verdicts, strict=True):
            standing = self._rules(lookup.parsed, decided) if self._rules else decided
            found.dropped = len(set(decided) - set(standing))
            for verdict in standing:
                found.relations += relation_rows(verdict, self.task, len(self._members), lookup)
        return findings

    def _batches(
        self, candidates: Sequence[Candidates], findings: Sequence[Findings]
    ) -> Iterator[list[tuple[int, Bag]]]:
        """Yield bags with their documents' numbers, in batches of bounded size, and count them."""
        batch, size = [], 0
        for number, (lookup, found) in enumerate(zip(candidates, findings, strict=True)):
            for bag in list_bags(self.task, lookup):
                found.pairs += 1
                if not bag.candidates:
                    found.unreached += 1
                    continue
                batch.append((number, bag))
                size += len(bag.candidates)
                if size >= _BATCH_CANDIDATES:
                    yield batch
                    batch, size = [], 0
        if batch:
            yield batch

    def _vote(self, batch: Sequence[tuple[int, Bag]]) -> Iterator[tuple[int, Verdict]]:
        examples = self._encoder.encode([bag for _, bag in batch])
        decisions = decide(
            self._members, [member.dev_f1 for member in self.info.members], examples, self.vote
        )
        for (number, bag), label, score, votes, best in zip(
            batch, *(column.tolist() for column in decisions), strict=True
        ):
            kind, reversed_ = self.task.labels[label]
            if kind is not None:
                evidence = bag.candidates[best]
                first = Argument(bag.pair.first, evidence.first.mention)
                second = Argument(bag.pair.second, evidence.second.mention)
                head, tail = (second, first) if reversed_ else (first, second)
                yield number, Verdict(kind, head, tail, score, votes)
