"""From the INPUT arguments to groups of files, and from a group to checked records."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from . import storage
from .documents import Document, Place
from .errors import RelexError, UsageError
from .formats import FORMATS, companion_paths, detect, main_path
from .formats.archives import is_archive, unpack
from .formats.checks import check
from .formats.records import InputFile, Record, Reject
from .hashing import number

_SMALL_FILE_BYTES = 64_000
_MEAN_GROUP_FILES = 256

Bundle = tuple[str, ...]  # a file, then the companions that hold its annotations


@dataclass(frozen=True)
class FileGroup:
    """One large file, or a run of small ones, read by one worker.

    Files that the user `named` must be readable. Others may be notes that lie in the same folder.
    """

    bundles: tuple[Bundle, ...]
    named: bool

    @property
    def paths(self) -> list[str]:
        return [path for bundle in self.bundles for path in bundle]


def find_groups(argument: str) -> list[FileGroup]:
    """Return the files that a file name, folder or glob stands for, in groups."""
    place = storage.at(argument)
    exists: Callable[[str], bool]
    named, exists = True, storage.exists
    if (size := place.size(argument)) is not None:
        sizes = {argument: size}
    elif sizes := {
        path: size
        for path, size in place.files(argument).items()
        if "/." not in path[len(argument) :]
    }:
        named, exists = False, sizes.__contains__
    elif any(mark in argument for mark in "*?["):
        sizes = {
            path: size for path in place.glob(argument) if (size := place.size(path)) is not None
        }
    if not sizes:
        raise UsageError(f"{argument}: there is no such file, and no folder or pattern with files.")

    runs: list[list[Bundle]] = [[]]
    for bundle in _bundles(sizes, exists):
        if sizes.get(bundle[0], 0) > _SMALL_FILE_BYTES:
            runs += [[bundle], []]
        else:
            runs[-1].append(bundle)
            if number(PurePosixPath(bundle[0]).name) % _MEAN_GROUP_FILES == 0:
                runs.append([])
    return [FileGroup(tuple(run), named) for run in runs if run]


def _bundles(paths: Iterable[str], exists: Callable[[str], bool]) -> list[Bundle]:
    mains = dict.fromkeys(
        main if (main := main_path(path)) != path and exists(main) else path for path in paths
    )
    bundles = [(main, *filter(exists, companion_paths(main))) for main in mains]
    companions = {path for bundle in bundles for path in bundle[1:]}
    return [bundle for bundle in bundles if bundle[0] not in companions]


def check_format(name: str | None) -> None:
    if name is not None and name not in FORMATS:
        raise UsageError(f"There is no format {name!r}. Choose from {', '.join(FORMATS)}.")


@dataclass
class _Tally:
    """Counts records by kind, and fails where too many documents are faulty."""

    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, Reject] = field(default_factory=dict)

    def add(self, record: Record) -> None:
        if isinstance(record, Reject):
            self.counts[record.kind] += 1
            self.first.setdefault(record.kind, record)
        else:
            self.counts["kept"] += 1
            self.counts["relations"] += len(record.relations or ())

    def judge(self, name: str) -> None:
        kept, rejected = self.counts["kept"], self.counts["document"]
        if rejected and (not kept or (rejected > 10 and rejected > 0.01 * (kept + rejected))):
            raise RelexError(
                f"{name}: {rejected:,} of its {kept + rejected:,} documents are faulty, too many "
                f"to go on. The first:\n{self.first['document']}"
            )


@dataclass
class Reader:
    """Reads groups of files, and notes what it learns about them on the way."""

    format: str | None = None
    formats: set[str] = field(default_factory=set)
    unlabelled: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_format(self.format)

    def read(self, group: FileGroup) -> Iterator[Record]:
        singles = _Tally()  # Files that hold one document each are judged together.
        for bundle in group.bundles:
            with ExitStack() as stack:
                files = {
                    path: InputFile(path, stack.enter_context(storage.local_copy(path)))
                    for path in bundle
                }
                bundles, named = [bundle], group.named
                if is_archive(bundle[0]):
                    members = unpack(files[bundle[0]], stack.enter_context(storage.scratch()))
                    files = {member.name: member for member in members}
                    bundles, named = _bundles(files, files.__contains__), False
                for main, *companions in bundles:
                    file = replace(
                        files[main], companions=tuple(files[path] for path in companions)
                    )
                    yield from self._read_file(file, named, singles)
        singles.judge(
            group.paths[0] if len(group.bundles) == 1 else str(PurePosixPath(group.paths[0]).parent)
        )

    def _read_file(self, file: InputFile, named: bool, singles: _Tally) -> Iterator[Record]:
        name = self.format if named and self.format else detect(file)
        if name is None and not named:
            yield Reject("file", Place(file.name), "its format is not known.")
            return
        name = self.format or name
        if name is None:
            if not any(line.strip() for _, line in file.lines()):
                raise RelexError(f"{file.name} is empty.")
            raise RelexError(
                f"{file.name}: its format is not known. Give --format, one of {', '.join(FORMATS)}."
            )
        self.formats.add(name)
        format_ = FORMATS[name]
        tally = singles if format_.one_document else _Tally()
        for raw in format_.read(file):
            for record in check(raw) if isinstance(raw, Document) else [raw]:
                tally.add(record)
                yield record
        if not tally.counts["kept"] and not tally.counts["document"]:
            raise RelexError(
                f"{file.name} holds no {name} documents. {tally.first.get('line', '')}".strip()
            )
        if not format_.one_document:
            tally.judge(file.name)
        if format_.implicit_labels and not tally.counts["relations"]:
            self.unlabelled.append(file.name)
