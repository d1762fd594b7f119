"""Concept ids, written so that one concept has one spelling."""

import re
from functools import lru_cache

_NO_ID = {"", "-", "-1"}
_PREFIXES = {
    name.lower(): name
    for name in ("MESH", "OMIM", "CHEBI", "NCBIGene", "NCBITaxon", "DBSNP", "Cellosaurus")
}
_BARE_IDS = (
    (re.compile(r"[CD]\d{6}(\d{3})?"), "MESH"),
    (re.compile(r"rs\d+"), "DBSNP"),
    (re.compile(r"CVCL_\w{4}"), "Cellosaurus"),
)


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
