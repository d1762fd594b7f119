import json
import os
import shutil
import subprocess
import sys

import pytest
from helpers import DEMO, ROOT, cli

from relex_pipelines.cli import COMMANDS


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "relex_pipelines", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "click" in imported and "extract" in result.stdout
    assert not imported & {"numpy", "pyarrow", "pydantic", "rich", "torch"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_in_the_manual(name):
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    options = [
        word
        for line in cli(name, "--help").stdout.splitlines()
        if (word := next(iter(line.split()), "")).startswith("--")
    ]
    assert [word for word in [f"relex {name}", *options] if word not in manual] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("parse missing.txt --out o", "missing.txt: there is no such file"),
        ("parse FILE --out o --pair Chemical", "is not TYPE:TYPE"),
        ("parse FILE --out o --workers 0", "workers: Input should be greater than 0"),
        ("parse FILE --out o --parser corenlp", "names no parser"),
        ("parse FILE --out o --format yaml", "no format 'yaml'"),
        ("parse FILE --out FILE", "is a file"),
        ("parse FILE --out gs://bucket/o", "s3://"),
        ("train FILE --out o --arch big", "no architecture 'big'"),
        ("train FILE --out o --set epoch=3", "epoch: there is no such key"),
        ("train FILE --out o --dev FILE", "given both as train and as dev"),
        ("extract FILE --model o --out s", "is not a model"),
        ("extract FILE --model o", "--limit"),
        ("evaluate FILE --relations o", "holds no release"),
        ("evaluate FILE --relations o --metric best", "no metric 'best'"),
    ],
)
def test_a_bad_call_gets_one_message_and_status_2(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = [DEMO / "test.jsonl" if word == "FILE" else word for word in arguments.split()]
    assert message in cli(*words, status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_predict(model):
    text = "<chemical>Lithium</chemical> caused <Disease>tremor</Disease> (p<0.05)."
    assert cli("predict", "--model", model, text).stdout.startswith("Lithium -[causes]-> tremor")
    assert json.loads(cli("predict", "--model", model, text, "--json").stdout)["tail_start"] == 15
    assert (
        "<Chemical>this</Chemical>"
        in cli("predict", "--model", model, "Bare text.", status=2).stderr
    )


def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    source = shutil.copytree(
        ROOT,
        tmp_path / "source",
        ignore=shutil.ignore_patterns(".*", "benchmarks", "*.egg-info", "build"),
    )
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    subprocess.run(
        [*pip, "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl")],
        check=True,
    )
    assert (tmp_path / "site/relex/data/supersenses.tsv.gz").exists()
    command, environment = (
        [tmp_path / "site/bin/relex", "demo"],
        os.environ | {"PYTHONPATH": str(tmp_path / "site")},
    )
    for _ in range(2):
        output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        assert (
            "Tramadol -[treats]-> backache" in output and "Tramadol -[causes]-> vertigo" in output
        )
    assert "Nothing is new" in output
