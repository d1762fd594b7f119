import json
import signal
from dataclasses import replace

import pytest
from helpers import (
    DEMO,
    PARSER,
    SMALL_OPTIONS,
    assert_same_rows,
    causing,
    cli,
    counts,
    doc,
    rows,
    running,
    start,
    wait_for,
    write_jsonl,
)

from relex import storage
from relex.models.folder import ModelInfo

TRAIN = ["--parser", PARSER, "--members", 3, *SMALL_OPTIONS]


def members(model):
    return [member.digest for member in ModelInfo.load(str(model)).members]


def finish(process):
    output, _ = process.communicate(timeout=400)
    assert process.returncode == 0, output
    return output


def test_the_whole_flow_on_s3_equals_the_local_one(bucket, model, tmp_path):
    for name in ("train.jsonl", "test.jsonl"):
        storage.copy(str(DEMO / name), f"{bucket}/in/{name}")
    cli("parse", f"{bucket}/in/train.*", "--out", f"{bucket}/parsed", "--parser", PARSER)
    finish(start("train", f"{bucket}/parsed", "--out", f"{bucket}/model", "--workers", 2, *TRAIN))
    assert members(f"{bucket}/model") == members(model)

    cli(
        "extract",
        f"{bucket}/in/test.jsonl",
        "--model",
        f"{bucket}/model",
        "--out",
        f"{bucket}/store/",
    )
    cli("extract", DEMO / "test.jsonl", "--model", model, "--out", tmp_path)
    assert_same_rows(rows(f"{bucket}/store"), rows(tmp_path))
    result = cli("evaluate", f"{bucket}/in/test.jsonl", "--relations", f"{bucket}/store", "--json")
    assert json.loads(result.stdout)["f1"] > 0.7


def test_a_stopped_run_keeps_its_members_and_a_killed_worker_is_replaced(model, tmp_path):
    def saved():
        return sorted((tmp_path / "members").glob("*.safetensors"))

    def rank(process):
        return [
            each
            for each in running(process.children(recursive=True))
            if "RayTrainWorker" in " ".join(each.cmdline())
        ]

    command = [
        "train",
        DEMO / "train.jsonl",
        "--out",
        tmp_path,
        "--workers",
        1,
        *TRAIN,
        "--members",
        8,
    ]
    process = start(*command)
    wait_for(saved)
    children = process.children(recursive=True)
    process.send_signal(signal.SIGTERM)
    output, _ = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in output) == (143, False)
    wait_for(lambda: not running(children), 15)
    kept = {path: path.stat().st_mtime_ns for path in saved()}
    assert len(kept) < 6 and not (tmp_path / "model.json").exists()

    process = start(*command)
    wait_for(lambda: len(saved()) > len(kept))
    rank(process)[0].kill()
    finish(process)
    assert {path: path.stat().st_mtime_ns for path in kept} == kept
    assert members(tmp_path)[:3] == members(model) and len(set(members(tmp_path))) == 8


def test_a_model_is_not_overwritten_unasked(fit):
    model = fit(DEMO / "train.jsonl", members=2)
    before = members(model)
    command = ["train", DEMO / "train.jsonl", "--out", model, *TRAIN, "--members", 1]
    assert "--overwrite" in cli(*command, status=1).stderr
    assert members(model) == before
    assert counts(cli(*command, "--overwrite"))["members"] == 1  # Its one member is there already.
    assert members(model) == before[:1] and len(list((model / "members").iterdir())) == 1


LABELLED = doc("<Chemical>Lithium</Chemical> caused <Disease>tremor</Disease>.", "causes m1 m2")
APART = doc(
    "<Chemical>Lithium</Chemical> was given. <Disease>Tremor</Disease> came.", "causes m1 m2"
)


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (
            [LABELLED, doc("<A>a</A>", "r m1 m7", id="2")],
            "a.jsonl, line 2: relation r(m1, m7) points at nothing",
        ),
        (
            [LABELLED, replace(causing(2), relations=None)],
            "a.jsonl, line 2: document 2 is unlabelled",
        ),
        ([causing(1), causing(2)], "hold no relations"),
        ([LABELLED, causing(2)], "none can be held out"),
        ([APART, replace(APART, id="2")], "joins two mentions of one sentence"),
    ],
)
def test_labels_that_cannot_be_learnt_are_an_error(tmp_path, documents, message):
    path = write_jsonl(tmp_path / "a.jsonl", documents)
    assert message in cli("train", path, "--out", tmp_path / "model", *TRAIN, status=1).stderr
    cli("parse", path, "--out", tmp_path / "parsed", "--parser", PARSER)
    assert (
        message in cli("train", tmp_path / "parsed", "--out", tmp_path / "model", status=1).stderr
    )


def test_an_unlabelled_pubtator_file_is_not_taken_for_negatives(tmp_path):
    (tmp_path / "a.txt").write_text("1|t|a b\n1\t0\t1\ta\tChemical\tD1\n1\t2\t3\tb\tDisease\tD2\n")
    result = cli(
        "train",
        DEMO / "train.jsonl",
        tmp_path / "a.txt",
        "--out",
        tmp_path / "m",
        "--workers",
        1,
        status=1,
    )
    assert "a.txt holds no relations" in result.stderr
