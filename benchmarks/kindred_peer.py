"""Kindred on CDR, for `speed.py`. It runs in Kindred's own environment.

Usage: kindred_peer.py train SPACY_MODEL CLASSIFIER INPUT...
       kindred_peer.py extract CLASSIFIER OUT INPUT...
"""

import gzip
import pickle
import sys
from itertools import product

import kindred


def records(paths: list[str]) -> list[list[str]]:
    texts = [gzip.decompress(open(path, "rb").read()).decode() for path in paths]  # noqa: SIM115
    return [record.splitlines() for text in texts for record in text.strip().split("\n\n")]


def corpus_of(paths: list[str], labelled: bool) -> kindred.Corpus:
    """Every mention pair of a gold concept pair is related, since Kindred knows no concepts."""
    corpus = kindred.Corpus()
    for title, abstract, *lines in records(paths):
        rows = [line.split("\t") for line in lines]
        entities = [
            kindred.Entity(row[4], row[3], [(int(row[1]), int(row[2]))], f"T{i}", row[5])
            for i, row in enumerate(rows)
            if len(row) > 5
        ]
        relations = [
            kindred.Relation("CID", [head, tail], ["chemical", "disease"])
            for row in rows
            if labelled and len(row) == 4
            for head, tail in product(entities, repeat=2)
            if row[2] in head.externalID.split("|") and row[3] in tail.externalID.split("|")
        ]
        pmid, _, words = title.split("|", 2)
        corpus.addDocument(
            kindred.Document(f"{words} {abstract.split('|', 2)[2]}", entities, relations, pmid)
        )
    return corpus


def train(spacy_model: str, saved: str, *paths: str) -> None:
    classifier = kindred.RelationClassifier(
        acceptedEntityTypes=[("Chemical", "Disease")], model=spacy_model
    )
    classifier.train(corpus_of(list(paths), labelled=True))
    with open(saved, "wb") as file:
        pickle.dump(classifier, file)


def extract(saved: str, out: str, *paths: str) -> None:
    with open(saved, "rb") as file:
        classifier = pickle.load(file)
    corpus = corpus_of(list(paths), labelled=False)
    classifier.predict(corpus)
    with open(out, "w") as file:
        for document in corpus.documents:
            for relation in document.relations:
                for pair in product(
                    *(entity.externalID.split("|") for entity in relation.entities)
                ):
                    print(document.sourceFilename, *pair, sep="\t", file=file)


if __name__ == "__main__":
    {"train": train, "extract": extract}[sys.argv[1]](*sys.argv[2:])
