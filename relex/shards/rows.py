"""Documents and candidates as table rows, and back."""

from collections.abc import Iterator
from typing import Any

from .. import tables
from ..documents import Document, Mention, Relation
from ..formats.records import Reject
from ..parsing.candidates import Candidate
from ..parsing.trees import ParsedDocument, Tree

Row = dict[str, Any]


def _fields(value: Document | Mention | Relation | Tree) -> Row:
    return {name: getattr(value, name) for name in value.__slots__}


def document_row(document: Document) -> Row:
    row = _fields(document)
    del row["place"], row["version"]
    row["mentions"] = [_fields(mention) for mention in document.mentions]
    if document.relations is not None:
        row["relations"] = [_fields(relation) for relation in document.relations]
    return row


def parsed_row(parsed: ParsedDocument) -> Row:
    trees = [_fields(tree) | {"sentence": number} for number, tree in parsed.trees.items()]
    return document_row(parsed.document) | {"sentence_bounds": parsed.sentences, "trees": trees}


def candidate_row(doc_id: str, candidate: Candidate) -> Row:
    sides = {"head": candidate.first.mention, "tail": candidate.second.mention}
    return {
        "doc_id": doc_id,
        "sentence": candidate.sentence.number,
        **{
            f"{side}_{name}": getattr(mention, name)
            for side, mention in sides.items()
            for name in ("id", "type", "start", "end")
        },
        "path_words": candidate.path_words,
        "path_tags": candidate.path_tags,
        "path_dependencies": candidate.path_dependencies,
        "path_directions": candidate.path_directions,
    }


def reject_row(reject: Reject) -> Row:
    where = {"file": reject.place.file, "line": reject.place.line}
    return where | {"kind": reject.kind, "doc_id": reject.doc_id, "reason": reject.reason}


def read_shard(path: str) -> Iterator[tuple[int, ParsedDocument]]:
    """Yield each document with its row number. One that is not parsed has no sentences yet."""
    for row in tables.read(path).to_pylist():
        mentions = (
            Mention(
                **mention
                | {"concepts": tuple(mention["concepts"]), "spans": _tuples(mention["spans"])}
            )
            for mention in row["mentions"]
        )
        gold = row["relations"]
        document = Document(
            id=row["id"],
            text=row["text"],
            mentions=tuple(mentions),
            relations=None if gold is None else tuple(Relation(**relation) for relation in gold),
            pairs=_tuples(row["pairs"]),
            directed_pairs=row["directed_pairs"],
            sentences=_tuples(row["sentences"]),
            breaks=tuple(row["breaks"]),
            equivalents=_tuples(row["equivalents"]),
            namespace=row["namespace"],
        )
        trees = {}
        for tree in row["trees"] or ():
            number = tree.pop("sentence")
            trees[number] = Tree(**tree)
        yield (
            row["row"],
            ParsedDocument(document, list(_tuples(row["sentence_bounds"] or [])), trees),
        )


def _tuples(lists: list[list[Any]] | None) -> Any:
    return None if lists is None else tuple(map(tuple, lists))
