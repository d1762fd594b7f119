"""Parsing the sentences that hold a pair, and reading candidates off their trees."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from .. import limits
from ..documents import Document, Mention, Span
from ..pairs import mention_pairs, sentence_of
from ..task import TypePair
from .paths import Path, shortest_path, syntactic_head
from .sentences import split_sentences
from .trees import ParsedDocument, Parser, Sentence, Tree


@dataclass(frozen=True, slots=True)
class Located:
    """A mention in its sentence's tree: its token numbers and its syntactic head."""

    mention: Mention
    tokens: list[int]
    head: int


@dataclass(frozen=True)
class ParsedSentence:
    number: int
    span: Span
    tree: Tree
    words: list[str]
    mentions: dict[str, Located]

    @cached_property
    def entity_types(self) -> dict[int, str]:
        """The type of each token that stands in a mention."""
        return {token: at.mention.type for at in self.mentions.values() for token in at.tokens}


@dataclass(frozen=True, slots=True)
class Candidate:
    """Two mentions of one sentence, with the path from the first to the second."""

    sentence: ParsedSentence
    first: Located
    second: Located
    path: Path

    @property
    def path_words(self) -> list[str]:
        return [self.sentence.words[token] for token in self.path.tokens]

    @property
    def path_tags(self) -> list[str]:
        return [self.sentence.tree.tags[token] for token in self.path.tokens]

    @property
    def path_dependencies(self) -> list[str]:
        return [self.sentence.tree.dependencies[token] for token in self.path.dependents]

    @property
    def path_directions(self) -> list[str]:
        return ["up"] * self.path.ups + ["down"] * (len(self.path.tokens) - 1 - self.path.ups)

    def draw(self) -> str:
        """Return the path as text, with arrows from head to dependent."""
        first, *others = self.path_words
        arcs = zip(self.path_dependencies, self.path_directions, others, strict=True)
        return first + "".join(
            f" <-{kind}- {word}" if way == "up" else f" -{kind}-> {word}"
            for kind, way, word in arcs
        )


def parse_documents(
    documents: Sequence[Document], parser: Parser, type_pairs: Collection[TypePair] | None
) -> list[ParsedDocument]:
    """Split documents, and parse only the sentences with a pair of these types (None: of any)."""
    parsed = [ParsedDocument(document, split_sentences(document), {}) for document in documents]
    sentences, homes = [], []
    for target in parsed:
        document = target.document
        for number, mentions in _wanted_sentences(document, target.sentences, type_pairs).items():
            start, end = target.sentences[number]
            text = document.text[start:end]
            if len(text) <= limits.SENTENCE_CHARACTERS and text.strip():
                cuts = {edge - start for m in mentions for piece in m.pieces for edge in piece}
                sentences.append(Sentence(text, sorted(cuts)))
                homes.append((target.trees, number))
    for (trees, number), tree in zip(homes, parser.parse(sentences), strict=True):
        trees[number] = tree
    return parsed


def _by_sentence(document: Document, sentences: Sequence[Span]) -> dict[int, list[Mention]]:
    mentions = defaultdict(list)
    for mention in document.mentions:
        mentions[sentence_of(mention, sentences)].append(mention)
    return mentions


def _wanted_sentences(
    document: Document, sentences: Sequence[Span], type_pairs: Collection[TypePair] | None
) -> dict[int, list[Mention]]:
    mentions = _by_sentence(document, sentences)
    home = {mention.id: number for number, group in mentions.items() for mention in group}
    pairs = mention_pairs(document, sentences, type_pairs, window=0)
    return {home[a.id]: mentions[home[a.id]] for a, b in pairs if home[a.id] == home[b.id]}


class Candidates:
    """Looks up the candidates of one parsed document."""

    def __init__(self, parsed: ParsedDocument) -> None:
        self.parsed = parsed
        self._homes: dict[str, ParsedSentence] = {}
        mentions = _by_sentence(parsed.document, parsed.sentences)
        for number, tree in parsed.trees.items():
            start, end = parsed.sentences[number]
            text = parsed.document.text[start:end]
            words = [text[left:right] for left, right in zip(tree.starts, tree.ends, strict=True)]
            sentence = ParsedSentence(number, (start, end), tree, words, {})
            for mention in mentions[number]:
                tokens = [
                    token
                    for left, right in mention.pieces
                    for token in range(
                        bisect_right(tree.ends, left - start),
                        bisect_left(tree.starts, right - start),
                    )
                ]
                if tokens:
                    head = syntactic_head(tree.heads, tokens)
                    sentence.mentions[mention.id] = Located(mention, tokens, head)
                    self._homes[mention.id] = sentence

    def between(self, first: Mention, second: Mention) -> Candidate | None:
        """Return None unless both mentions stand in one parsed sentence."""
        sentence = self._homes.get(first.id)
        if sentence is None or second.id not in sentence.mentions:
            return None
        one, other = sentence.mentions[first.id], sentence.mentions[second.id]
        return Candidate(
            sentence, one, other, shortest_path(sentence.tree.heads, one.head, other.head)
        )

    def of_types(self, type_pairs: Collection[TypePair] | None) -> Iterator[Candidate]:
        """Yield a candidate for each mention pair within a sentence, in text order."""
        for first, second in mention_pairs(
            self.parsed.document, self.parsed.sentences, type_pairs, 0
        ):
            if candidate := self.between(first, second):
                yield candidate
