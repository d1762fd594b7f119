"""Plain text: a file is a document, named by its path within the given folder or archive."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from ..documents import Document, Place
from .records import Format, InputFile, Record, plain_name


def read(file: InputFile) -> Iterator[Record]:
    path = PurePosixPath(plain_name(file.name.removeprefix(f"{file.base}/")))
    yield Document(str(path.with_suffix("")), file.text(), place=Place(file.name))


def _recognises(name: str, head: str) -> bool:
    return name.endswith((".txt", ".text"))


FORMAT = Format(read, _recognises, one_document=True)
