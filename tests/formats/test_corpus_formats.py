"""SemEval-2010, DDI, brat, BioNLP and SemEval-2018, on small files."""

import pytest
from helpers import read

from relex.documents import Relation


def names(document):
    return [mention.cut(document.text) for mention in document.mentions]


def test_semeval2010_keeps_quotes_and_direction(tmp_path):
    content = (
        '1\t"A "big" <e1>fire</e1> from <e2>spark</e2>s & <b>."\r\nCause-Effect(e2,e1)\r\nComment:\r\n\r\n'
        '2\t"<e1>a</e1> <e2>b</e2>"\r\nOther\r\nComment: x\r\n\r\n3\t"<e1>a</e1> <e2>b</e2>"\r\n'
        '4\t"<e1>a</e1> b"\r\nOther\r\n'
    )
    documents, [reject] = read(tmp_path / "TRAIN.TXT", content)
    assert documents[0].text == 'A "big" fire from sparks & <b>.'
    assert (names(documents[0]), documents[0].pairs) == (["fire", "spark"], (("e1", "e2"),))
    assert [each.relations for each in documents] == [
        (Relation("Cause-Effect", "e2", "e1"),),
        (),
        None,
    ]
    assert (reject.kind, reject.doc_id) == ("document", "4")


DDI = """<document id="d"><sentence id="s0" text=""/>
<sentence id="s1" text="Alpha and beta blockers&#xa;hit X.">
<entity id="e0" charOffset="0-4;15-22" type="group"/><entity id="e1" charOffset="10-22" type="group"/>
<entity id="e2" charOffset="28-28" type="drug"/>
<pair id="p0" e1="e0" e2="e1" ddi="false"/><pair id="p1" e1="e0" e2="e2" ddi="true" type="effect"/>
<pair id="p2" e1="e1" e2="e2" ddi="true"/></sentence></document>"""


def test_ddi_has_inclusive_ends_and_counts_an_untyped_pair(tmp_path):
    [document], [reject] = read(tmp_path / "a b.xml", DDI)
    assert names(document) == ["Alpha blockers", "beta blockers", "X"]
    assert document.pairs == (("e0", "e1"), ("e0", "e2"))
    assert document.relations == (Relation("effect", "e0", "e2", symmetric=True),)
    assert (reject.kind, reject.place.line) == ("label", 6)


def test_xml_does_not_read_outside_entities(tmp_path):
    (tmp_path / "private").write_text("private words")
    content = (
        f'<!DOCTYPE doc [<!ENTITY e SYSTEM "{tmp_path}/private">]>'
        '<doc><text id="1"><title>&e;</title></text></doc>'
    )
    assert read(tmp_path / "a.xml", content)[0][0].text == "&e;\n"


TEXT = "Cases\nGentamicin (GM) caused renal and hepatic injury.\n"
ANN = """T1\tChemical 6 16\tGentamicin
T2\tDisease 29 34;47 53\trenal injury
T3\tChemical 18 20\tGM
R1\tcauses Arg2:T2 Arg1:T1\t
*\tSynonym-of T1 T3
N1\tReference T1 MeSH:D005839\tgentamicin
A1\tNegated T2
#1\tAnnotatorNotes T1\ta note
"""


@pytest.mark.parametrize("argument", ["a.txt", "a.ann", "*.txt", "*", "."])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_brat_finds_its_other_half(tmp_path, argument, newline):
    (tmp_path / "a.txt").write_text(TEXT, newline=newline)
    (tmp_path / "a.ann").write_text(ANN, newline=newline)
    [document], rejects = read(tmp_path / argument)
    assert (names(document), rejects) == (["Gentamicin", "renal injury", "GM"], [])
    assert document.relations == (
        Relation("causes", "T1", "T2"),
        Relation("Synonym-of", "T1", "T3", symmetric=True),
    )
    assert (document.mentions[0].concepts, document.equivalents) == (
        ("MESH:D005839",),
        (("T1", "T3"),),
    )


def test_bionlp_is_labelled_only_with_its_a2(tmp_path):
    (tmp_path / "a.a1").write_text("T9\tTitle 0 5\tCases\n" + ANN.partition("R1")[0])
    [document], _ = read(tmp_path / "a.txt", TEXT)
    assert (len(document.mentions), document.breaks, document.relations) == (3, (0, 5), None)
    (tmp_path / "a.a2").write_text(
        "R1\tLives_In Bacteria:T3 Location:T2\n*\tEquiv T1 T3\n*\tEquiv T3 T2\n"
    )
    [document], _ = read(tmp_path / "a.txt")
    assert document.relations == (Relation("Lives_In", "T3", "T2"),)
    assert document.equivalents == (("T1", "T3", "T2"),)


def test_one_faulty_file_among_one_document_files_is_a_reject(tmp_path):
    for name, content in {"a.txt": TEXT, "a.ann": ANN, "orphan.ann": ANN}.items():
        (tmp_path / name).write_text(content)
    documents, [reject] = read(tmp_path)
    assert (len(documents), reject.kind, reject.doc_id) == (1, "document", "orphan")


def test_semeval2018_lists_pairs_head_first(tmp_path):
    (tmp_path / "1.1.relations.txt").write_text("USAGE(H.1,H.3,REVERSE)\nCOMPARE(H.2,H.3)\n")
    content = (
        '<doc><text id="H"><title><entity id="H.1">Parsers</entity></title><abstract>Use '
        '<entity id="H.2">signal <entity id="H.3">processing</entity></entity>.</abstract></text></doc>'
    )
    [document], _ = read(tmp_path / "1.1.text.xml", content)
    assert sorted(names(document)) == ["Parsers", "processing", "signal processing"]
    assert (document.pairs, document.directed_pairs) == ((("H.3", "H.1"), ("H.2", "H.3")), True)
    assert document.relations == (
        Relation("USAGE", "H.3", "H.1"),
        Relation("COMPARE", "H.2", "H.3", symmetric=True),
    )
    [unlisted], _ = read(tmp_path / "1.1.text.xml", format="semeval2018-extraction")
    assert (unlisted.pairs, unlisted.relations) == (None, document.relations)
