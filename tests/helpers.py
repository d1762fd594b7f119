"""What several test files need."""

import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

import relex
from relex.documents import Document, Relation
from relex.formats.tagged import untag
from relex.shards.rows import document_row
from relex_pipelines.cli import main

ROOT = Path(__file__).parent.parent
CORPORA = ROOT.parent / "shared" / "corpora"
DEMO = ROOT / "pipelines" / "demo_corpus"
PARSER = "spacy:en_core_web_md"
SMALL = {
    "word_width": 24,
    "wordnet_width": 8,
    "character_width": 8,
    "tag_width": 8,
    "dependency_width": 12,
    "filters": [24, 12, 8],
    "epochs": 3,
    "learning_rate": 0.01,
}
SMALL_OPTIONS = [f"--set={key}={json.dumps(value)}" for key, value in SMALL.items()]

needs_corpora = pytest.mark.skipif(not CORPORA.is_dir(), reason="../shared/corpora is missing")


def doc(tagged, *relations, id="1", **fields):
    """A document from tagged text. Relations read "causes m1 m2"; ids with a colon are concepts."""
    text, mentions = untag(tagged)
    gold = tuple(Relation(*line.split(), between_concepts=":" in line) for line in relations)
    return replace(Document(id, text, mentions, gold), **fields)


def causing(id, chemical="Lithium", disease="tremor"):
    return doc(f"<Chemical>{chemical}</Chemical> caused <Disease>{disease}</Disease>.", id=str(id))


def citation(pmid, *sections, title="A case.", version=1):
    abstract = "".join(f"<AbstractText>{section}</AbstractText>" for section in sections)
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article>'
        f"<ArticleTitle>{title}</ArticleTitle><Abstract>{abstract}</Abstract></Article>"
        "</MedlineCitation></PubmedArticle>\n"
    )


def pubmed(*records):
    return f"<PubmedArticleSet>\n{''.join(records)}</PubmedArticleSet>"


def write_jsonl(path, documents):
    lines = []
    for document in documents:
        row = document_row(document)
        for relation in row["relations"] or ():
            if relation.pop("between_concepts"):
                relation["head_concept"], relation["tail_concept"] = (
                    relation.pop("head"),
                    relation.pop("tail"),
                )
        lines.append(json.dumps(row) + "\n")
    path.write_text("".join(lines))
    return path


def read(path, content=None, **options):
    """Return the documents and rejects of a file, after writing `content` to it."""
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    rejects = []
    return list(relex.read(path, on_reject=rejects.append, **options)), rejects


def cli(*arguments, status=0):
    """Run a command in this process. An uncaught error fails the test."""
    result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def counts(result):
    """Return the numbers of a closing summary."""
    rows = (line.rsplit(maxsplit=1) for line in result.stdout.splitlines())
    return {name: int(n.replace(",", "")) for name, n in rows if n.replace(",", "").isdecimal()}


def start(*arguments):
    command = [sys.executable, "-m", "relex_pipelines", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return psutil.Popen(command, text=True, start_new_session=True, **pipes)


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return found


def running(processes):
    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if alive(process)]


def rows(store):
    return sorted(relex.read_relations(store).to_pylist(), key=lambda row: row["id"])


def assert_same_rows(found, expected):
    assert expected
    assert found == [row | {"score": pytest.approx(row["score"], abs=1e-4)} for row in expected]
