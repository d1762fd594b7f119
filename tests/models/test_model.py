import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from helpers import DEMO, causing, doc, write_jsonl

import relex
from relex.documents import Mention
from relex.errors import RelexError


@pytest.fixture(scope="module")
def loaded(model):
    return relex.load(model)


def test_a_relation_comes_with_its_evidence(loaded):
    document = doc(
        "A case. Here <Disease>tremor</Disease> was caused by <Chemical>lithium</Chemical>. Sad."
    )
    [found] = loaded.extract([document])
    assert (found.head_text, found.type, found.tail_text) == ("lithium", "causes", "tremor")
    assert (found.evidence, found.evidence_start) == ("Here tremor was caused by lithium.", 8)
    assert document.text[found.head_start : found.head_end] == "lithium"
    assert found.path == "lithium <-pobj- by <-agent- caused -nsubjpass-> tremor"
    assert (found.votes, found.members) == (3, 3) and 0.5 < found.score <= 1


def test_neither_neighbours_nor_gold_change_a_result(loaded):
    documents = list(relex.read(DEMO / "test.jsonl"))
    runs = [
        loaded.extract(documents),
        loaded.extract(replace(each, relations=None) for each in reversed(documents)),
        (found for each in documents for found in loaded.extract([each])),
    ]
    first, *others = ({found.id: found.score for found in run} for run in runs)
    assert len(first) > 15 and others == [pytest.approx(first, abs=1e-4)] * 2


def test_a_concept_pair_is_one_row_with_its_best_sentence(fit, tmp_path):
    def linked(document):
        mentions = tuple(replace(m, concepts=(f"x:{m.id}",)) for m in document.mentions)
        gold = (
            replace(r, head=f"x:{r.head}", tail=f"x:{r.tail}", between_concepts=True)
            for r in document.relations
        )
        return replace(document, mentions=mentions, relations=tuple(gold))

    model = relex.load(
        fit(write_jsonl(tmp_path / "a.jsonl", map(linked, relex.read(DEMO / "train.jsonl"))))
    )
    chemical, disease = (
        '<Chemical id="x:1">Lithium</Chemical>',
        '<Disease id="x:2">tremor</Disease>',
    )
    [found] = model.extract(
        [doc(f"{chemical} was measured in patients with {disease}. {chemical} caused {disease}.")]
    )
    assert (found.head_concept, found.tail_concept, found.evidence) == (
        "x:1",
        "x:2",
        "Lithium caused tremor.",
    )


def test_far_mentions_are_scored_or_counted(loaded, parse):
    far, too_long = (
        doc(f"<Chemical>Aspirin</Chemical> {'and so on ' * n}caused <Disease>asthma</Disease>")
        for n in (200, 600)
    )
    assert [(found.pairs, found.unreached) for found in loaded.find(parse(far, too_long))] == [
        (1, 0),
        (1, 1),
    ]


def test_faulty_or_empty_input_is_no_quiet_success(loaded):
    with pytest.raises(RelexError, match="ends at 99"):
        list(loaded.extract([replace(causing(1), mentions=(Mention("m", "Disease", 0, 99),))]))
    with pytest.raises(RelexError, match="types Drug"):
        list(loaded.extract([doc("<Drug>a</Drug>")]))
    assert list(loaded.extract([doc("<Drug>a</Drug>")], allow_empty=True)) == []


def test_a_model_without_negatives_needs_listed_pairs(fit, tmp_path):
    related = [
        each
        for each in relex.read(DEMO / "train.jsonl")
        if len(each.mentions) == 2 and each.relations
    ]
    model = relex.load(fit(write_jsonl(tmp_path / "a.jsonl", related)))
    with pytest.raises(RelexError, match='list no "pairs"'):
        list(model.extract([causing(1)]))
    assert len(list(model.extract([replace(causing(1), pairs=(("m1", "m2"),))]))) == 1


def test_another_process_gets_the_same_without_beam_or_ray(model, loaded):
    program = (
        "import json, sys, relex\n"
        "found = relex.load(sys.argv[1]).extract(relex.read(sys.argv[2]))\n"
        "print(json.dumps({each.id: each.score for each in found}))\n"
        "assert not {'ray', 'apache_beam', 'dask'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", program, model, DEMO / "test.jsonl"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "123"})
    expected = {each.id: each.score for each in loaded.extract(relex.read(DEMO / "test.jsonl"))}
    assert json.loads(output) == pytest.approx(expected, abs=1e-4)


def test_a_damaged_or_later_model_says_so(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    member = next((copy / "members").iterdir())
    member.write_bytes(member.read_bytes()[:-4] + b"1234")
    with pytest.raises(RelexError, match="missing or damaged"):
        relex.load(copy)
    (copy / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(RelexError, match="format version 99"):
        relex.load(copy)
