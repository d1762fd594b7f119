import json

import pytest
from helpers import causing, doc, read, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from relex import tables
from relex.documents import Document, Mention, Relation
from relex.errors import RelexError
from relex.shards.rows import document_row, read_shard

RICH = Document(
    "7",
    "Gentamicin caused renal and hepatic injury.",
    (
        Mention("a", "Chemical", 0, 10, ("MESH:D005839",)),
        Mention("b", "Disease", 18, 42, ("D1", "D2"), ((18, 23), (36, 42))),
        Mention("c", "Disease", 28, 42),
    ),
    (Relation("near", "a", "b", symmetric=True),),
    pairs=(("a", "b"),),
    sentences=((0, 43),),
    equivalents=(("b", "c"),),
    namespace="PMID",
)


def test_a_document_survives_json_lines_and_parquet(tmp_path):
    assert read(write_jsonl(tmp_path / "a.jsonl", [RICH])) == ([RICH], [])
    path = str(tmp_path / "a.parquet")
    tables.write(path, tables.from_rows([document_row(RICH)], tables.DOCUMENTS))
    assert [parsed.document for _, parsed in read_shard(path)] == [RICH]


def test_no_relations_key_differs_from_an_empty_list(tmp_path):
    content = '{"id": 1, "text": "a"}\n\n{"ID": "2", "Text": "b", "relations": [], "mine": 3}\n'
    documents, _ = read(tmp_path / "a.jsonl", content)
    assert [(each.id, each.relations) for each in documents] == [("1", None), ("2", ())]


def test_concept_ids_meet_however_they_are_spelt(tmp_path):
    mentions = [{"type": "T", "start": 0, "end": 1, "concepts": ["D003556", "-1", "mesh:D003556"]}]
    relations = [{"type": "r", "head_concept": "MESH:D003556", "tail_concept": "D003556"}]
    line = json.dumps({"id": "1", "text": "a", "mentions": mentions, "relations": relations})
    [document], rejects = read(tmp_path / "a.jsonl", line)
    assert document.mentions[0].concepts == (document.relations[0].tail,) == ("MESH:D003556",)
    assert not rejects


@pytest.mark.parametrize(
    ("fields", "kind", "reason"),
    [
        ({"text": None}, "document", "text: Field required"),
        ({"sentences": [[2, 99]]}, "document", "within the text"),
        ({"mentions": [{"type": "T", "start": 2, "end": 906}]}, "mention", "ends at 906"),
        ({"mentions": [{"type": "T", "start": 2, "end": 2}]}, "mention", "end after its start"),
        ({"mentions": [{"type": "T", "start": 1, "end": 2}]}, "mention", "only white space"),
        ({"mentions": [{"type": "T", "start": 0, "end": 1, "text": "b"}]}, "mention", "cut 'a'"),
        ({"mentions": [{"type": "T"}]}, "mention", '"start" and "end"'),
        ({"pairs": [["x", "y"]]}, "pair", "does not name two"),
        ({"relations": [{"type": "r", "head": "x"}]}, "relation", '"head" and "tail"'),
        ({"relations": [{"type": "r", "head": "x", "tail": "y"}]}, "relation", "points at nothing"),
    ],
)
def test_faults_are_rejected_with_place_and_reason(tmp_path, fields, kind, reason):
    content = '{"id": "0", "text": ""}\n' + json.dumps({"id": "1", "text": "a b"} | fields)
    documents, [reject] = read(tmp_path / "a.jsonl", content)
    assert (reject.kind, reject.place.line) == (kind, 2)
    assert reason in reject.reason
    assert len(documents) == (1 if kind == "document" else 2)


def test_a_document_with_too_many_pairs_leaves_its_neighbours_alone(tmp_path):
    crowded = doc("<Chemical>aspirin</Chemical>, " * 500, id="2")
    documents, [reject] = read(write_jsonl(tmp_path / "a.jsonl", [causing(1), crowded, causing(3)]))
    assert [each.id for each in documents] == ["1", "3"]
    assert "124,750 mention pairs" in reject.reason


_values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.just(2**40) | st.text("ab ", max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["id", "type", "start", "end", "spans", "head", "tail"]), inner
        )
    ),
    max_leaves=12,
)
_keys = st.sampled_from(["mentions", "relations", "pairs", "sentences", "breaks", "equivalents"])


@given(st.dictionaries(_keys, _values))
def test_any_record_gives_a_storable_document_or_a_reason(tmp_path_factory, fields):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    try:
        documents, _ = read(path, json.dumps({"id": "1", "text": "ab ab ab"} | fields))
    except RelexError as error:
        assert "line 1" in str(error)
    else:
        assert (
            len(tables.from_rows([document_row(each) for each in documents], tables.DOCUMENTS)) == 1
        )
