"""A fallback for abstracts with no relation, and a preference for the most specific disease."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from .. import storage
from ..concepts import curie
from ..errors import RelexError, UsageError
from ..findings import Argument, Verdict
from ..formats import delimited
from ..formats.records import InputFile
from ..pairs import Entity
from ..parsing.trees import ParsedDocument
from ..task import Task

Parents = Mapping[str, set[str]]


class Roles(NamedTuple):
    relation: str
    chemical: str
    disease: str


def the_relation(task: Task) -> Roles:
    roles = [Roles(name, *types) for name, kind in task.types.items() for types in kind.arguments]
    if task.level != "concept" or len(roles) != 1 or not task.typed_roles:
        raise UsageError(
            "The cdr rules need a model of one relation between concepts of two types."
        )
    return roles[0]


def read_hierarchy(path: str) -> Parents:
    """Read CTD's vocabulary layout, or else lines of a concept and its parent."""
    parents: dict[str, set[str]] = defaultdict(set)
    with storage.local_copy(path) as local:
        file, child, parent = InputFile(path, local), 0, 1
        if header := delimited.find_header(file, lambda names: "parentids" in names):
            skip, separator, names = header
            child = next((at for at, name in enumerate(names) if name.endswith("id")), 0)
            parent = names.index("parentids")
        else:
            skip, separator = 0, delimited.likeliest_separator(file)
        for _, cells in delimited.rows(file, separator, skip, comments=True):
            if len(cells) > max(child, parent) and (concept := curie(cells[child])):
                parents[concept].update(filter(None, map(curie, cells[parent].split("|"))))
    if not any(parents.values()):
        raise RelexError(
            f"{path} holds no hierarchy. Give CTD's vocabulary, or lines of ID, tab, PARENT."
        )
    return dict(parents)


def revise(
    roles: Roles, parents: Parents, parsed: ParsedDocument, verdicts: Sequence[Verdict]
) -> list[Verdict]:
    standing = list(verdicts) or list(_fallback(roles, parsed))
    above = {v.tail.entity: _ancestors(v.tail.entity.concept, parents) for v in standing}
    general = {(v.head.entity, concept) for v in standing for concept in above[v.tail.entity]}
    return [v for v in standing if (v.head.entity, v.tail.entity.concept) not in general]


def _ancestors(concept: str, parents: Parents) -> set[str]:
    found, new = set[str](), {concept}
    while new := {parent for child in new for parent in parents.get(child, ())} - found:
        found |= new
    return found - {concept}


def _fallback(roles: Roles, parsed: ParsedDocument) -> Iterator[Verdict]:
    document = parsed.document
    named: dict[Entity, list[Argument]] = defaultdict(list)
    for mention in sorted(document.mentions, key=lambda mention: mention.start):
        for concept in mention.concepts:
            entity = Entity(mention.type, concept=concept)
            named[entity].append(Argument(entity, mention))
    chemicals, diseases = (
        [own for entity, own in named.items() if entity.type == kind] for kind in roles[1:]
    )
    if not chemicals or not diseases:
        return
    title_end = document.breaks[0] if document.breaks else parsed.sentences[0][1]
    chosen, rule = (
        [own for own in chemicals if own[0].mention.start < title_end],
        "cdr:title-chemical",
    )
    if not chosen:
        chosen, rule = [max(chemicals, key=len)], "cdr:frequent-chemical"
    for heads, tails in product(chosen, diseases):
        head, tail = min(
            product(heads, tails),
            key=lambda both: abs(both[0].mention.start - both[1].mention.start),
        )
        yield Verdict(roles.relation, head, tail, rule=rule)
