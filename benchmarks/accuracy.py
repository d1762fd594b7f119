"""Run a corpus's job files, and print its table: the paper's figures beside ours.

Usage: CORPORA=FOLDER python benchmarks/accuracy.py CORPUS...

Finished work is kept under `out/`, so a stopped run goes on and a second one only prints.
"""

import contextlib
import sys
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

import torch

from relex.evaluation.members import score_members
from relex.evaluation.metrics import METRICS
from relex.models.folder import ModelInfo
from relex.parsing import load_parser
from relex.parsing.candidates import parse_documents
from relex_pipelines.commands import run
from relex_pipelines.commands.evaluate import evaluate, read_gold
from relex_pipelines.jobs import read_job
from relex_pipelines.options import JobOptions
from relex_pipelines.terminal import show_log

JOBS = Path(__file__).parent / "jobs"


class Row(NamedTuple):
    title: str
    job: str
    paper: float | None
    view: str = "ensemble"  # or "members", or an option of `relex evaluate`


def mass(baseline: float, member: float, ensemble: float, *more: Row) -> list[Row]:
    return [
        Row("baseline, mean member", "baseline", baseline, "members"),
        Row("MASS, mean member", "mass", member, "members"),
        Row("MASS, ensemble", "mass", ensemble),
        *more,
    ]


TABLES = {
    "semeval2010": mass(85.0, 85.9, 86.3),
    "ddi": mass(
        52.2,
        55.1,
        56.0,
        Row("with rules", "rules", 56.7),
        Row("ensemble, document level", "mass", None, "document_level"),
    ),
    "cdr": mass(
        55.3,
        56.9,
        57.3,
        Row("with rules", "rules", 60.6),
        Row("ensemble, from bare text", "dictionaries", None),
    ),
    "bb3": mass(
        53.1, 55.2, 55.5, Row("ensemble, within sentences", "mass", 64.8, "within_sentence")
    ),
    "scienceie": mass(48.7, 54.6, 56.4, Row("with rules", "rules", 73.0)),
    "semeval2018": [
        Row("1.1, SVM", "svm-1.1", 69.7),
        Row("1.2, SVM", "svm-1.2", 75.7),
        Row("1.1, CNN", "cnn-1.1", 67.6),
        Row("1.2, CNN", "cnn-1.2", 15.3),
    ],
}


def line(corpus: str, row: Row) -> str:
    steps = read_job(str(JOBS / f"{corpus}-{row.job}.toml"))
    folder, scoring = steps["train"].out, steps["evaluate"]
    info = ModelInfo.load(folder)
    seconds = sum(member.cpu_seconds for member in info.members)
    if row.view == "members":
        gold, metric = read_gold(scoring.inputs, scoring.format, scoring.metric)
        test = parse_documents(gold, load_parser(info.parser), info.task.type_pairs)
        scores = score_members(folder, info, test, METRICS[metric])
        seconds /= len(scores)
    else:
        option = {} if row.view == "ensemble" else {row.view: True}
        scores = [evaluate(scoring.model_copy(update=option)).overall]
    precision, recall, f1 = (
        f"{100 * fmean(getattr(each, name) for each in scores):.1f}"
        for name in ("precision", "recall", "f1")
    )
    spread = f" ± {100 * stdev(each.f1 for each in scores):.1f}" if len(scores) > 1 else ""
    cells = (
        corpus,
        row.title,
        row.paper or "",
        f1 + spread,
        precision,
        recall,
        len(info.members),
        f"{seconds:,.0f}",
    )
    return f"| {' | '.join(map(str, cells))} |"


def main(corpora: list[str]) -> None:
    show_log()
    torch.set_num_threads(1)
    print("| corpus | row | paper | F1 | precision | recall | members | training, CPU s |")
    print("| --- " * 8 + "|")
    for corpus in corpora:
        with contextlib.redirect_stdout(sys.stderr):
            for job in dict.fromkeys(row.job for row in TABLES[corpus]):
                run.run(JobOptions(job=str(JOBS / f"{corpus}-{job}.toml")))
        for row in TABLES[corpus]:
            print(line(corpus, row), flush=True)


if __name__ == "__main__":
    if not sys.argv[1:] or not set(sys.argv[1:]) <= set(TABLES):
        sys.exit(f"Name some of {', '.join(TABLES)}.")
    main(sys.argv[1:])
