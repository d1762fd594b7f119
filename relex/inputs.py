"""From the INPUT arguments to groups of files, and from a group to checked records."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from . import storage
from .documents import Document, Place
from .errors import RelexError, UsageError
from .formats import FORMATS, companion_paths, detect, main_path
from .formats.archives import is_archive, unpack
from .formats.checks import check
from .formats.records import Columns, Deletion, InputFile, Record, Reject
from .hashing import number

_SMALL_FILE_BYTES = 64_000
_FEW_ARGUMENTS = 32
_MEAN_GROUP_FILES, _MAX_GROUP_FILES = 256, 1024

Bundle = tuple[str, ...]  # a file, then the companions that hold its annotations


@dataclass(frozen=True)
class FileGroup:
    """One large file, or a run of small ones, read by one worker.

    Files that the user `named` must be readable. Others may be notes that lie in the same folder.
    """

    bundles: tuple[Bundle, ...]
    named: bool
    base: str  # the folder that was given, or that the named files lie in

    @property
    def paths(self) -> list[str]:
        return [path for bundle in self.bundles for path in bundle]


def find_groups(*arguments: str, outside: str | None = None) -> list[FileGroup]:
    """Return the files that file names, folders and globs stand for, each once, in groups.

    A run names its output folder as `outside`, since that may lie within an input.
    """
    runs: list[tuple[list[Bundle], bool, str]] = []
    seen, is_open = set[str](), False
    for argument in arguments:
        sizes, named, base = _list(argument)
        skips_output = f"{outside}".startswith(f"{base}/")
        # A few arguments keep groups of their own, so that --append knows each again.
        is_open = is_open and len(arguments) > _FEW_ARGUMENTS
        for bundle in _bundles(sizes, storage.exists if named else sizes.__contains__):
            if bundle[0] in seen or (skips_output and bundle[0].startswith(f"{outside}/")):
                continue
            seen.update(bundle)
            small = sizes.get(bundle[0], 0) <= _SMALL_FILE_BYTES
            if not (is_open and small and runs[-1][1:] == (named, base)):
                runs.append(([], named, base))
            runs[-1][0].append(bundle)
            ends = number(bundle[0].removeprefix(base)) % _MEAN_GROUP_FILES == 0
            is_open = small and not ends and len(runs[-1][0]) < _MAX_GROUP_FILES
    return [FileGroup(tuple(bundles), named, base) for bundles, named, base in runs]


def _list(argument: str) -> tuple[dict[str, int], bool, str]:
    """Return an argument's files with their sizes, whether it names them, and their base."""
    place = storage.at(argument)
    if (size := place.size(argument)) is not None:
        return {argument: size}, True, argument.rpartition("/")[0]
    if sizes := {
        p: size for p, size in place.files(argument).items() if "/." not in p[len(argument) :]
    }:
        return sizes, False, argument
    fixed, *pattern = re.split(r"[*?\[]", argument)
    matches = sorted({*place.glob(argument), *place.glob(f"{argument}/**/*")}) if pattern else []
    if sizes := {path: size for path in matches if (size := place.size(path)) is not None}:
        return sizes, True, fixed.rpartition("/")[0]
    raise UsageError(f"{argument}: there is no such file, and no folder or pattern with files.")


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
        elif isinstance(record, Deletion):
            self.counts["deletions"] += 1
        else:
            self.counts["kept"] += 1
            self.counts["relations"] += len(record.relations or ())

    def judge(self, name: str) -> None:
        if self.counts["document"]:
            judge(name, self.counts["kept"], self.counts["document"], str(self.first["document"]))


def judge(name: str, kept: int, rejected: int, first: str) -> None:
    """Fail if a file's rejected documents are all of it, or over both 10 and 1%."""
    if not kept or (rejected > 10 and rejected > 0.01 * (kept + rejected)):
        raise RelexError(
            f"{name}: {rejected:,} of its {kept + rejected:,} documents are faulty, too many to go "
            f"on. The first:\n{first}"
        )


@dataclass
class Reader:
    """Reads groups of files, and notes what it learns about them on the way."""

    format: str | None = None
    columns: Columns = field(default_factory=Columns)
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
                bundles, named, base = [bundle], group.named, group.base
                if is_archive(bundle[0]):
                    members = unpack(files[bundle[0]], stack.enter_context(storage.scratch()))
                    files = {member.name: member for member in members}
                    bundles, named = _bundles(files, files.__contains__), False
                    base = bundle[0] if group.named else base
                for main, *companions in bundles:
                    others = tuple(files[path] for path in companions)
                    file = replace(files[main], companions=others, base=base, columns=self.columns)
                    yield from self._read_file(file, named, singles)
        singles.judge(group.paths[0] if len(group.bundles) == 1 else group.base)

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
        if not any(tally.counts[kind] for kind in ("kept", "document", "deletions")):
            raise RelexError(
                f"{file.name} holds no {name} documents. {tally.first.get('line', '')}".strip()
            )
        if not format_.one_document:
            tally.judge(file.name)
        if format_.implicit_labels and not tally.counts["relations"]:
            self.unlabelled.append(file.name)
