"""`relex evaluate`: a release against gold relations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import orjson

from relex.api import Reading, read_documents
from relex.documents import Document
from relex.errors import RelexError
from relex.evaluation.facts import compare
from relex.evaluation.metrics import METRICS, Score, choose_metric, score
from relex.evaluation.mistakes import CAUSES, Mistake, list_mistakes
from relex.parsing import load_parser
from relex.store import Store

from ..options import EvaluateOptions
from ..terminal import log, print_evidence, print_table, printable


@dataclass(frozen=True)
class Evaluation:
    metric: str
    overall: Score
    types: dict[str, Score]
    documents: int
    documents_not_in_release: int
    rows_without_concept: int
    mistakes: list[Mistake] | None


def run(options: EvaluateOptions) -> None:
    result = evaluate(options)
    if options.as_json:
        print(
            orjson.dumps(vars(result.overall) | vars(result), option=orjson.OPT_INDENT_2).decode()
        )
        return
    if result.mistakes is not None:
        _print_mistakes(result.mistakes)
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


def _print_mistakes(mistakes: Sequence[Mistake]) -> None:
    for each in mistakes:
        labels = f"gold {each.gold or 'none'}, predicted {each.predicted or 'none'}"
        print(printable(f"{each.cause}: {each.head} -> {each.tail}  ({labels})"))
        print_evidence(each.doc_id, each.evidence, each.path)
    print()
    print_table(
        ("cause", "mistakes"),
        [(cause, sum(each.cause == cause for each in mistakes)) for cause in CAUSES],
    )
    print()


def read_gold(
    paths: Sequence[str], format: str | None, metric: str | None
) -> tuple[list[Document], str]:
    """Return the gold documents, and the name of the metric that is asked for or fits them."""
    choose_metric(metric, [])
    reading = Reading(format)
    reader = reading.reader
    documents: dict[str, Document] = {}
    for path in paths:
        for document in read_documents([path], reading):
            place = document.place or path
            if document.relations is None:
                raise RelexError(
                    f"{place}: document {document.id} is unlabelled, so it cannot serve as gold."
                )
            earlier = documents.setdefault(document.id, document)
            if earlier != document:
                raise RelexError(
                    f"Gold document {document.id} has two different contents:\n"
                    f"  {earlier.place}\n  {place}"
                )
    if reader.unlabelled or not any(document.relations for document in documents.values()):
        raise RelexError(
            f"{(reader.unlabelled or paths)[0]} holds no gold relations to score against."
        )
    return list(documents.values()), choose_metric(metric, reader.formats)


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
    matching = replace(
        metric.matching,
        within_sentence=options.within_sentence,
        document_level=options.document_level,
        equivalents=not options.exact_mentions,
    )
    comparison = compare(documents, store.relations(ids).to_pylist(), matching)
    if comparison.unlinked:
        log.warning(
            "%d rows lack a concept id, so gold relations between concepts cannot judge them.",
            comparison.unlinked,
        )
    release = store.published()
    mistakes = (
        list_mistakes(comparison, release.task, load_parser(release.parser))
        if options.errors
        else None
    )
    overall, types = score(comparison.gold, comparison.predicted, metric)
    return Evaluation(name, overall, types, len(ids), absent, comparison.unlinked, mistakes)
