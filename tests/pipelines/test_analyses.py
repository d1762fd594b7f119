"""evaluate, stats, ablate and job files."""

import json
import shutil
from dataclasses import replace

import pytest
from helpers import (
    CORPORA,
    DEMO,
    PARSER,
    ROOT,
    SMALL,
    SMALL_OPTIONS,
    causing,
    cli,
    counts,
    doc,
    needs_corpora,
    rows,
    start,
    write_jsonl,
)

from relex_pipelines.jobs import read_job

CAUSED = "<Chemical>Lithium</Chemical> caused <Disease>tremor</Disease>."


def test_evaluate_lists_mistakes_by_cause(model, tmp_path):
    documents = [
        doc(CAUSED, "causes m1 m2", id="right"),
        doc(
            "<Chemical>Lithium</Chemical> was given. <Disease>Tremor</Disease> came.",
            "causes m1 m2",
            id="no candidate",
        ),
        doc(CAUSED, "causes m2 m1", id="wrong direction"),
        doc(CAUSED, "treats m1 m2", id="wrong type"),
        doc(
            "<Chemical>Zinc</Chemical> was measured in men with <Disease>gout</Disease>.",
            "causes m1 m2",
            id="missed",
        ),
        doc(CAUSED, id="spurious"),
    ]
    gold = write_jsonl(tmp_path / "gold.jsonl", documents)
    cli("extract", gold, "--model", model, "--out", tmp_path / "store")
    command = ["evaluate", gold, "--relations", tmp_path / "store", "--errors"]
    result = json.loads(cli(*command, "--json").stdout)
    assert [(each["cause"], each["doc_id"]) for each in result["mistakes"]] == [
        (each.id, each.id) for each in documents[1:]
    ]
    assert (result["mistakes"][0]["evidence"], result["mistakes"][0]["path"]) == (
        documents[1].text,
        None,
    )
    assert (result["precision"], result["recall"], result["types"]["treats"]["gold"]) == (
        1 / 4,
        1 / 5,
        1,
    )
    assert "path: Zinc <-nsubjpass- measured" in cli(*command).stdout


def test_evaluate_counts_documents_that_the_release_lacks(model, tmp_path):
    known, unknown = doc(CAUSED, "causes m1 m2"), doc(CAUSED, "causes m1 m2", id="2")
    cli(
        "extract",
        write_jsonl(tmp_path / "a.jsonl", [known, causing(9)]),
        "--model",
        model,
        "--out",
        tmp_path / "s",
    )

    def evaluate(*documents, status=0):
        return cli(
            "evaluate",
            write_jsonl(tmp_path / "g.jsonl", documents),
            "--relations",
            tmp_path / "s",
            "--json",
            status=status,
        )

    result = json.loads(evaluate(known, unknown).stdout)
    assert (result["precision"], result["recall"], result["documents_not_in_release"]) == (
        1,
        0.5,
        1,
    )
    assert "none of the gold documents" in evaluate(unknown, status=1).stderr
    assert "unlabelled" in evaluate(replace(known, relations=None), status=1).stderr


def test_rules_are_off_unless_asked_for_and_count_what_they_drop(model, tmp_path):
    command = [
        "extract",
        write_jsonl(tmp_path / "a.jsonl", [causing(1, "Tremor")]),
        "--model",
        model,
        "--out",
        tmp_path / "s",
    ]
    assert counts(cli(*command))["relations"] == 1
    assert counts(cli(*command, "--rules", "ddi"))["relations dropped by rules"] == 1
    assert rows(tmp_path / "s") == []


