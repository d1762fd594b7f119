"""The three Python calls. None starts Beam or Ray."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pyarrow as pa

from . import storage
from .documents import Document
from .entities import MentionSources
from .errors import RelexError
from .formats.records import Columns, Record, Reject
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


@dataclass
class Reading:
    """How input becomes documents."""

    format: str | None = None
    columns: Columns = field(default_factory=Columns)
    mentions: MentionSources = field(default_factory=MentionSources)

    def __post_init__(self) -> None:
        self.reader = Reader(self.format, self.columns)


def read(
    path: AnyPath,
    format: str | None = None,
    *,
    id_column: str | None = None,
    text_column: str | Sequence[str] = (),
    dictionary: Mapping[str, AnyPath] | None = None,
    all_names: bool = False,
    ner: AnyPath | None = None,
    type_map: Mapping[str, str] | None = None,
    drop_mentions: bool = False,
    on_reject: Callable[[Reject], None] = log_reject,
) -> Iterator[Document]:
    """Yield the documents of a file, folder, glob or archive, or of the output of `relex parse`.

    The arguments are the command line's options of those names. Whatever is left out goes to
    `on_reject`, which by default logs a warning. Records come as they stand: revisions, deletions
    and duplicates are settled only by the commands.
    """
    columns = Columns(
        id_column, (text_column,) if isinstance(text_column, str) else tuple(text_column)
    )
    files = tuple((kind, storage.absolute(file)) for kind, file in (dictionary or {}).items())
    renamed = tuple((type_map or {}).items())
    mentions = MentionSources(
        files, all_names, os.fspath(ner) if ner else None, renamed, drop_mentions
    )
    return read_documents([storage.absolute(path)], Reading(format, columns, mentions), on_reject)


def read_documents(
    paths: Sequence[str], reading: Reading, on_reject: Callable[[Reject], None] = log_reject
) -> Iterator[Document]:
    records: Iterator[Record] = (
        record for path in paths for record in _records(path, reading.reader)
    )
    if reading.mentions.identity:
        records = reading.mentions.tag_records(records)
    for record in records:
        if isinstance(record, Document):
            yield record
        elif isinstance(record, Reject):
            on_reject(record)


def _records(path: str, reader: Reader) -> Iterator[Record]:
    if (sources := parsed_sources(path)) is not None:
        for source in sources:
            reader.formats.update(source.formats)
            for number in range(len(source.shards)):
                yield from (parsed.document for _, parsed in read_shard(source.shard_path(number)))
        return
    empty = True
    for group in find_groups(path):
        for record in reader.read(group):
            empty = empty and isinstance(record, Reject)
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
