"""Relation extraction: `read` documents, `load` a model, `read_relations` from a store."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import load, read, read_relations
    from .documents import Document, Mention, Relation
    from .errors import RelexError

__all__ = ["Document", "Mention", "Relation", "RelexError", "load", "read", "read_relations"]
_HOMES = {
    "Document": "documents",
    "Mention": "documents",
    "Relation": "documents",
    "RelexError": "errors",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line can set thread counts before NumPy loads."""
    if name not in __all__:
        raise AttributeError(f"module 'relex' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES.get(name, 'api')}", __name__), name)
