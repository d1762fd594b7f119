"""relex beside Kindred on CDR's 1,500 abstracts: from file to result, one worker, nothing cached.

Usage: CORPORA=FOLDER python benchmarks/speed.py [ROUNDS]

It needs the model of `jobs/cdr-mass.toml`, and installs Kindred under `out/`. A tool's start-up
is its time on one abstract, and is taken out of its rate. The tools take turns; medians are shown.
"""

import gzip
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from cost import Cost, measure

import relex
from relex.concepts import curie
from relex.evaluation.facts import Fact, Matching, compare
from relex.evaluation.metrics import METRICS, score
from relex.models.folder import ModelInfo
from relex.parsing.spacy_parser import model_folder

HERE = Path(__file__).parent
OUT = HERE / "out"
RELEX = Path(sys.executable).with_name("relex")
KINDRED = [OUT / "kindred/bin/python", HERE / "kindred_peer.py"]


def train_kindred(files: list[Path]) -> Path:
    if not KINDRED[0].exists():
        measure(sys.executable, "-m", "venv", OUT / "kindred")
        measure(KINDRED[0], "-m", "pip", "install", "kindred==2.8.4", "spacy==3.8.*")
    if not (saved := OUT / "kindred.pickle").exists():
        measure(*KINDRED, "train", model_folder("en_core_web_sm"), saved, *files)
    return saved


def first_members(model: Path, count: int, copy: Path) -> Path:
    """A member depends on its number alone, so these are what `--members COUNT` trains."""
    info = ModelInfo.load(str(shutil.copytree(model, copy)))
    info.model_copy(update={"members": info.members[:count]}).save(str(copy))
    return copy


def test_f1(test: Path, result: Path) -> float:
    documents = list(relex.read(test))
    ids = {document.id for document in documents}
    rows = relex.read_relations(result).to_pylist() if result.is_dir() else []
    comparison = compare(documents, rows, Matching())
    found = set(comparison.predicted)
    if result.is_file():
        lines = (line.split("\t") for line in result.read_text().splitlines())
        facts = (
            Fact(doc, "CID", curie(head) or "", curie(tail) or "") for doc, head, tail in lines
        )
        found = {fact for fact in facts if fact.doc_id in ids and fact.head and fact.tail}
    return 100 * score(comparison.gold, found, METRICS["cdr"])[0].f1


def main(rounds: int, scratch: Path) -> None:
    cdr = Path(os.environ["CORPORA"], "cdr")
    files = [cdr / f"CDR_{part}Set.PubTator.txt.gz" for part in ("Training", "Development", "Test")]
    one = scratch / "one.txt.gz"
    one.write_bytes(gzip.compress(gzip.decompress(files[0].read_bytes()).split(b"\n\n")[0] + b"\n"))
    classifier = train_kindred(files[:2])
    models = {
        f"relex, {n} members": first_members(OUT / "cdr/mass", n, scratch / f"{n}") for n in (5, 20)
    }

    costs: dict[tuple[str, int], list[Cost]] = defaultdict(list)
    results = {}
    for round_ in range(rounds):
        for name in ("Kindred", *models):
            for size, inputs in ((1, [one]), (1500, files)):
                out = results[name] = scratch / f"{name}-{size}-{round_}"
                command = [*KINDRED, "extract", classifier, out, *inputs]
                if name in models:
                    command = [
                        RELEX,
                        "extract",
                        *inputs,
                        "--model",
                        models[name],
                        "--out",
                        out,
                        "--workers",
                        1,
                    ]
                costs[name, size].append(measure(*command))

    def middle(name: str, size: int) -> Cost:
        return Cost(*map(median, zip(*costs[name, size], strict=True)))

    rates = {
        name: 1499 / (middle(name, 1500).cpu_seconds - middle(name, 1).cpu_seconds)
        for name in results
    }
    print(
        "| | abstracts per CPU second | times Kindred | start-up, s | whole run, s "
        "| peak memory, MB | test F1 |"
    )
    print("| --- " * 7 + "|")
    for name, rate in rates.items():
        start, whole = middle(name, 1), middle(name, 1500)
        print(
            f"| {name} | {rate:.0f} | {rate / rates['Kindred']:.2f} | {start.wall_seconds:.1f} | "
            f"{whole.wall_seconds:.1f} | {whole.peak_megabytes:,.0f} | "
            f"{test_f1(files[2], results[name]):.1f} |"
        )
    print(
        f"\nrelex --help: {median(measure(RELEX, '--help').wall_seconds for _ in range(5)):.2f} s"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 3, Path(folder))
