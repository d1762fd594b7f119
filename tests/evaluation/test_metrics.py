"""Small cases, worked out from each metric's definition."""

from dataclasses import replace

import pytest
from helpers import doc

from relex.documents import Relation
from relex.evaluation.facts import compare
from relex.evaluation.metrics import METRICS, score

SIX = "<E>a</E> <E>b</E> <E>c</E> <E>d</E> <E>e</E>. <E>A</E>"


def evaluate(document, predictions, metric="micro", **matching):
    mentions, rows = {mention.id: mention for mention in document.mentions}, []
    for line in predictions:
        kind, *ends = line.split()
        rows.append({"doc_id": document.id, "type": kind, "symmetric": False})
        for side, mention in zip(("head", "tail"), map(mentions.get, ends), strict=True):
            columns = {
                "type": mention.type,
                "start": mention.start,
                "end": mention.end,
                "spans": mention.spans,
                "concept": next(iter(mention.concepts), None),
            }
            rows[-1] |= {f"{side}_{name}": value for name, value in columns.items()}
    comparison = compare([document], rows, replace(METRICS[metric].matching, **matching))
    overall, _ = score(comparison.gold, comparison.predicted, METRICS[metric])
    return pytest.approx((overall.precision, overall.recall, overall.f1))


def test_predicting_nothing_scores_zero():
    assert evaluate(doc(SIX, "r m1 m2"), []) == (0, 0, 0)


def test_semeval2010_averages_types_and_minds_direction():
    gold = doc(SIX, "r m1 m2", "r m3 m4", "s m4 m5")
    # r: 1 right of 3 predicted and 2 gold, F1 0.4. s: all right.
    predictions = ["r m1 m2", "r m4 m3", "r m1 m5", "s m4 m5"]
    assert evaluate(gold, predictions, "semeval2010") == (2 / 3, 3 / 4, 0.7)
    assert evaluate(gold, predictions, "micro") == (1 / 2, 2 / 3, 4 / 7)


def test_semeval2018_takes_the_harmonic_mean_of_macro_precision_and_recall():
    gold = doc(SIX, "r m1 m2", "r m3 m4", "s m4 m5")
    # r: P 1, R 1/2. s: P 1/2, R 1. The mean of their F1 would be 2/3.
    predictions = ["r m2 m1", "s m3 m4", "s m4 m5"]
    assert evaluate(gold, predictions, "semeval2018") == (3 / 4, 3 / 4, 3 / 4)
    assert evaluate(gold, predictions, "semeval2018-pairs") == (1, 1, 1)


def test_ddi_needs_the_type_and_not_the_direction():
    assert evaluate(
        doc(SIX, "effect m1 m2", "int m3 m4"), ["effect m2 m1", "effect m3 m4"], "ddi"
    ) == (0.5, 0.5, 0.5)


def test_cdr_counts_concept_pairs_once_and_all_gold_reachable_or_not():
    text = '<C id="x:1">a</C> <D id="x:2">b</D> <D id="x:2">c</D> <D>d</D>. <D id="x:3">E</D>'
    gold = doc(text, "CID x:1 x:2", "CID x:1 x:3", "CID x:1 x:unmentioned")
    predictions = ["CID m1 m2", "CID m1 m3", "CID m1 m4"]
    assert evaluate(gold, predictions, "cdr") == (1, 1 / 3, 1 / 2)
    assert evaluate(gold, predictions, "cdr", within_sentence=True) == (1, 1, 1)


def test_biored_with_and_without_types():
    gold = doc(
        '<G id="x:1">a</G> <G id="x:2">b</G> <G id="x:3">c</G>', "Bind x:1 x:2", "Bind x:1 x:3"
    )
    assert evaluate(gold, ["Bind m2 m1", "Association m1 m3"], "biored") == (0.5, 0.5, 0.5)
    assert evaluate(gold, ["Bind m2 m1", "Association m1 m3"], "biored-pairs") == (1, 1, 1)


def test_bb3_lets_equivalent_mentions_stand_for_each_other_once():
    gold = doc(SIX, "in m1 m3", equivalents=(("m1", "m2"),))
    assert evaluate(gold, ["in m2 m3"], "bb3") == (1, 1, 1)
    assert evaluate(gold, ["in m1 m3", "in m2 m3"], "bb3") == (1, 1, 1)
    assert evaluate(gold, ["in m2 m3"], "bb3", equivalents=False) == (0, 0, 0)


def test_scienceie_mixes_directed_and_symmetric_types():
    relations = (
        Relation("Synonym-of", "m1", "m2", symmetric=True),
        Relation("Hyponym-of", "m1", "m3"),
        Relation("Hyponym-of", "m4", "m5"),
    )
    gold = replace(doc(SIX), relations=relations, equivalents=(("m1", "m2"),))
    predictions = ["Synonym-of m2 m1", "Hyponym-of m2 m3", "Hyponym-of m5 m4"]
    assert evaluate(gold, predictions, "scienceie") == (2 / 3, 2 / 3, 2 / 3)
    assert evaluate(gold, predictions, "macro") == (3 / 4, 3 / 4, 3 / 4)


def test_document_level_matches_names_wherever_they_stand():
    gold = doc(SIX, "r m6 m2")
    assert evaluate(gold, ["r m1 m2"]) == (0, 0, 0)
    assert evaluate(gold, ["r m1 m2"], document_level=True) == (1, 1, 1)