def test_stats(tmp_path):
    train = [
        doc(
            "<C>Lithium</C> caused <D>tremor</D> and <D>rash</D>. <D>Fever</D> came.",
            "causes m1 m2",
            "causes m1 m4",
        ),
        doc("<C>Aspirin</C> cured <D>pain</D>.", "treats m1 m2", id="2"),
    ]
    test = [
        doc("<C>Aspirin</C> eased <D>pain</D>.", "treats m1 m2"),
        doc("<C>Lithium</C> cured <D>pain</D>.", id="2"),
    ]
    paths = write_jsonl(tmp_path / "a.jsonl", train), write_jsonl(tmp_path / "b.jsonl", test)
    command = ["stats", paths[0], "--test", paths[1], "--parser", PARSER, "--workers", 1]
    result = json.loads(cli(*command, "--json", "--plot", tmp_path / "a.png").stdout)
    expected = {
        "label_shares": {"causes": 2 / 3, "treats": 1 / 3},
        "pairs": 3,
        "negative_share": 1 / 3,
        "cross_sentence_share": 1 / 3,
        "mean_path_length": 10 / 3,
        "longest_path": 4,
    }
    assert {key: result["train"][key] for key in expected} == expected
    assert (result["unseen_words"], result["unseen_pairs"]) == (1 / 5, 1 / 2)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "causes (directed)" in cli(*command).stdout


def test_ablate_gives_a_table_and_a_plot(tmp_path):
    options = ["--variant", "no-word-vectors", "--seeds", 2, "--parser", PARSER, *SMALL_OPTIONS]
    process = start(
        "ablate", DEMO / "train.jsonl", "--test", DEMO / "test.jsonl", "--out", tmp_path, *options
    )
    output, _ = process.communicate(timeout=400)
    assert process.returncode == 0 and "no-word-vectors" in output, output
    whole, without = json.loads((tmp_path / "ablation.json").read_text())["variants"].values()
    assert len(whole["seeds"]) == 2 and without["change"] == without["f1"] - whole["f1"] < 0
    assert (tmp_path / "ablation.png").read_bytes().startswith(b"\x89PNG")


def test_a_job_runs_its_steps_and_keeps_a_model_that_is_up_to_date(model, tmp_path, monkeypatch):
    monkeypatch.setenv("DEMO", str(DEMO))
    shutil.copytree(model, tmp_path / "model")
    settings = "\n".join(f"{key} = {json.dumps(value)}" for key, value in SMALL.items())
    job = f"""\ufeffparser = "{PARSER}"
        [evaluate]
        inputs = "${{DEMO}}/test.jsonl"
        relations = "store"
        [extract]
        inputs = ["${{DEMO}}/test.jsonl"]
        model = "model"
        out = "store"
        [train]
        inputs = "${{DEMO}}/train.jsonl"
        out = "model"
        members = 3
        [train.set]
        {settings}"""
    (tmp_path / "job.toml").write_text(job)
    assert "overall (micro)" in cli("run", tmp_path / "job.toml").stdout
    for old, new, status, message in [
        ("members = 3", "members = 2", 1, "already holds a model"),
        ("members = 3", "member = 3", 2, "[train] member: there is no such key"),
        ("[evaluate]", "[score]", 2, "score is no step"),
        ("DEMO", "UNSET_NAME", 2, "UNSET_NAME, which is not set"),
    ]:
        (tmp_path / "job.toml").write_text(job.replace(old, new))
        assert message in cli("run", tmp_path / "job.toml", status=status).stderr


@pytest.mark.parametrize(
    "job", sorted((ROOT / "benchmarks/jobs").glob("*.toml")), ids=lambda path: path.stem
)
def test_benchmark_jobs_are_valid(job, monkeypatch):
    monkeypatch.setenv("CORPORA", str(CORPORA))
    assert read_job(str(job)).keys() & {"train", "ablate", "stats"}


@needs_corpora
@pytest.mark.parametrize("corpus", ["scienceie/dev.tar.gz", "biored/Dev.PubTator.gz"])
def test_what_phenebank_needs(fit, tmp_path, corpus):
    """Several types, directed or symmetric, scored micro and macro at sentence and abstract level."""
    model = fit(CORPORA / corpus, set=SMALL | {"epochs": 5})
    cli("extract", CORPORA / corpus, "--model", model, "--out", tmp_path, "--workers", 1)
    assert {row["symmetric"] for row in rows(tmp_path)} == (
        {True} if "biored" in corpus else {True, False}
    )
    scores = [
        json.loads(
            cli(
                "evaluate",
                CORPORA / corpus,
                "--relations",
                tmp_path,
                "--json",
                "--metric",
                metric,
                level,
            ).stdout
        )
        for metric in ("micro", "macro")
        for level in ("--within-sentence", "--document-level")
    ]
    assert len({each["f1"] for each in scores}) == 4 and min(each["f1"] for each in scores) > 0.05
