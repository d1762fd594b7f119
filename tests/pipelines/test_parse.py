import pyarrow.parquet as pq
from helpers import PARSER, causing, cli, counts, doc, write_jsonl

import relex


def parse(*arguments, status=0):
    return cli("parse", *arguments, "--parser", PARSER, "--workers", 1, status=status)


def test_candidates_are_plain_parquet(tmp_path):
    documents = [
        doc("<Disease>Tremor</Disease> follows <Chemical>lithium</Chemical> and <Gene>p53</Gene>.")
    ]
    path, out = write_jsonl(tmp_path / "a.jsonl", documents), tmp_path / "out"
    assert counts(parse(path, "--out", out))["candidates"] == 3
    parse(path, "--out", out, "--pair", "Disease:Chemical")
    [row] = pq.read_table(out / "candidates").to_pylist()
    assert (row["doc_id"], row["head_type"], row["head_start"], row["tail_end"]) == (
        "1",
        "Disease",
        0,
        22,
    )
    assert row["path_words"] == ["Tremor", "follows", "lithium"]
    assert list(relex.read(out)) == documents


def test_one_file_makes_many_shards_and_an_edit_disturbs_one(tmp_path):
    documents, out = [causing(n) for n in range(1200)], tmp_path / "out [1]"
    path = write_jsonl(tmp_path / "a.jsonl", documents)
    shards = counts(parse(path, "--out", out))["shards"]
    assert shards >= 4
    assert counts(parse(path, "--out", out))["shards reused"] == shards
    write_jsonl(path, [causing("new"), *documents])
    assert counts(parse(path, "--out", out))["shards reused"] == shards - 1
    next((out / "candidates").iterdir()).unlink()
    assert counts(parse(path, "--out", out))["shards reused"] == shards - 1
    assert sum(pq.read_metadata(file).num_rows for file in (out / "candidates").iterdir()) == 1201


def test_copies_collapse_and_two_contents_stop_the_run(tmp_path):
    first = write_jsonl(tmp_path / "a.jsonl", [causing(1), causing(2), causing(1)])
    second, out = write_jsonl(tmp_path / "b.jsonl", [causing(2, disease="rash")]), tmp_path / "out"
    message = parse(first, second, "--out", out, status=1).stderr
    assert "a.jsonl, line 2" in message and "b.jsonl, line 1" in message
    assert not (out / "documents").exists()
    for choice, disease in (("first", "tremor"), ("last", "rash")):
        assert (
            counts(parse(first, second, "--out", out, "--on-duplicate", choice))[
                "documents superseded"
            ]
            == 2
        )
        assert sorted(relex.read(out), key=lambda each: each.id) == [
            causing(1),
            causing(2, disease=disease),
        ]


def test_input_without_the_mentions_says_so(tmp_path):
    bare = write_jsonl(tmp_path / "a.jsonl", [doc("Nothing is marked.")])
    assert "no mentions" in parse(bare, "--out", tmp_path / "out", status=1).stderr
    marked = write_jsonl(tmp_path / "b.jsonl", [causing(1)])
    assert (
        "Chemical, Disease"
        in parse(marked, "--out", tmp_path / "out", "--pair", "Gene:Disease", status=1).stderr
    )
