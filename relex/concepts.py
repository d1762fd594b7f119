"""Concept ids, written so that one concept has one spelling."""

import re
from functools import lru_cache

_NO_ID = {"", "-", "-1", "None"}
_PREFIXES = {
    name.lower(): name
    for name in ("MESH", "OMIM", "CHEBI", "NCBIGene", "NCBITaxon", "DBSNP", "Cellosaurus")
}
_BARE_IDS = (
    (re.compile(r"[CD]\d{6}(\d{3})?"), "MESH"),
    (re.compile(r"rs\d+"), "DBSNP"),
    (re.compile(r"CVCL_\w{4}"), "Cellosaurus"),
)
_MESH_LIST = re.compile(r"((MESH:)?[CD]\d+|-1)(\|((MESH:)?[CD]\d+|-1))+")
_NUMBERED_IN = {
    "Gene": "NCBIGene",
    "GeneOrGeneProduct": "NCBIGene",
    "Species": "NCBITaxon",
    "OrganismTaxon": "NCBITaxon",
}


@lru_cache(maxsize=65_536)
def curie(raw: str) -> str | None:
    """Return an id as a CURIE if its namespace is known, or None if it stands for no id."""
    raw = raw.strip()
    prefix, colon, local = raw.partition(":")
    if (local if colon else raw) in _NO_ID:
        return None
    if colon:
        return f"{_PREFIXES.get(prefix.lower(), prefix)}:{local}"
    return next((f"{name}:{raw}" for shape, name in _BARE_IDS if shape.fullmatch(raw)), raw)


class ConceptIds:
    """One document's ids in NCBI's formats, where a bare number's type gives its namespace."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def of_mention(self, ids: str, kind: str) -> tuple[str, ...]:
        found = {}
        for raw in (raw for part in re.split("[,;]", ids) for raw in _split(part)):
            number = raw.partition("(Tax:")[0]
            if kind in _NUMBERED_IN and number.isdecimal():
                found[number] = f"{_NUMBERED_IN[kind]}:{number}"
            elif concept := curie(raw):
                found[raw] = concept
        # Genes and species share numbers, and it is the genes that stand in relations.
        if _NUMBERED_IN.get(kind) == "NCBITaxon":
            self._known |= {raw: found[raw] for raw in found.keys() - self._known.keys()}
        else:
            self._known |= found
        return tuple(dict.fromkeys(found.values()))

    def of_argument(self, ids: str) -> list[str]:
        """Return the concepts that a relation's argument names, given the mentions so far."""
        return [self._known.get(raw) or curie(raw) or raw for raw in _split(ids)]


def _split(ids: str) -> list[str]:
    """A bar joins MeSH ids, but is part of a variant's id."""
    ids = ids.strip()
    return ids.split("|") if _MESH_LIST.fullmatch(ids) else [ids]
