"""How well the two dictionaries find CDR's mentions and the concepts of its gold pairs.

Usage: CORPORA=FOLDER python benchmarks/entities.py [Training|Development|Test]...
"""

import os
import sys
from pathlib import Path

import relex
from relex.documents import Document

CORPORA = Path(os.environ["CORPORA"])
DICTIONARIES = {
    "Chemical": CORPORA / "dictionaries/mesh_chemicals.tsv.gz",
    "Disease": CORPORA / "dictionaries/CTD_diseases.tsv.gz",
}


def mention_f1(gold: list[Document], found: list[Document], kind: str | None) -> float:
    """A mention is right if its offsets and type are."""
    wanted, given = (
        {(d.id, m.type, m.pieces) for d in documents for m in d.mentions if kind in (None, m.type)}
        for documents in (gold, found)
    )
    return 200 * len(wanted & given) / (len(wanted) + len(given))


def main(parts: list[str]) -> None:
    print("| set | mention F1 | chemicals | diseases | gold pairs with both concepts found |")
    print("| --- " * 5 + "|")
    for part in parts:
        path = CORPORA / f"cdr/CDR_{part}Set.PubTator.txt.gz"
        gold = list(relex.read(path))
        found = list(
            relex.read(path, dictionary=DICTIONARIES, drop_mentions=True, on_reject=lambda _: None)
        )
        covered = [
            {relation.head, relation.tail} <= {c for m in document.mentions for c in m.concepts}
            for document in found
            for relation in document.relations or ()
        ]
        scores = " | ".join(
            f"{mention_f1(gold, found, kind):.1f}" for kind in (None, *DICTIONARIES)
        )
        print(f"| {part} | {scores} | {sum(covered) / len(covered):.1%} |")


if __name__ == "__main__":
    main(sys.argv[1:] or ["Test"])
