"""PubMed XML, JATS, BioC, plain text and tables."""

import gzip
import io
import json

import pandas
import pytest
from helpers import citation, pubmed, read
from hypothesis import given, settings
from hypothesis import strategies as st

from relex import tables
from relex.documents import Relation
from relex.errors import RelexError
from relex.inputs import find_groups
from relex.parsing.sentences import split_sentences
from relex.shards.rows import document_row

MATH = """<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML"><mml:semantics>
  <mml:msub> <mml:mi>CCl</mml:mi> <mml:mn>4</mml:mn> </mml:msub><mml:annotation>CCl_4</mml:annotation>
</mml:semantics></mml:math>"""


def sentences(document):
    return [document.text[start:end] for start, end in split_sentences(document)]


@pytest.mark.parametrize("formula", ["CCl<sub>4</sub>", MATH])
def test_inline_markup_leaves_the_words_whole(tmp_path, formula):
    marked = f"<i>cis</i>-Platin and {formula} caused\n   necrosis."
    [document], _ = read(tmp_path / "a.xml", pubmed(citation(7, marked, title=marked)))
    assert sentences(document) == ["cis-Platin and CCl4 caused necrosis."] * 2
    assert (document.id, document.namespace) == ("7", "PMID")


def test_sections_stand_in_order_with_a_break_between(tmp_path):
    [document], _ = read(
        tmp_path / "a.xml",
        pubmed(citation(7, "We gave heparin", "", "bleeding followed.", title="A case")),
    )
    assert sentences(document) == ["A case", "We gave heparin", "bleeding followed."]


def test_no_dtd_is_fetched_and_no_entity_of_the_files_own_expanded(tmp_path):
    (tmp_path / "private").write_text("private words")
    (tmp_path / "a.dtd").write_text("not a DTD, and an error if it were read")
    doctype = f'<!DOCTYPE PubmedArticleSet SYSTEM "{tmp_path}/a.dtd" [<!ENTITY e SYSTEM "{tmp_path}/private">]>'
    [document], [reject] = read(
        tmp_path / "a.xml", doctype + pubmed(citation(1, "&e;"), citation(2, "&beta;-blockers"))
    )
    assert (document.text, reject.doc_id) == ("A case. β-blockers", "1")
    assert "&e;" in reject.reason


JATS = """<article xmlns:xlink="x"><front><article-meta><article-id pub-id-type="pmid">9</article-id>
<article-id pub-id-type="pmc">12</article-id><title-group><article-title>On <italic>zinc</italic></article-title></title-group>
<abstract><p>In short.</p></abstract></article-meta></front><body><sec><title>Results</title>
<p>Zinc<sup><xref ref-type="bibr">3</xref></sup> helped<fig><caption><p>A plot.</p></caption></fig> a lot.</p>
<table-wrap><caption><p>Doses</p></caption><table><tr><td><p>5</p></td></tr></table></table-wrap></sec></body>
<back><ref-list><title>References</title></ref-list></back></article>"""


def test_jats_gives_the_running_text_once(tmp_path):
    [document], _ = read(tmp_path / "a.xml", JATS)
    assert (document.id, document.namespace) == ("PMC12", "PMC")
    assert sentences(document) == [
        "On zinc",
        "In short.",
        "Results",
        "Zinc 3 helped a lot.",
        "A plot.",
        "Doses",
    ]


def bioc(passages, in_bytes=False):
    """A BioC document whose mentions are each passage's last word."""
    size, offset, parts = (lambda text: len(text.encode())) if in_bytes else len, 0, []
    for number, text in enumerate(passages):
        word = text.split()[-1]
        location = {"offset": offset + size(text) - size(word), "length": size(word)}
        annotation = {
            "id": number,
            "infons": {"type": "Disease", "identifier": "D001249"},
            "text": word,
            "locations": [location],
        }
        parts.append({"offset": offset, "text": text, "annotations": [annotation]})
        offset += size(text) + 1
    return {"id": "1", "passages": parts}


