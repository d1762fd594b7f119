"""Speed and memory of reading PubMed XML, and speed of tagging it with the two dictionaries.

Usage: CORPORA=FOLDER python benchmarks/reading.py

Rates are taken on the real files. The large files for the memory figures are synthetic: the real
citations over and over, each time under new PMIDs.
"""

import gzip
import itertools
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from cost import measure
from entities import CORPORA, DICTIONARIES
from lxml import etree

import relex
from relex.entities import MentionSources
from relex.formats.records import Columns
from relex.inputs import find_groups
from relex.shards.ingest import IngestJob

FILES = sorted((CORPORA / "pubmed/medline").glob("*.xml.gz"))


def rate(work: Callable[[], int]) -> str:
    def once() -> float:
        started = time.process_time()
        return work() / (time.process_time() - started)

    return f"{median(once() for _ in range(5)):,.0f}"


def bare_lxml() -> int:
    count = 0
    for path in FILES:
        for _, element in etree.iterparse(gzip.open(path), tag="MedlineCitation"):  # noqa: SIM115
            element.clear()
            count += 1
    return count


def ingest(path: str, root: str) -> None:
    for group in find_groups(path):
        IngestJob.plan(group, None, Columns(), root).run()


def write_large(path: Path, size: int) -> None:
    real = gzip.decompress((CORPORA / "pubmed/medline/pubmed20n1015.xml.gz").read_bytes())
    citations = re.findall(rb"<PubmedArticle>.*?</PubmedArticle>", real, re.DOTALL)
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.write(b"<PubmedArticleSet>\n")
        for pmid, citation in zip(range(1, size + 1), itertools.cycle(citations)):
            file.write(re.sub(rb">\d+</PMID>", b">%d</PMID>" % pmid, citation, count=1))
        file.write(b"</PubmedArticleSet>\n")


def main(scratch: Path) -> None:
    # First, since a child's peak memory is never below its parent's at the start.
    for size in (30_000, 300_000):
        write_large(scratch / "large.xml.gz", size)
        cost = measure(sys.executable, __file__, scratch / "large.xml.gz", scratch / str(size))
        print(
            f"{size:,} citations in one file to shards: {cost.cpu_seconds:.1f} CPU s, "
            f"{cost.peak_megabytes:.0f} MB at the peak"
        )

    def read() -> list[relex.Document]:
        return [document for path in FILES for document in relex.read(path)]

    print(f"a bare lxml loop: {rate(bare_lxml)} citations per CPU second")
    print(f"relex.read: {rate(lambda: len(read()))} citations per CPU second")

    sources = MentionSources(tuple((kind, str(path)) for kind, path in DICTIONARIES.items()))
    abstracts, started = [document for document in read() if document.breaks], time.process_time()
    sources.tag([])
    print(f"loading both dictionaries: {time.process_time() - started:.1f} s")
    print(f"tagging: {rate(lambda: len(sources.tag(abstracts)))} abstracts per CPU second")


if __name__ == "__main__":
    if sys.argv[1:]:
        ingest(*sys.argv[1:])
    else:
        with tempfile.TemporaryDirectory() as folder:
            main(Path(folder))
