import pytest
from helpers import doc
from hypothesis import given
from hypothesis import strategies as st

from relex.documents import Document
from relex.entities import MentionSources
from relex.entities.spellings import fold
from relex.entities.vocabulary import Entry, read_entries
from relex.errors import RelexError

NAMES = """\
x:1\trenal failure
x:2\tacute renal failure
x:3\tALL
x:4\tlead
x:5\tAnemia, Hemolytic
x:6\tbeta-carotene
x:7\tarf
x:8\tMénière's disease
x:9\tdyskinesia
x:10\tDyskinesia, Drug-Induced
x:11\tKidney Diseases
"""


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    path = tmp_path_factory.mktemp("names") / "a.tsv"
    path.write_text(NAMES)
    return (("D", str(path)),)


def found(sources, document):
    [tagged] = sources.tag([document])
    return [(mention.cut(document.text), *mention.concepts) for mention in tagged.mentions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Acute renal failure, not adrenal failure.", [("Acute renal failure", "x:2")]),
        ("İİ (renal failure-free)", [("renal failure", "x:1")]),
        ("x  renal \r\nfailure; renal\n\nfailure", [("renal \r\nfailure", "x:1")]),
        ("It was renal. Failure came.", []),
        ("All had ALL, and all may lead.", [("ALL", "x:3")]),
        ("haemolytic anaemias", [("haemolytic anaemias", "x:5")]),
        ("β-carotene in Meniere’s disease", [("β-carotene", "x:6"), ("Meniere’s disease", "x:8")]),
        ("nephrotoxic, with renal damage", [("nephrotoxic", "x:11"), ("renal damage", "x:11")]),
        ("dyskinesia", [("dyskinesia", "x:9")]),
        ("dopa-induced dyskinesias", [("dyskinesias", "x:10")]),
        (
            "ARFs. Acute renal failure (ARF), BARF.",
            [("ARFs", "x:2"), ("Acute renal failure", "x:2"), ("ARF", "x:2")],
        ),
        ("A ribosylation factor (ARF) is no ARF.", []),
    ],
)
def test_matching(names, text, expected):
    assert found(MentionSources(names), Document("1", text)) == expected


def test_no_name_runs_from_one_passage_into_the_next(names):
    assert found(MentionSources(names), Document("1", "Not renal Failure came", breaks=(10,))) == []


def test_everyday_words_can_be_kept(names):
    assert found(MentionSources(names, all_names=True), Document("1", "lead")) == [("lead", "x:4")]


def test_the_inputs_mentions_come_first_and_are_renamed_and_linked(names):
    document = doc(
        "<Ill>Acute</Ill> renal failure, <Ill>dyskinesia</Ill>, ALL and <Gene>arf</Gene>"
    )
    [tagged] = MentionSources(names, type_map=(("Ill", "Disease"), ("D", "Disease"))).tag(
        [document]
    )
    assert [(m.cut(document.text), m.type, *m.concepts) for m in tagged.mentions] == [
        ("Acute", "Disease"),
        ("dyskinesia", "Disease", "x:9"),
        ("arf", "Gene"),
        ("ALL", "Disease", "x:3"),
        ("arf", "Disease", "x:7"),
    ]
    assert found(MentionSources(names, drop_own=True), document)[0] == (
        "Acute renal failure",
        "x:2",
    )


@given(st.lists(st.sampled_from(["renal failure", "(RF)", "RF"]) | st.text(max_size=4), max_size=8))
def test_offsets_always_cut_a_name(names, parts):
    text = " ".join(parts)
    cuts = [fold(words) for words, *_ in found(MentionSources(names), Document("1", text))]
    assert set(cuts) <= {"renal failure", "rf"} and cuts.count("renal failure") == parts.count(
        "renal failure"
    )


@pytest.mark.parametrize(
    "content",
    [
        "D005492\tfolic acid\tfolate|B9\n",
        "folic acid\tD005492\tfolate\tB9\n\n",
        "\ufeffMy names\r\n\r\nName;Notes;ID;Synonyms\r\nfolic acid;x;D005492;folate | B9\r\n;;;\r\n",
        'id,label,aliases\nmesh:D005492,"folic acid",folate|B9',
        "# CTD, all\n# ChemicalName\tChemicalID\tParentIDs\tSynonyms\n#\nfolic acid\tMESH:D005492\tMESH:D1\tfolate|B9\n",
    ],
)
def test_every_layout_gives_the_same_entries(tmp_path, content):
    (tmp_path / "a").write_text(content)
    expected = [
        Entry("MESH:D005492", name, name != "folic acid") for name in ("folic acid", "folate", "B9")
    ]
    assert read_entries(str(tmp_path / "a")) == expected


def test_a_bare_list_has_no_concepts(tmp_path):
    (tmp_path / "a").write_text("aspirin\nagents, blocking\nzinc\n")
    assert read_entries(str(tmp_path / "a")) == [
        Entry(None, name, False) for name in ("aspirin", "agents, blocking", "zinc")
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "holds no names"), ("aspirin\tpill\n", "which column"), ("id,name\n1,a, b\n", "line 2")],
)
def test_an_ambiguous_dictionary_names_the_cause(tmp_path, content, message):
    (tmp_path / "a").write_text(content)
    with pytest.raises(RelexError, match=message):
        read_entries(str(tmp_path / "a"))
