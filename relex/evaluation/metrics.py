"""The one scorer, and each corpus's official metric as a setting of it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from ..errors import UsageError
from ..formats import FORMATS
from .facts import Fact, Matching


@dataclass(frozen=True)
class Metric:
    """`macro` is the mean of the gold types' F1; `harmonic`, the F1 of their mean P and mean R."""

    average: Literal["micro", "macro", "harmonic"]
    matching: Matching = Matching()


METRICS = {
    "micro": Metric("micro"),
    "macro": Metric("macro"),
    "cdr": Metric("micro"),
    "semeval2010": Metric("macro"),
    "ddi": Metric("micro", Matching(directed=False)),
    "bb3": Metric("micro"),
    "scienceie": Metric("micro"),
    "semeval2018": Metric("harmonic", Matching(directed=False)),
    "semeval2018-pairs": Metric("micro", Matching(typed=False, directed=False)),
    "biored": Metric("micro", Matching(directed=False)),
    "biored-pairs": Metric("micro", Matching(typed=False, directed=False)),
}


def choose_metric(name: str | None, formats: Collection[str]) -> str:
    """Return the metric that is asked for, or else the one that the gold formats agree on."""
    official = {FORMATS[each].metric for each in formats}
    chosen = (name or (official.pop() if len(official) == 1 else "micro")).lower()
    if chosen not in METRICS:
        raise UsageError(f"There is no metric {name!r}. Choose from {', '.join(METRICS)}.")
    return chosen


@dataclass(frozen=True)
class Score:
    """Shares lie between 0 and 1. A share of nothing is 0."""

    precision: float
    recall: float
    f1: float
    right: int
    predicted: int
    gold: int


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _score(right: int, predicted: int, gold: int) -> Score:
    precision, recall = right / max(predicted, 1), right / max(gold, 1)
    return Score(precision, recall, _f1(precision, recall), right, predicted, gold)


def score(
    gold: Collection[Fact], predicted: Collection[Fact], metric: Metric
) -> tuple[Score, dict[str, Score]]:
    """Return the overall score and that of each type."""
    counts = [
        Counter(fact.type for fact in facts)
        for facts in (set(gold) & set(predicted), predicted, gold)
    ]
    by_type = {
        name: _score(*(count[name] for count in counts)) for name in sorted(counts[1] | counts[2])
    }
    right, found, wanted = (count.total() for count in counts)
    averaged = [each for each in by_type.values() if each.gold]
    if metric.average == "micro" or not averaged:
        return _score(right, found, wanted), by_type
    precision, recall = (
        fmean(each.precision for each in averaged),
        fmean(each.recall for each in averaged),
    )
    f1 = (
        fmean(each.f1 for each in averaged) if metric.average == "macro" else _f1(precision, recall)
    )
    return Score(precision, recall, f1, right, found, wanted), by_type
