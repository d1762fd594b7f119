"""Zip and tar archives of input files."""

import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from .. import limits
from ..errors import RelexError
from .records import DAMAGE, InputFile, plain_name


def is_archive(name: str) -> bool:
    return plain_name(name).lower().endswith((".tar", ".tgz", ".zip"))


def unpack(archive: InputFile, folder: str) -> list[InputFile]:
    """Unpack an archive's plain files, under numbers: their own names may point anywhere."""
    budget = (
        limits.ARCHIVE_FREE_BYTES + limits.ARCHIVE_EXPANSION * Path(archive.path).stat().st_size
    )
    files: list[InputFile] = []
    try:
        for name, chunks in _members(archive):
            name = str(PurePosixPath(name))
            if "/." in f"/{name}".replace("/..", ""):
                continue
            files.append(InputFile(f"{archive.name}/{name}", f"{folder}/{len(files)}"))
            with open(files[-1].path, "wb") as target:
                for chunk in chunks:
                    budget -= target.write(chunk)
                    if budget < 0:
                        raise RelexError(
                            f"{archive.name} unpacks to over {limits.ARCHIVE_EXPANSION} times its "
                            "size, which is the limit. If you trust it, unpack it yourself."
                        )
    except (tarfile.TarError, zipfile.BadZipFile, RuntimeError, *DAMAGE) as error:
        raise RelexError(f"{archive.name} is truncated or unreadable: {error}") from error
    return sorted(files, key=lambda file: file.name)


def _members(archive: InputFile) -> Iterator[tuple[str, Iterator[bytes]]]:
    def chunks(stream: IO[bytes]) -> Iterator[bytes]:
        return iter(lambda: stream.read(1 << 20), b"")

    if archive.name.lower().endswith(".zip"):
        with zipfile.ZipFile(archive.path) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    yield entry.filename, chunks(zipped.open(entry))
        return
    with archive.open() as stream, tarfile.open(fileobj=stream, mode="r|*") as tar:
        for member in tar:
            if member.isfile() and (content := tar.extractfile(member)):
                yield member.name, chunks(content)
        stream.read(1 << 20)  # A compressed file's checksum is tested only at its very end.
