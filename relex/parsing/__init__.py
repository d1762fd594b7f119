"""Sentences, dependency parsers, paths and candidates."""

from functools import lru_cache
from importlib import import_module
from types import ModuleType

from pydantic import BaseModel

from ..errors import RelexError, UsageError
from .trees import Parser

DEFAULT_PARSER = "spacy:en_core_web_lg"
_BACKENDS = {"spacy": ".spacy_parser", "stanza": ".stanza_parser"}


class ParserId(BaseModel, frozen=True):
    """`spec` says where to find a parser; `identity` is the same wherever it is found."""

    spec: str
    identity: str


def _backend(spec: str) -> tuple[ModuleType, str]:
    kind, _, name = spec.partition(":")
    if kind not in _BACKENDS or not name:
        raise UsageError(f"{spec!r} names no parser. Write spacy:NAME or stanza:PACKAGE.")
    return import_module(_BACKENDS[kind], __name__), name


def find_parser(spec: str) -> ParserId:
    """Identify a parser without loading it, fetching its model if need be."""
    backend, name = _backend(spec)
    location, identity = backend.identify(name)
    return ParserId(spec=f"{spec.partition(':')[0]}:{location}", identity=identity)


def find_same_parser(needed: ParserId, spec: str | None = None) -> ParserId:
    """Find the parser that a model was trained with, at `spec` if it has moved."""
    found = find_parser(spec or needed.spec)
    if found.identity != needed.identity:
        raise RelexError(
            f"The model was trained on parses by {needed.identity}, but {found.spec} is "
            f"{found.identity}. Point --parser at the same parser model, or train again."
        )
    return found


@lru_cache(maxsize=2)
def load_parser(parser: ParserId) -> Parser:
    """Load a parser, once for each process."""
    backend, name = _backend(find_same_parser(parser).spec)
    loaded: Parser = backend.load(name)
    return loaded
