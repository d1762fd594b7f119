"""One module for each input format."""

from . import (
    bioc,
    ddi,
    jats,
    jsonl,
    pubmed,
    pubtator,
    semeval2010,
    semeval2018,
    standoff,
    tabular,
    text,
)
from .records import Format, InputFile, plain_name

# Formats are tried in this order.
FORMATS: dict[str, Format] = {
    "brat": standoff.FORMAT,
    "parquet": tabular.PARQUET,
    "csv": tabular.DELIMITED,
    "bioc-json": bioc.JSON,
    "jsonl": jsonl.FORMAT,
    "pubmed": pubmed.FORMAT,
    "bioc-xml": bioc.XML,
    "jats": jats.FORMAT,
    "ddi": ddi.FORMAT,
    "semeval2018": semeval2018.FORMAT,
    "semeval2018-extraction": semeval2018.EXTRACTION,
    "pubtator": pubtator.FORMAT,
    "pubtator-novelty": pubtator.WITH_NOVELTY,
    "semeval2010": semeval2010.FORMAT,
    "text": text.FORMAT,
}


def companion_paths(path: str) -> list[str]:
    """Return where, by its name, a file's annotations may lie."""
    return [companion for format_ in FORMATS.values() for companion in format_.companions(path)]


def main_path(path: str) -> str:
    """Return the text file that a standoff file annotates, or else the path itself."""
    return f"{path.rpartition('.')[0]}.txt" if path.endswith(standoff.SUFFIXES) else path


def detect(file: InputFile) -> str | None:
    """Return the name of the format that a file's companions, name and first record suggest."""
    if file.companions:
        return next(key for key, format_ in FORMATS.items() if format_.companions(file.name))
    name = plain_name(file.name).lower()
    return next(
        (key for key, format_ in FORMATS.items() if format_.recognises(name, file.head)), None
    )
