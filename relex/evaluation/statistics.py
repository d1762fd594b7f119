"""What a corpus is like: the MASS paper's Table 2 and Figure 1."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ..models.bags import list_bags
from ..pairs import gold_labels
from ..parsing.candidates import Candidates
from ..parsing.trees import ParsedDocument
from ..task import Task
from .facts import Matching, compare


@dataclass(frozen=True)
class Statistics:
    """Shares lie between 0 and 1. Path lengths count tokens."""

    documents: int
    mention_types: dict[str, int]
    relations: int
    label_shares: dict[str, float]
    directed_types: list[str]
    symmetric_types: list[str]
    pairs: int
    negative_share: float
    cross_sentence_share: float
    mean_path_length: float
    longest_path: int


@dataclass(frozen=True)
class Novelty:
    """The shares of a test set's distinct path words, and of its pairs, that training never saw."""

    unseen_words: float
    unseen_pairs: float


def describe(task: Task, corpus: Sequence[ParsedDocument]) -> Statistics:
    documents = [parsed.document for parsed in corpus]
    labels: Counter[str] = Counter()
    within = 0
    for document in documents:  # one by one, since ids may repeat across inputs
        labels.update(
            fact.type for fact in compare([document], [], Matching(equivalents=False)).gold
        )
        within += len(
            compare([document], [], Matching(equivalents=False, within_sentence=True)).gold
        )
    pairs, negatives, lengths = 0, 0, []
    for parsed in corpus:
        gold = gold_labels(task, parsed.document)
        for bag in list_bags(task, Candidates(parsed)):
            pairs += 1
            negatives += (bag.pair.first, bag.pair.second) not in gold
            lengths += [len(candidate.path.tokens) for candidate in bag.candidates]
    relations = labels.total()
    return Statistics(
        documents=len(documents),
        mention_types=dict(
            Counter(m.type for document in documents for m in document.mentions).most_common()
        ),
        relations=relations,
        label_shares={name: count / relations for name, count in labels.most_common()},
        directed_types=[name for name, kind in task.types.items() if not kind.symmetric],
        symmetric_types=[name for name, kind in task.types.items() if kind.symmetric],
        pairs=pairs,
        negative_share=negatives / max(1, pairs),
        cross_sentence_share=(relations - within) / max(1, relations),
        mean_path_length=fmean(lengths or [0]),
        longest_path=max(lengths, default=0),
    )


def novelty(task: Task, train: Sequence[ParsedDocument], test: Sequence[ParsedDocument]) -> Novelty:
    (known_words, known_pairs), (words, pairs) = _seen(task, train), _seen(task, test)
    known = set(known_pairs)
    return Novelty(
        len(words - known_words) / max(1, len(words)),
        sum(pair not in known for pair in pairs) / max(1, len(pairs)),
    )


def _seen(task: Task, corpus: Sequence[ParsedDocument]) -> tuple[set[str], list[frozenset[str]]]:
    """Return the distinct words on paths, and each pair by its concepts or else its names."""
    words, pairs = set[str](), []
    for parsed in corpus:
        for pair, candidates in list_bags(task, Candidates(parsed)):
            words.update(word.lower() for candidate in candidates for word in candidate.path_words)
            sides = zip((pair.first, pair.second), pair.mentions[0], strict=True)
            pairs.append(
                frozenset(
                    entity.concept or m.cut(parsed.document.text).casefold() for entity, m in sides
                )
            )
    return words, pairs
