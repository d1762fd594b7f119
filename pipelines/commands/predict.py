"""`relex predict`: the relations in one text with tagged mentions."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import orjson

import relex
from relex.documents import Document
from relex.errors import UsageError
from relex.findings import FoundRelation
from relex.formats.tagged import untag
from relex.models.folder import ModelInfo
from relex.task import Task

from ..options import ExtractOptions, PredictOptions
from ..terminal import print_evidence, printable

if TYPE_CHECKING:
    from relex.models.model import Model


def run(options: PredictOptions) -> None:
    document = _document(options, ModelInfo.load(options.model).task)
    relations = list(load_model(options).extract([document]))
    if options.as_json:
        for relation in relations:
            print(orjson.dumps(relation).decode())
    elif relations:
        print_relations(relations)
    else:
        print("No relation found.")


def load_model(options: ExtractOptions | PredictOptions) -> "Model":
    return relex.load(options.model, options.parser, options.vote, options.rules, options.hierarchy)


def _document(options: PredictOptions, task: Task) -> Document:
    """Tags are the model's types in any letter case, or <e1> and <e2> if it has only one type."""
    types = {name.lower(): name for name in task.entity_types}
    first, second = min(task.type_pairs)
    example = (
        f"Tag each mention with its type: <{first}>this</{first}> and <{second}>that</{second}>."
    )
    if len(types) == 1:
        types = dict.fromkeys(("e1", "e2"), first) | types
    try:
        text, tags = untag(options.text, f"(?i:{'|'.join(map(re.escape, types))})")
    except ValueError as error:
        raise UsageError(f"In the text, {error}. {example}") from error
    own = tuple(replace(tag, type=types[tag.type.lower()]) for tag in tags)
    [document] = options.mentions().tag([Document("text", text, own)])
    mentions = [mention.id for mention in document.mentions if mention.type in task.entity_types]
    if len(mentions) < 2:
        raise UsageError(
            f"The text has fewer than two mentions of the types {', '.join(task.entity_types)}.\n"
            f"{example} Or give --dictionary or --ner."
        )
    # Two mentions leave no doubt about which pair is meant.
    return replace(document, pairs=((mentions[0], mentions[1]),) if len(mentions) == 2 else None)


def print_relations(relations: Iterable[FoundRelation]) -> None:
    for found in relations:
        arrow = f"{'<' if found.symmetric else ''}-[{found.type}]->"
        support = (
            f"rule {found.rule}"
            if found.rule
            else f"score {found.score:.2f}, {found.votes}/{found.members} votes"
        )
        print(printable(f"{found.head_text} {arrow} {found.tail_text}  ({support})"))
        print_evidence(found.doc_id, found.evidence, found.path)
