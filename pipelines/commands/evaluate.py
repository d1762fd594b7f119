"""`relex evaluate`: a release against gold relations."""

from collections.abc import Sequence
from dataclasses import dataclass

import orjson

from relex.api import log_reject, read_with
from relex.documents import Document
from relex.errors import RelexError, UsageError
from relex.evaluation.facts import compare
from relex.evaluation.metrics import METRICS, Score, score
from relex.formats import FORMATS
from relex.inputs import Reader
from relex.store import Store

from ..options import EvaluateOptions
from ..terminal import log, print_table


@dataclass(frozen=True)
class Evaluation:
    metric: str
    overall: Score
    types: dict[str, Score]
    documents: int
    documents_not_in_release: int
    rows_without_concept: int


def run(options: EvaluateOptions) -> None:
    result = evaluate(options)
    if options.as_json:
        print(
            orjson.dumps(vars(result.overall) | vars(result), option=orjson.OPT_INDENT_2).decode()
        )
        return
    rows = [*result.types.items(), (f"overall ({result.metric})", result.overall)]
    print_table(
        ("", "precision", "recall", "F1", "right", "predicted", "gold"),
        [
            (
                name,
                *(f"{100 * share:.1f}" for share in (s.precision, s.recall, s.f1)),
                s.right,
                s.predicted,
                s.gold,
            )
            for name, s in rows
        ],
    )


def read_gold(
    paths: Sequence[str], format: str | None, metric: str | None
) -> tuple[list[Document], str]:
    """Return the gold documents, and the name of the metric that is asked for or fits them."""
    if metric is not None and metric.lower() not in METRICS:
        raise UsageError(f"There is no metric {metric!r}. Choose from {', '.join(METRICS)}.")
    reader = Reader(format)
    documents: dict[str, Document] = {}
    for path in paths:
        for document in read_with(reader, path, log_reject):
            place = document.place or path
            if document.relations is None:
                raise RelexError(
                    f"{place}: document {document.id} is unlabelled, so it cannot serve as gold."
                )
            earlier = documents.setdefault(document.id, document)
            if earlier != document:
                raise RelexError(
                    f"Gold document {document.id} has two different contents:\n  {earlier.place}\n  {place}"
                )
    if reader.unlabelled or not any(document.relations for document in documents.values()):
        raise RelexError(
            f"{(reader.unlabelled or paths)[0]} holds no gold relations to score against."
        )
    official = {FORMATS[name].metric for name in reader.formats}
    return list(documents.values()), (
        metric or (official.pop() if len(official) == 1 else "micro")
    ).lower()


def evaluate(options: EvaluateOptions) -> Evaluation:
    store = Store(options.relations)
    documents, name = read_gold(options.inputs, options.format, options.metric)
    ids = [document.id for document in documents]
    absent = len(ids) - len(store.holds(ids))
    if absent == len(ids):
        raise RelexError(
            f"The release in {store.root} has none of the gold documents. Extract from them first."
        )
    if absent:
        log.warning(
            "%d gold documents are not in the release. Their relations count as misses.", absent
        )
    metric = METRICS[name]
    comparison = compare(documents, store.relations(ids).to_pylist(), metric.matching)
    if comparison.unlinked:
        log.warning(
            "%d rows lack a concept id, so gold relations between concepts cannot judge them.",
            comparison.unlinked,
        )
    return Evaluation(
        name,
        *score(comparison.gold, comparison.predicted, metric),
        len(ids),
        absent,
        comparison.unlinked,
    )
