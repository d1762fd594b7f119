"""Derive `relex/data/supersenses.tsv.gz` from WordNet 3.0.

Usage: python scripts/build_supersenses.py [WORDNET_FOLDER]    (Debian: apt install wordnet-base)

A row is `word, part of speech, supersenses`, the commonest sense first. Irregular forms have rows
of their own. Names of several words are left out, since paths are made of single tokens.
"""

import gzip
import sys
from pathlib import Path

PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
DATA = Path(__file__).parent.parent / "relex" / "data"


def entries(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines() if not line.startswith(" ")]


def main(wordnet: Path) -> None:
    rows = []
    for part, letter in PARTS.items():
        supersense = {entry[0]: int(entry[1]) for entry in entries(wordnet / f"data.{part}")}
        senses = {
            entry[0]: [supersense[synset] for synset in entry[-int(entry[2]) :]]
            for entry in entries(wordnet / f"index.{part}")
        }
        for form, *lemmas in entries(wordnet / f"{part}.exc"):
            inherited = [sense for lemma in lemmas for sense in senses.get(lemma, [])]
            senses[form] = inherited + senses.get(form, [])
        rows += [
            f"{word}\t{letter}\t{','.join(map(str, dict.fromkeys(numbers)))}\n"
            for word, numbers in sorted(senses.items())
            if numbers and "_" not in word
        ]
    (DATA / "supersenses.tsv.gz").write_bytes(gzip.compress("".join(rows).encode(), mtime=0))
    header = [line for line in (wordnet / "index.noun").read_text().splitlines() if line[0] == " "]
    notice = "".join(line.strip().partition(" ")[2] + "\n" for line in header)
    (DATA / "WORDNET-LICENSE.txt").write_text(notice)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/wordnet"))
