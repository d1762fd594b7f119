"""From unannotated collections to a release."""

import json

import pyarrow.parquet as pq
import pytest
from helpers import CORPORA, DEMO, citation, cli, counts, needs_corpora, pubmed, rows, write_jsonl

import relex
from relex.documents import Document


@pytest.fixture
def dictionaries(tmp_path):
    (tmp_path / "chemicals.tsv").write_text("D006493\theparin\n")
    (tmp_path / "diseases.tsv").write_text("D006470\tbleeding\nD005076\trash\n")
    return [
        f"--dictionary=Chemical={tmp_path}/chemicals.tsv",
        f"--dictionary=Disease={tmp_path}/diseases.tsv",
    ]


@pytest.fixture
def extract(model, dictionaries, tmp_path):
    def extract(*arguments, status=0, **files):
        for name, records in files.items():
            (tmp_path / f"{name}.xml").write_text(pubmed(*records))
        paths = [tmp_path / f"{name}.xml" for name in files]
        return cli(
            "extract",
            *paths,
            *arguments,
            *dictionaries,
            "--model",
            model,
            "--out",
            tmp_path / "store",
            "--workers",
            1,
            status=status,
        )

    return extract


def found(tmp_path):
    return sorted((row["doc_id"], row["tail_text"]) for row in rows(tmp_path / "store"))


def changes(tmp_path):
    release = json.loads((tmp_path / "store/latest.json").read_text())["release"]
    listed = pq.read_table(tmp_path / "store" / release / "changes").to_pylist()
    return sorted((row["change"], row["doc_id"], row["tail_text"]) for row in listed)


def caused(pmid, disease, version=1):
    return citation(pmid, f"Heparin caused {disease}.", version=version)


def deletion(pmid):
    return f'<DeleteCitation><PMID Version="1">{pmid}</PMID></DeleteCitation>'


def test_rows_are_linked_and_a_later_record_revises(extract, tmp_path):
    summary = counts(
        extract(
            one=[caused(7, "bleeding"), caused(8, "rash", 2)],
            two=[caused(7, "rash"), caused(8, "bleeding")],
        )
    )
    assert (found(tmp_path), summary["documents superseded"]) == ([("7", "rash"), ("8", "rash")], 2)
    assert {
        (r["doc_namespace"], r["head_concept"], r["tail_concept"]) for r in rows(tmp_path / "store")
    } == {("PMID", "MESH:D006493", "MESH:D005076")}


def test_a_deletion_retracts_and_is_listed(extract, tmp_path):
    extract(one=[caused(pmid, "rash") for pmid in range(10)])
    assert len(changes(tmp_path)) == 10
    summary = counts(extract("--append", two=[deletion(7), deletion(99)]))
    assert (
        summary["documents read"],
        summary["documents extracted"],
        summary["documents deleted"],
    ) == (10, 9, 1)
    assert changes(tmp_path) == [("removed", "7", "rash")]
    extract(
        "--append",
        three=[
            caused(7, "bleeding"),
            citation(1, "Heparin caused rash. More."),
            citation(2, "Heparin caused rash again."),
        ],
    )
    assert changes(tmp_path) == [("added", "7", "bleeding"), ("changed", "2", "rash")]


def test_a_rejected_revision_leaves_the_earlier_rows(extract, tmp_path):
    crowded = citation(7, "heparin, " * 500)
    summary = counts(extract(one=[caused(7, "rash")], two=[crowded, caused(8, "bleeding")]))
    assert (summary["documents read"], summary["documents rejected"], found(tmp_path)) == (
        3,
        1,
        [("7", "rash"), ("8", "bleeding")],
    )
    [reject] = pq.read_table(next(tmp_path.glob("store/releases/*/rejects"))).to_pylist()
    assert (reject["doc_id"], reject["line"], reject["file"][-7:]) == ("7", 2, "two.xml")


def test_a_changed_dictionary_changes_the_release(extract, tmp_path):
    extract(one=[caused(7, "hives"), caused(8, "rash")])
    assert "Nothing is new" in extract(tmp_path / "one.xml").stdout
    (tmp_path / "diseases.tsv").write_text("D014581\thives\n")
    extract(tmp_path / "one.xml")
    assert changes(tmp_path) == [("added", "7", "hives"), ("removed", "8", "rash")]


def test_predict_takes_bare_text_with_dictionaries(model, dictionaries):
    assert cli(
        "predict", "--model", model, "Heparin caused rash.", *dictionaries
    ).stdout.startswith("Heparin -[causes]-> rash")


def test_a_concept_model_trains_through_dictionaries_and_groups_mentions_without_ids(fit, tmp_path):
    lines, names = [], {"Chemical": set(), "Disease": set()}
    for document in relex.read(DEMO / "train.jsonl"):
        words = {m.id: m.cut(document.text).lower() for m in document.mentions}
        for mention in document.mentions:
            names[mention.type].add(words[mention.id])
        gold = [
            {
                "type": r.type,
                "head_concept": f"x:{words[r.head]}",
                "tail_concept": f"x:{words[r.tail]}",
            }
            for r in document.relations
        ]
        lines.append(json.dumps({"id": document.id, "text": document.text, "relations": gold}))
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    for kind, own in names.items():
        (tmp_path / kind).write_text("id\tname\n" + "".join(f"x:{name}\t{name}\n" for name in own))
    model = relex.load(
        fit(tmp_path / "a.jsonl", dictionary={kind: str(tmp_path / kind) for kind in names})
    )

    (tmp_path / "Chemical").write_text("heparin\n")
    path = write_jsonl(
        tmp_path / "b.jsonl", [Document("1", "Heparin caused rash. HEPARIN induced rash.")]
    )
    [row] = model.extract(relex.read(path, dictionary={kind: tmp_path / kind for kind in names}))
    assert (row.head_concept, row.tail_concept) == (None, "x:rash")


@needs_corpora
def test_real_pubmed_files_settle_to_their_distinct_pmids(extract):
    summary = counts(extract(CORPORA / "pubmed/medline/*.xml.gz"))
    assert summary["documents extracted"] == 2284 + 7  # The seven are books.
    assert (summary["documents read"], summary["documents rejected"]) == (2809 + 7, 0)
