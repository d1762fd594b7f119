"""The public corpora, against the counts that their distributions state."""

from collections import Counter

import pytest
from helpers import CORPORA, needs_corpora, read

from relex.documents import Document
from relex.inputs import Reader, find_groups

pytestmark = needs_corpora

# Documents, mentions, listed pairs, relations, rejects.
EXPECTED = {
    "semeval2010/TRAIN_FILE.TXT.gz": (8000, 16000, 8000, 8000 - 1410, {}),
    "semeval2010/TEST_FILE_FULL.TXT.gz": (2717, 5434, 2717, 2717 - 454, {}),
    "semeval2010/TEST_FILE.txt.gz": (2717, 5434, 2717, 0, {}),
    "cdr/CDR_TrainingSet.PubTator.txt.gz": (500, 5203 + 4182, 0, 1038, {}),
    "cdr/CDR_DevelopmentSet.PubTator.txt.gz": (500, 5347 + 4244, 0, 1012, {}),
    "cdr/CDR_TestSet.PubTator.txt.gz": (500, 5385 + 4424, 0, 1066, {}),
    "ddi2013/train.tar.gz": (714, 12929 + 1836, 26005 + 1787 - 1, 3789 + 232 - 1, {"label": 1}),
    "ddi2013/test.tar.gz": (191, 2512 + 528, 5265 + 451, 884 + 95, {}),
    "bb3/BioNLP-ST-2016_BB-event_train.tar.gz": (61, 358 + 687 + 35, 0, 327, {"file": 2}),
    "bb3/BioNLP-ST-2016_BB-event_dev.tar.gz": (34, 238 + 454 + 38, 0, 223, {"file": 2}),
    "bb3/BioNLP-ST-2016_BB-event_test.tar.gz": (51, 336 + 720 + 37, 0, 0, {"file": 2}),
    "semeval2018/1.1.text.xml.gz": (350, 5259, 1228, 1228, {}),
    "semeval2018/1.2.text.xml.gz": (350, 12125, 1248, 1248, {}),
    "semeval2018/1.1.test.text.xml.gz": (150, 2246, 355, 355, {}),
    "semeval2018/1.2.test.text.xml.gz": (150, 4705, 355, 355, {}),
    "semeval2018/2.test.text.xml.gz": (152, 2699, 0, 367, {}),
    "biored/Dev.BioC.XML.gz": (100, 3533, 0, 1162, {}),
    "biored/Dev.BioC.JSON.gz": (100, 3533, 0, 1162, {}),
    "pubmed/pubtator/pubtator_central_fulltext.bioc.xml.gz": (100, 2493, 0, 0, {}),
    "pubmed/pubtator/pubtator3_2025.bioc.json.gz": (200, 4116 - 6, 0, 0, {"mention": 6}),
    "pubmed/pubtator/pubtator3_22429397_full.bioc.json.gz": (1, 666, 0, 0, {}),
    "pubmed/jats": (7, 0, 0, 0, {}),
    "biored/Train.PubTator.gz": (400, 13351, 0, 4178, {"label": 4}),
    "biored/Dev.PubTator.gz": (100, 3533, 0, 1162, {}),
    "biored/Test.PubTator.gz": (100, 3535, 0, 1163, {"label": 1}),
    "pubmed/pubtator/bioconcepts2pubtator_offsets.sample.gz": (651, 7539 - 2, 0, 0, {"mention": 2}),
    "pubmed/pubtator/pubtator_central_2020.pubtator.gz": (
        132,
        9504 - 7748,
        0,
        0,
        {"mention": 7620 + 128},
    ),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_counts(name):
    documents, rejects = read(CORPORA / name)
    sums = [
        sum(len(getattr(each, part) or ()) for each in documents)
        for part in ("mentions", "pairs", "relations")
    ]
    assert (len(documents), *sums, Counter(each.kind for each in rejects)) == EXPECTED[name]


@pytest.mark.parametrize(
    ("name", "expected", "synonym_lines"),
    [
        ("train", (350, 6732, 420), 253),
        ("dev", (50, 1162, 123), 45),
        ("test", (100, 2052, 95), 112),
    ],
)
def test_scienceie_counts(name, expected, synonym_lines):
    documents, rejects = read(CORPORA / f"scienceie/{name}.tar.gz")
    types = Counter(relation.type for each in documents for relation in each.relations)
    assert (
        len(documents),
        sum(len(each.mentions) for each in documents),
        types["Hyponym-of"],
    ) == expected
    # A line with more than two members gives several pairs.
    assert synonym_lines <= types["Synonym-of"] <= 1.1 * synonym_lines
    assert not rejects


def test_ddi_types():
    documents, _ = read(CORPORA / "ddi2013/test.tar.gz")
    types = Counter(relation.type for each in documents for relation in each.relations)
    assert types == {"mechanism": 302, "effect": 360, "advise": 221, "int": 96}


@pytest.mark.parametrize(
    ("name", "citations", "with_abstract", "deletions"),
    [
        ("pubmed20n1015", 756, 697, 0),
        ("pubmed20n1016", 735, 663, 218),
        ("pubmed26n1334", 30, 27, 0),
        ("pubmed26n1335", 30, 29, 6),
        ("pubmedsample18n0001", 177, 109, 0),
        ("medsamp2014", 161, 99, 7),
        ("search_export_3", 292, 269, 0),
        ("search_export_4", 121, 102, 0),
        ("search_export_5", 93, 92, 0),
        ("search_export_6", 100, 85, 0),
    ],
)
def test_pubmed_counts(name, citations, with_abstract, deletions):
    [group] = find_groups(str(CORPORA / f"pubmed/medline/{name}.xml.gz"))
    records = list(Reader().read(group))
    documents = [record for record in records if isinstance(record, Document)]
    assert (len(documents), len(records) - len(documents)) == (citations, deletions)
    # A few citations have only an `OtherAbstract`, and a few an empty `Abstract`.
    assert sum(bool(each.breaks) for each in documents) == pytest.approx(with_abstract, abs=3)


def test_pubmed_books_are_read():
    documents, rejects = read(CORPORA / "pubmed/medline/search_export_[12].xml.gz")
    assert (len(documents), rejects) == (208 + 106 + 7, [])
    assert all(each.text for each in documents)


@pytest.mark.parametrize("corpus", ["cdr/CDR_TestSet.{}.gz", "biored/Dev.{}.gz"])
def test_bioc_says_what_pubtator_says(corpus):
    names = ("PubTator.txt", "BioC.xml") if "cdr" in corpus else ("PubTator", "BioC.JSON")
    for one, other in zip(*(read(CORPORA / corpus.format(name))[0] for name in names), strict=True):
        assert (one.id, one.namespace, len(one.text), set(one.relations)) == (
            other.id,
            other.namespace,
            len(other.text),
            set(other.relations),
        )
        assert {m.pieces for m in one.mentions} <= {m.pieces for m in other.mentions}
        assert {c for m in one.mentions for c in m.concepts} <= {
            c for m in other.mentions for c in m.concepts
        }
