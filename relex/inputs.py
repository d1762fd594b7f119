"""From the INPUT arguments to groups of files, and from a group to checked records."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from . import storage
from .documents import Document, Place
from .errors import RelexError, UsageError
from .formats import FORMATS, detect
from .formats.archives import is_archive, unpack
from .formats.checks import check
from .formats.records import InputFile, Record, Reject
from .hashing import number

_SMALL_FILE_BYTES = 64_000
_MEAN_GROUP_FILES = 256


@dataclass(frozen=True)
class FileGroup:
    """One large file, or a run of small ones, read by one worker.

    Files that the user `named` must be readable. Others may be notes that lie in the same folder.
    """

    paths: tuple[str, ...]
    named: bool


def find_groups(argument: str) -> list[FileGroup]:
    """Return the files that a file name, folder or glob stands for, in groups."""
    place = storage.at(argument)
    if place.size(argument) is not None:
        return [FileGroup((argument,), named=True)]
    sizes = _visible(place.files(argument), argument)
    named = not sizes
    if named and any(mark in argument for mark in "*?["):
        sizes = {
            path: size for path in place.glob(argument) if (size := place.size(path)) is not None
        }
    if not sizes:
        raise UsageError(f"{argument}: there is no such file, and no folder or pattern with files.")

    groups, small = [], list[str]()
    for path, size in sizes.items():
        if size <= _SMALL_FILE_BYTES:
            small.append(path)
        if small and (
            size > _SMALL_FILE_BYTES or number(PurePosixPath(path).name) % _MEAN_GROUP_FILES == 0
        ):
            groups.append(FileGroup(tuple(small), named))
            small = []
        if size > _SMALL_FILE_BYTES:
            groups.append(FileGroup((path,), named))
    return [*groups, FileGroup(tuple(small), named)] if small else groups


def _visible(sizes: Mapping[str, int], folder: str) -> dict[str, int]:
    return {path: size for path, size in sizes.items() if "/." not in path[len(folder) :]}


def check_format(name: str | None) -> None:
    if name is not None and name not in FORMATS:
        raise UsageError(f"There is no format {name!r}. Choose from {', '.join(FORMATS)}.")


@dataclass
class Reader:
    """Reads groups of files, and notes what it learns about them on the way."""

    format: str | None = None
    formats: set[str] = field(default_factory=set)
    unlabelled: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_format(self.format)

    def read(self, group: FileGroup) -> Iterator[Record]:
        for path in group.paths:
            with ExitStack() as stack:
                file = InputFile(path, stack.enter_context(storage.local_copy(path)))
                if is_archive(path):
                    for member in unpack(file, stack.enter_context(storage.scratch())):
                        yield from self._read_file(member, named=False)
                else:
                    yield from self._read_file(file, group.named)

    def _read_file(self, file: InputFile, named: bool) -> Iterator[Record]:
        name = self.format or detect(file)
        if name is None:
            if not named:
                yield Reject("file", Place(file.name), "its format is not known.")
                return
            if not any(line.strip() for _, line in file.lines()):
                raise RelexError(f"{file.name} is empty.")
            raise RelexError(
                f"{file.name}: its format is not known. Give --format, one of {', '.join(FORMATS)}."
            )
        self.formats.add(name)
        counts: Counter[str] = Counter()
        first: dict[str, Reject] = {}
        for raw in FORMATS[name].read(file):
            for record in check(raw) if isinstance(raw, Document) else [raw]:
                if isinstance(record, Document):
                    counts["kept"] += 1
                    counts["relations"] += len(record.relations or ())
                else:
                    counts[record.kind] += 1
                    first.setdefault(record.kind, record)
                yield record
        kept, rejected = counts["kept"], counts["document"]
        if not kept and not rejected:
            raise RelexError(
                f"{file.name} holds no {name} documents. {first.get('line', '')}".strip()
            )
        if not kept or (rejected > 10 and rejected > 0.01 * (kept + rejected)):
            raise RelexError(
                f"{file.name}: {rejected:,} of its {kept + rejected:,} documents are faulty, too "
                f"many to go on. The first:\n{first['document']}"
            )
        if FORMATS[name].implicit_labels and not counts["relations"]:
            self.unlabelled.append(file.name)