BIOC_XML = """<collection><source>PubTator</source><document><id>1</id><passage><offset>0</offset>
<text>β-blockers cause asthma.</text>
<annotation id="a"><infon key="type">Disease</infon><location offset="{}" length="6"/><text>asthma</text></annotation>
<annotation id="b"><infon key="type">Chemical</infon><location offset="0" length="{}"/><text>β-blockers</text></annotation>
</passage><relation><infon key="type">causes</infon><node refid="b"/><node refid="a"/></relation></document></collection>"""


@pytest.mark.parametrize("offsets", [(17, 10), (18, 11)])
def test_bioc_offsets_may_count_characters_or_bytes(tmp_path, offsets):
    [document], rejects = read(tmp_path / "a.xml", BIOC_XML.format(*offsets))
    assert ([mention.pieces for mention in document.mentions], rejects) == (
        [((17, 23),), ((0, 10),)],
        [],
    )
    assert (document.relations, document.namespace) == ((Relation("causes", "b", "a"),), "PMID")


@given(
    st.lists(
        st.from_regex(r"([aβ€😀]{1,3} ){0,3}[bé]{1,3}", fullmatch=True), min_size=1, max_size=4
    ),
    st.booleans(),
)
def test_bioc_offsets_always_cut_the_right_text(tmp_path_factory, passages, in_bytes):
    [document], rejects = read(
        tmp_path_factory.getbasetemp() / "any.json", json.dumps(bioc(passages, in_bytes))
    )
    assert [mention.cut(document.text) for mention in document.mentions] == [
        each.split()[-1] for each in passages
    ]
    assert (document.text.split(), rejects) == (" ".join(passages).split(), [])


@pytest.mark.parametrize(
    "wrapper",
    [
        '{"PubTator3": [%s, %s]}',
        '\ufeff{"source": "x", "documents": [%s, %s]}',
        '[{"documents": [%s, %s]}]',
        "[%s, %s]",
        "%s\n%s\n",
    ],
)
def test_bioc_json_in_every_wrapper(tmp_path, wrapper):
    record = json.dumps(bioc(["Bad asthma"]))
    documents, _ = read(tmp_path / "a.json", wrapper % (record, record))
    assert [each.mentions[0].concepts for each in documents] == [("MESH:D001249",)] * 2


def test_text_files_are_named_by_their_path_and_grouped(tmp_path):
    for year in ("2025", "2026"):
        (tmp_path / year).mkdir()
        for number in range(600):
            (tmp_path / year / f"{number}.txt").write_text("\ufeffSome text.")
    documents, _ = read(tmp_path)
    assert (len({each.id for each in documents}), documents[0].id, documents[0].text) == (
        1200,
        "2025/0",
        "Some text.",
    )
    assert 1 < len(find_groups(str(tmp_path))) < 12
    assert len(find_groups(*map(str, sorted(tmp_path.glob("2025/*"))))) < 12


ROWS = [("1", 'He said "no", twice;\nthen\tleft.'), ("2", "=1+1 β")]
CSV = 'id,text\n1,"He said ""no"", twice;\nthen\tleft."\n2,=1+1 β\n'


@pytest.mark.parametrize(
    "saved",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        'ID; Text;\n1;"He said ""no"", twice;\nthen\tleft.";\n;;\n\n2;=1+1 β;\n',
        "My reports, 2026\n\n" + CSV,
        "sep=,\n" + CSV + "id,text\n",
        'year\ttext\tdoc_id\n9\t"He said ""no"", twice;\nthen\tleft."\t1\n9\t=1+1 β\t2',
    ],
)
def test_a_table_as_people_save_it_reads_the_same(tmp_path, saved):
    documents, rejects = read(tmp_path / "a.csv", saved)
    assert [(each.id, each.text) for each in documents] == ROWS
    assert {reject.kind for reject in rejects} <= {"line"}


