import pytest
from helpers import read

from relex.documents import Relation

CLEAN = """\
1|t|A case.
1|a|Lithium caused tremor.
1\t8\t15\tLithium\tChemical\tD008094
1\t23\t29\ttremor\tDisease\tMESH:D014202
1\tCID\tD008094\tD014202

2|t|Nothing here
2|a|
"""


def test_offsets_run_through_title_and_abstract(tmp_path):
    [first, second], rejects = read(tmp_path / "a.txt", CLEAN)
    assert [m.cut(first.text) for m in first.mentions] == ["Lithium", "tremor"]
    assert first.relations == (Relation("CID", "MESH:D008094", "MESH:D014202", True),)
    assert (first.namespace, second.text, rejects) == ("PMID", "Nothing here", [])


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("D014202\n", "D014202\t\n"),
        CLEAN.replace("A case.", "A case. "),
        CLEAN.replace("|t|", "|T|").replace("MESH:", "mesh:"),
        "My abstracts\n\n" + CLEAN.rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, saved):
    assert read(tmp_path / "b.txt", saved)[0] == read(tmp_path / "a.txt", CLEAN)[0]


def test_bars_belong_to_titles_and_variant_ids(tmp_path):
    content = (
        "1|t|A | B\n1\t0\t1\tA\tVariant\tc|SUB|A|1|G\n"
        "1\tCID\tD1\tD2\n1\tAssociation\tc|SUB|A|1|G\tD2\tNovel\n"
    )
    [document], _ = read(tmp_path / "a.txt", content)
    assert (document.text, document.mentions[0].concepts) == ("A | B", ("c|SUB|A|1|G",))
    assert document.relations == (
        Relation("CID", "D1", "D2", True),
        Relation("Association", "c|SUB|A|1|G", "D2", True, symmetric=True),
    )
    [document], _ = read(tmp_path / "a.txt", format="pubtator-novelty")
    assert document.relations[1].type == "Association/Novel"


@pytest.mark.parametrize(
    ("kind", "ids", "concepts"),
    [
        ("Disease", "D1|D2", ("D1", "D2")),
        ("Disease", "-1", ()),
        ("Disease", "D006470|-1", ("MESH:D006470",)),
        ("Gene", "12;34(Tax:9606)", ("NCBIGene:12", "NCBIGene:34")),
        ("OrganismTaxon", "9606", ("NCBITaxon:9606",)),
        ("CellLine", " CVCL_0224", ("Cellosaurus:CVCL_0224",)),
    ],
)
def test_ids_become_curies(tmp_path, kind, ids, concepts):
    [document], _ = read(tmp_path / "a.txt", f"1|t|x\n1\t0\t1\tx\t{kind}\t{ids}\n")
    assert document.mentions[0].concepts == concepts


def test_a_faulty_mention_is_rejected_and_its_document_kept(tmp_path):
    content = "1|t|a\0b\n1\t900\t906\tasthma\tDisease\n1\t0\t1\tb\tDisease\n1\t2\t3\tb\tDisease\n"
    [document], rejects = read(tmp_path / "a.txt", content)
    assert len(document.mentions) == 1
    assert [(each.kind, each.place.line) for each in rejects] == [("mention", 2), ("mention", 3)]
    assert "ends at 906, but the text has 3 characters" in rejects[0].reason
