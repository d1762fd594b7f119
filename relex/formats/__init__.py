"""One module for each input format."""

from . import jsonl, pubtator, semeval2010
from .records import Format, InputFile, plain_name

# Formats are tried in this order.
FORMATS: dict[str, Format] = {
    "jsonl": jsonl.FORMAT,
    "pubtator": pubtator.FORMAT,
    "semeval2010": semeval2010.FORMAT,
}


def detect(file: InputFile) -> str | None:
    """Return the name of the format that a file's name and first record suggest."""
    with file.open() as stream:
        head = stream.read(8192).decode("utf-8-sig", errors="replace").replace("\r", "\n")
    name = plain_name(file.name).lower()
    return next((key for key, format_ in FORMATS.items() if format_.recognises(name, head)), None)
