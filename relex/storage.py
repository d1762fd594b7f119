"""Local folders and S3 behind one interface. A file appears whole or not at all."""

import glob
import os
import posixpath
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from .errors import UsageError
from .hashing import file_digest


class Storage(Protocol):
    """What relex needs from a place that holds files. A missing file is a FileNotFoundError."""

    def read(self, path: str) -> bytes: ...

    def size(self, path: str) -> int | None:
        """Return a file's size in bytes, or None if there is no such file."""

    def fingerprint(self, path: str) -> str:
        """Return a text that changes whenever the file's content does."""

    def files(self, folder: str) -> dict[str, int]:
        """Return the path and size of every file at any depth, sorted by path."""

    def glob(self, pattern: str) -> list[str]: ...

    def delete(self, path: str) -> None:
        """Delete a file if it is there."""

    def local_copy(self, path: str) -> AbstractContextManager[str]:
        """Lend a local file with the same content."""

    def writing(self, path: str) -> AbstractContextManager[str]:
        """Lend a local file to fill, which becomes `path` unless the block raises."""

    def swap(self, path: str, expected: bytes | None, content: bytes) -> bool:
        """Write a file only if it still holds `expected` (None: is absent); say if it did."""


class LocalStorage:
    def read(self, path: str) -> bytes:
        return Path(path).read_bytes()

    def size(self, path: str) -> int | None:
        return os.path.getsize(path) if os.path.isfile(path) else None

    def fingerprint(self, path: str) -> str:
        return file_digest(path)

    def files(self, folder: str) -> dict[str, int]:
        paths = (path for path in self.glob(f"{glob.escape(folder)}/**/*") if os.path.isfile(path))
        return {path: os.path.getsize(path) for path in paths}

    def glob(self, pattern: str) -> list[str]:
        return sorted(glob.glob(pattern, recursive=True))

    def delete(self, path: str) -> None:
        Path(path).unlink(missing_ok=True)

    @contextmanager
    def local_copy(self, path: str) -> Iterator[str]:
        yield path

    @contextmanager
    def writing(self, path: str) -> Iterator[str]:
        target = Path(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        # Hidden, so that neither relex nor a Parquet reader lists what a killed run left.
        draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            yield str(draft)
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def swap(self, path: str, expected: bytes | None, content: bytes) -> bool:
        from filelock import FileLock

        target = Path(path)
        with FileLock(target.with_name(f".{target.name}.lock")):
            if read_if_present(path) != expected:
                return False
            write(path, content)
        return True


def is_remote(path: str) -> bool:
    return "://" in path


def at(path: str) -> Storage:
    """Return the storage that holds a path."""
    if not is_remote(path):
        return LocalStorage()
    if not path.startswith("s3://"):
        raise UsageError(f"{path}: relex reads and writes local paths and s3:// ones only.")
    from .s3 import S3Storage

    return S3Storage()


def absolute(path: str | os.PathLike[str], base: str = ".") -> str:
    """Return a path that means the same in every process, with no trailing slash."""
    path = os.fspath(path)
    if is_remote(path):
        return path.rstrip("/")
    if is_remote(base) and not os.path.isabs(path):
        return f"s3://{posixpath.normpath(posixpath.join(base.removeprefix('s3://'), path))}"
    return os.path.abspath(os.path.join(base, os.path.expanduser(path)))


def read(path: str) -> bytes:
    return at(path).read(path)


def read_if_present(path: str) -> bytes | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        return read(path)
    return None


def exists(path: str) -> bool:
    return at(path).size(path) is not None


def files(folder: str) -> dict[str, int]:
    return at(folder).files(folder)


def delete(path: str) -> None:
    at(path).delete(path)


def delete_folder(folder: str) -> None:
    if is_remote(folder):
        for path in files(folder):
            delete(path)
    else:
        shutil.rmtree(folder, ignore_errors=True)


def local_copy(path: str) -> AbstractContextManager[str]:
    return at(path).local_copy(path)


def writing(path: str) -> AbstractContextManager[str]:
    return at(path).writing(path)


def write(path: str, content: bytes) -> None:
    with writing(path) as draft:
        Path(draft).write_bytes(content)


def copy(source: str, target: str) -> None:
    with local_copy(source) as original, writing(target) as draft:
        shutil.copyfile(original, draft)


def scratch() -> AbstractContextManager[str]:
    """Lend a temporary local folder."""
    return tempfile.TemporaryDirectory(prefix="relex-")
