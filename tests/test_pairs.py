from dataclasses import replace

import pytest
from helpers import doc

from relex.documents import Relation
from relex.errors import RelexError
from relex.pairs import allowed_labels, gold_labels, list_pairs
from relex.parsing.sentences import split_sentences
from relex.task import Label, infer_task

ABSTRACT = doc(
    '<D id="x:1">Rash</D> followed <C id="x:2">aspirin</C>. <C id="x:2">ASA</C> gave <D id="x:1">a rash</D> '
    'and <D>Odd  pain</D>. <D id="x:3">Fever</D> came later.',
    "causes x:2 x:1",
)


def pairs(document, window=0, task=None):
    return list_pairs(task or infer_task([document]), document, split_sentences(document), window)


def test_the_task_is_read_off_the_labels():
    task = infer_task([doc("<A>a</A> <A>b</A> <B>c</B>", "r m1 m3", "s m1 m2", "s m2 m1")])
    assert (task.level, task.type_pairs) == ("mention", {("A", "B"), ("A", "A")})
    assert task.labels == (Label(None), Label("r"), Label("r", True), Label("s"))
    assert infer_task([ABSTRACT], symmetric=["causes"]).types["causes"].symmetric


def test_mixed_levels_are_refused():
    with pytest.raises(RelexError, match="relates mentions and document 1 relates concepts"):
        infer_task([ABSTRACT, doc("<A>a</A> <A>b</A>", "r m1 m2", id="2")])


def test_a_concept_pair_is_a_bag_of_mention_pairs():
    linked, unlinked = pairs(ABSTRACT)
    assert [(a.cut(ABSTRACT.text), b.cut(ABSTRACT.text)) for a, b in linked.mentions] == [
        ("aspirin", "Rash"),
        ("ASA", "a rash"),
    ]
    assert (unlinked.second.concept, unlinked.second.name) == ("", "odd pain")


def test_a_window_reaches_across_sentences():
    assert [
        [len(pair.mentions) for pair in pairs(ABSTRACT, window)] for window in (0, 1, None)
    ] == [[2, 1], [4, 2, 1], [4, 2, 2]]


def test_a_mention_with_two_concepts_makes_two_pairs():
    first, second, *_ = ABSTRACT.mentions
    document = replace(ABSTRACT, mentions=(replace(first, concepts=("x:1", "x:9")), second))
    assert [pair.second.concept for pair in pairs(document)] == ["x:1", "x:9"]


def test_pairs_do_not_depend_on_gold():
    assert pairs(replace(ABSTRACT, relations=None), task=infer_task([ABSTRACT])) == pairs(ABSTRACT)


def test_labels_follow_direction_and_equivalence():
    document = doc("<A>a</A> <A>b</A> <A>c</A>", "r m3 m1", equivalents=(("m1", "m2"),))
    gold = gold_labels(infer_task([document]), document)
    assert [gold.get((pair.first, pair.second)) for pair in pairs(document)] == [
        None,
        {Label("r", True)},
        {Label("r", True)},
    ]


@pytest.mark.parametrize(
    ("listed", "directed", "expected"),
    [
        (("m1", "m2"), False, [Label(None), Label("compare"), Label("use"), Label("use", True)]),
        (("m1", "m2"), True, [Label(None), Label("compare"), Label("use")]),
        (("m2", "m1"), True, [Label(None), Label("use", True)]),
    ],
)
def test_a_stated_direction_rules_out_the_other_and_a_reversed_symmetric_label(
    listed, directed, expected
):
    gold = (Relation("use", "m1", "m2"), Relation("compare", "m1", "m2", symmetric=True))
    document = replace(
        doc("<A>a</A> <A>b</A> <A>c</A>"), relations=gold, pairs=(listed,), directed_pairs=directed
    )
    task, [pair] = infer_task([document]), pairs(document)
    assert [
        label for label, fits in zip(task.labels, allowed_labels(task, pair), strict=True) if fits
    ] == expected
