import gzip
import json
import shutil

import pyarrow.parquet as pq
import pytest
from helpers import DEMO, PARSER, assert_same_rows, causing, cli, counts, doc, rows, write_jsonl

import relex
from relex.errors import RelexError
from relex.store import Store


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def extract(model, store):
    def extract(*arguments, status=0, out=store):
        return cli(
            "extract", *arguments, "--model", model, "--out", out, "--workers", 1, status=status
        )

    return extract


def release(store):
    return store / json.loads((store / "latest.json").read_text())["release"]


def found(store):
    return sorted((row["doc_id"], row["tail_text"]) for row in rows(store))


def test_a_release_holds_what_python_finds(extract, model, store):
    result = extract(DEMO / "test.jsonl")
    assert str(release(store)) in result.stdout
    expected = sorted(
        map(vars, relex.load(model).extract(relex.read(DEMO / "test.jsonl"))),
        key=lambda row: row["id"],
    )
    assert_same_rows(rows(store), expected)
    assert (
        pq.read_table(release(store) / "relations").num_rows
        == counts(result)["relations"]
        == len(expected)
    )


def test_nothing_new_publishes_nothing_even_without_the_cache(extract, store):
    extract(DEMO / "test.jsonl")
    before = release(store)
    shutil.rmtree(store / "cache")
    assert "Nothing is new" in extract(DEMO / "test.jsonl").stdout
    extract(DEMO / "test.jsonl", "--vote", "weighted")
    assert release(store).name.startswith("000002") and (before / "manifest.json").exists()


@pytest.mark.parametrize("pair", ["Chemical:Disease", "Disease:Disease"])
def test_parsed_input_gives_the_same_whether_or_not_it_covers_the_pairs(
    extract, store, tmp_path, pair
):
    cli(
        "parse",
        DEMO / "test.jsonl",
        "--out",
        tmp_path / "parsed",
        "--pair",
        pair,
        "--parser",
        PARSER,
    )
    extract(tmp_path / "parsed")
    extract(DEMO / "test.jsonl", out=tmp_path / "direct")
    assert_same_rows(rows(store), rows(tmp_path / "direct"))
    assert (store / "cache/documents").exists() == (pair == "Disease:Disease")


def test_counts_add_up_and_rejects_are_published(extract, store, tmp_path):
    path = write_jsonl(
        tmp_path / "a.jsonl", [causing(1), causing(1), doc("<A>x</A>", "r m1 nowhere", id="2")]
    )
    with path.open("a") as file:
        file.write(
            '{"id": 3, "text": "a\\u0000", "mentions": [{"type": "A", "start": 900, "end": 906}]}\n{broken\n'
        )
    extract(path)
    total = json.loads((release(store) / "manifest.json").read_text())["counts"]
    fates = [
        total[f"documents_{fate}"]
        for fate in ("read", "extracted", "superseded", "deleted", "rejected")
    ]
    assert fates == [5, 3, 1, 0, 1]
    rejects = pq.read_table(release(store) / "rejects").to_pylist()
    assert [(each["kind"], each["line"]) for each in rejects] == [("mention", 4), ("document", 5)]


def test_a_truncated_file_publishes_nothing(extract, store, tmp_path):
    packed = gzip.compress((DEMO / "train.jsonl").read_bytes())
    (tmp_path / "cut.jsonl.gz").write_bytes(packed[: len(packed) // 2])
    assert (
        "cut.jsonl.gz is truncated"
        in extract(DEMO / "test.jsonl", tmp_path / "cut.jsonl.gz", status=1).stderr
    )
    assert not (store / "latest.json").exists()


@pytest.mark.parametrize(
    ("tagged", "message"),
    [
        ("Bare text.", "no mentions"),
        ("<Chemical>a</Chemical> <Disease>b</Disease> <disease>c</disease>", "letter case"),
        ("<Gene>a</Gene> <Disease>b</Disease>", "Disease, Gene"),
    ],
)
def test_input_without_the_models_types_is_no_empty_success(
    extract, store, tmp_path, tagged, message
):
    assert message in extract(write_jsonl(tmp_path / "a.jsonl", [doc(tagged)]), status=1).stderr
    assert not (store / "latest.json").exists()


def test_append_revises_and_replace_forgets(extract, store, tmp_path):
    first = write_jsonl(tmp_path / "a.jsonl", [causing(1), causing(2)])
    nightly = write_jsonl(tmp_path / "b.jsonl", [causing(2, disease="rash"), causing(3)])
    extract(first)
    first.unlink()
    assert "--append" in extract(nightly, status=1).stderr
    extract(nightly, "--append")
    assert found(store) == [("1", "tremor"), ("2", "rash"), ("3", "tremor")]
    assert "Nothing is new" in extract(nightly, "--append").stdout
    extract(write_jsonl(nightly, [causing(4)]), "--append")
    assert len(found(store)) == 4

    assert (
        "--replace"
        in extract(write_jsonl(first, [causing(1), causing(2)]), nightly, status=1).stderr
    )
    assert "--allow-shrink" in extract(nightly, "--replace", status=1).stderr
    extract(nightly, "--replace", "--allow-shrink")
    assert found(store) == [("4", "tremor")]


def test_a_store_within_the_input_folder_is_not_read_as_input(extract, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [causing(1)])
    extract(tmp_path)
    assert "Nothing is new" in extract(tmp_path).stdout


def test_of_two_runs_at_once_one_publishes(extract, store):
    extract(DEMO / "test.jsonl")
    late = Store(str(store))
    extract(DEMO / "test.jsonl", "--vote", "weighted")
    with pytest.raises(RelexError, match="Another run published"):
        late.publish(late.next_pointer(), late.latest)
    assert len(list((store / "releases").iterdir())) == 2


def test_a_release_with_no_relations_reads_as_an_empty_table(extract, store, tmp_path):
    extract(
        write_jsonl(
            tmp_path / "a.jsonl",
            [doc("<Chemical>One</Chemical> is here. <Disease>Two</Disease> is not.")],
        )
    )
    assert relex.read_relations(store).num_rows == 0


def test_a_preview_publishes_nothing(extract, store, tmp_path):
    result = extract(
        write_jsonl(tmp_path / "a.jsonl", [causing(1), causing(2, disease="rash")]), "--limit", 1
    )
    assert "Lithium -[causes]-> tremor" in result.stdout and "rash" not in result.stdout
    assert not store.exists()


def test_evidence_reads_back_unchanged(extract, store, tmp_path):
    odd = '=SUM("a")\t\x1b[31m[bold]<script\n'
    document = doc(
        f"{odd}<Chemical>Lithium</Chemical> caused <Disease>tremor</Disease>\\", id="it's"
    )
    path = write_jsonl(tmp_path / "a.jsonl", [document])
    extract(path)
    assert [row["evidence"] for row in rows(store)] == [document.text]
    preview = extract(path, "--limit", 1).stdout
    assert "[bold]<script" in preview and "\x1b" not in preview
