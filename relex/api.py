"""The three Python calls. None starts Beam or Ray."""

import logging
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from . import storage
from .documents import Document
from .errors import RelexError
from .formats.records import Reject
from .inputs import Reader, find_groups
from .rules import RuleSet
from .shards.rows import read_shard
from .shards.sources import parsed_sources
from .store import Store

if TYPE_CHECKING:
    from .models.model import Model
    from .models.settings import Vote

AnyPath = str | os.PathLike[str]


def log_reject(reject: Reject) -> None:
    logging.getLogger("relex").warning("Rejected %s: %s", reject.kind, reject)


def read(
    path: AnyPath, format: str | None = None, on_reject: Callable[[Reject], None] = log_reject
) -> Iterator[Document]:
    """Yield the documents of a file, folder, glob or archive, or of the output of `relex parse`.

    Whatever is left out goes to `on_reject`, which by default logs a warning.
    """
    return read_with(Reader(format), storage.absolute(path), on_reject)


def read_with(reader: Reader, path: str, on_reject: Callable[[Reject], None]) -> Iterator[Document]:
    if (sources := parsed_sources(path)) is not None:
        for source in sources:
            reader.formats.update(source.formats)
            for number in range(len(source.shards)):
                yield from (parsed.document for _, parsed in read_shard(source.shard_path(number)))
        return
    empty = True
    for group in find_groups(path):
        for record in reader.read(group):
            if isinstance(record, Reject):
                on_reject(record)
            else:
                empty = False
                yield record
    if empty:
        raise RelexError(f"{path} holds no documents in a format that relex knows.")


def load(
    model: AnyPath,
    parser: str | None = None,
    vote: "Vote | None" = None,
    rules: str | None = None,
    hierarchy: AnyPath | None = None,
) -> "Model":
    """Load a model folder. The other arguments are `relex extract`'s options of those names."""
    from .models.folder import ModelInfo
    from .models.model import Model

    folder = storage.absolute(model)
    rule_set = RuleSet(rules, storage.absolute(hierarchy) if hierarchy else None) if rules else None
    return Model(folder, ModelInfo.load(folder), parser, vote, rule_set)


def read_relations(store: AnyPath) -> pa.Table:
    """Return the relations of a store's latest release."""
    return Store(storage.absolute(store)).relations()