def test_quotation_marks_between_tabs_may_be_text(tmp_path):
    documents, _ = read(tmp_path / "a.tsv", 'id\ttext\n1\t"Lithium" helps\n2\t"Open\n3\tshut"\n')
    assert [each.text for each in documents] == ['"Lithium" helps', '"Open', 'shut"']
    documents, _ = read(tmp_path / "a.tsv", 'id\ttext\n2\t"Open\n3\tshut"\n')
    assert len(documents) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("key,body\n1,a\n", "has key, body. Name the right ones with --id-column"),
        ('id,text\n1,"open\n2,b\n', "line 2: a quotation mark is not closed"),
        ("id,text\n1,a, b\n", "3 cells and the header 2"),
        ("id,text,Text\n1,a,b\n", "two columns called text"),
    ],
)
def test_an_ambiguous_table_names_the_cause(tmp_path, content, message):
    with pytest.raises(RelexError, match=message):
        read(tmp_path / "a.csv", content)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_columns_can_be_chosen(tmp_path, suffix):
    frame, path = (
        pandas.DataFrame(
            {
                "PMID": [7.0, 8.0],
                "Title": ["A case", "Alone"],
                "Abstract": ["it rose.", None],
                "n": [1, 2],
            }
        ),
        tmp_path / f"a.{suffix}",
    )
    {
        "csv": frame.to_csv,
        "parquet": frame.to_parquet,
        "jsonl": lambda to: frame.to_json(to, orient="records", lines=True),
    }[suffix](path)
    assert [(each.id, each.namespace, sentences(each)) for each in read(path)[0]] == [
        ("7", "PMID", ["A case", "it rose."]),
        ("8", "PMID", ["Alone"]),
    ]
    assert [(each.id, each.text) for each in read(path, id_column="n", text_column="title")[0]] == [
        ("1", "A case"),
        ("2", "Alone"),
    ]


def _parquet():
    packed = io.BytesIO()
    pandas.DataFrame(ROWS, columns=["id", "text"]).to_parquet(packed)
    return packed.getvalue()


SAMPLES = {
    "pubmed.xml": pubmed(
        citation(1, f"a {MATH}"), "<DeleteCitation><PMID>2</PMID></DeleteCitation>"
    ).encode(),
    "pubmed.xml.gz": gzip.compress(pubmed(citation(1, "a")).encode(), mtime=0),
    "a.nxml": JATS.encode(),
    "bioc.xml": BIOC_XML.format(17, 10).encode(),
    "bioc.json": json.dumps({"documents": [bioc(["β a", "b c"])]}).encode(),
    "a.csv": CSV.encode(),
    "a.parquet": _parquet(),
    "a.pubtator": b"1|t|a b\n1|a|c\n1\t0\t1\ta\tGene\t12\n1\t2\t3\tb\tDisease\tD1|D2\n1\tCID\t12\tD1\n",
    "semeval.txt": b'1\t"<e1>a</e1> <e2>b</e2>"\nCause(e1,e2)\nComment:\n',
    "ddi.xml": b'<document id="d"><sentence text="a b"><entity id="1" charOffset="0-0" type="drug"/><pair e1="1" e2="1" ddi="true" type="int"/></sentence></document>',
    "brat.ann": b"T1\tA 0 1;2 3\ta b\nT2\tA 4 5\tc\nR1\tr Arg1:T1 Arg2:T2\n*\tEquiv T1 T2\nN1\tReference T1 x:1\ta\n",
}


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=150)
@given(data=st.data())
def test_a_damaged_file_gives_a_message_or_a_reject(tmp_path_factory, name, data):
    folder, content = tmp_path_factory.getbasetemp(), SAMPLES[name]
    (folder / "brat.txt").write_text("a b c")
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.sampled_from([0, 1, 2, 9, len(content)]))
    junk = data.draw(
        st.binary(max_size=2)
        | st.sampled_from([b"\t", b"\n", b'"', b"-", b"99999999999", b"<", b"null"])
    )
    try:
        documents, _ = read(folder / name, content[:start] + junk + content[end:])
    except RelexError as error:
        assert name.partition(".")[0] in str(error)
    else:
        tables.from_rows([document_row(each) for each in documents], tables.DOCUMENTS)
        assert all(
            0 <= m.start < m.end <= len(each.text) for each in documents for m in each.mentions
        )
