"""Each member's own score, for means and spreads over seeds."""

from collections.abc import Sequence

from ..models.folder import ModelInfo
from ..models.model import Model
from ..parsing.trees import ParsedDocument
from .facts import compare
from .metrics import Metric, Score, score


def score_members(
    folder: str, info: ModelInfo, test: Sequence[ParsedDocument], metric: Metric
) -> list[Score]:
    """Score each member as a model of its own, against all gold relations."""
    scores = []
    for member in info.members:
        scores.append(
            score_model(Model(folder, info.model_copy(update={"members": [member]})), test, metric)
        )
    return scores


def score_model(model: Model, test: Sequence[ParsedDocument], metric: Metric) -> Score:
    rows = [vars(relation) for found in model.find(test) for relation in found.relations]
    comparison = compare([parsed.document for parsed in test], rows, metric.matching)
    return score(comparison.gold, comparison.predicted, metric)[0]
