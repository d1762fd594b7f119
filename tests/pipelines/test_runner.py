"""The contract with Beam's Dask translation, and what happens when processes die."""

import os
import signal

import pytest
from helpers import assert_same_rows, causing, cli, rows, running, start, wait_for, write_jsonl
from probe_jobs import Probe

from relex.errors import RelexError
from relex_pipelines.runner import Runner


def notes(folder):
    return {path.name: path.read_text().split() for path in folder.iterdir()}


def test_every_step_runs_once_on_workers_that_outlive_the_pipeline(tmp_path):
    with Runner(2) as runner:
        runner.run(
            "meet",
            ["A"],
            [(Probe(tmp_path / name, wait_for=tmp_path / other),) for name, other in ("ab", "ba")],
        )
        runner.run(
            "more",
            ["A", "B"],
            [
                (None if n % 2 else Probe(tmp_path / f"{n}"), Probe(tmp_path / f"{n}"))
                for n in range(6)
            ],
        )
    seen = notes(tmp_path)
    assert [len(seen[f"{n}"]) for n in range(6)] == [2, 1] * 3
    workers = {*seen["a"], *seen["b"]}
    assert len(workers) == 2 and str(os.getpid()) not in workers
    assert {pid for pids in seen.values() for pid in pids} == workers


def test_a_single_shard_runs_in_this_process(tmp_path):
    with Runner(2) as runner:
        runner.run("one", ["A"], [(Probe(tmp_path / "a"),)])
    assert notes(tmp_path) == {"a": [str(os.getpid())]}


def test_one_worker_runs_every_step_once(tmp_path):
    with Runner(1) as runner:
        runner.run("many", ["A", "B"], [(Probe(tmp_path / name),) * 2 for name in "abc"])
    assert notes(tmp_path) == {name: [str(os.getpid())] * 2 for name in "abc"}


def test_a_workers_error_arrives_as_it_was_raised(tmp_path):
    with Runner(2) as runner, pytest.raises(RelexError) as caught:
        runner.run("fail", ["A"], [(Probe(tmp_path / name, fails=True),) for name in "ab"])
    assert str(caught.value) == "a plain message"


def test_a_killed_worker_is_replaced_but_not_for_ever(tmp_path):
    with Runner(2) as runner:
        runner.run("once", ["A"], [(Probe(tmp_path / "a", deaths=1),), (Probe(tmp_path / "b"),)])
        assert len(notes(tmp_path)["a"]) == 2
        with pytest.raises(RelexError, match="died 3 times"):
            runner.run("always", ["A"], [(Probe(tmp_path / name, deaths=99),) for name in "cd"])


@pytest.fixture(scope="module")
def many(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("many")
    path = write_jsonl(folder / "a.jsonl", [causing(n, f"Compound X{n}") for n in range(6000)])
    cli("extract", path, "--model", model, "--out", folder / "store", "--workers", 1)
    return path, rows(folder / "store")


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_stopped_run_leaves_no_process_and_no_release(many, model, tmp_path, number, status):
    path, expected = many
    command = ["extract", path, "--model", model, "--out", tmp_path]
    process = start(*command, "--workers", 2)
    wait_for(lambda: list(tmp_path.glob("cache/votes/*.parquet")))
    children = process.children(recursive=True)
    # Ctrl-C reaches the whole process group.
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    output, _ = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in output, len(children) >= 2) == (status, False, True)
    wait_for(lambda: not running(children), 15)
    assert not (tmp_path / "latest.json").exists()
    if number == signal.SIGKILL:
        cli(*command, "--workers", 2)
        assert_same_rows(rows(tmp_path), expected)
