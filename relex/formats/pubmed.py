"""PubMed XML: baseline and update files, search exports, books, and the older MEDLINE sets."""

from collections.abc import Iterator

from ..documents import Document, Place
from .records import Deletion, Format, InputFile, Record, Reject, join_passages
from .xml import Element, elements, prose, with_root

_ROOTS = ("PubmedArticleSet", "PubmedArticle", "MedlineCitationSet", "BookDocumentSet")
_DELETIONS = ("DeleteCitation", "DeleteDocument")


def read(file: InputFile) -> Iterator[Record]:
    for element in elements(file, "MedlineCitation", "BookDocument", *_DELETIONS):
        place = Place(file.name, element.sourceline)
        try:
            if element.tag in _DELETIONS:
                yield from (Deletion(*_identity(pmid), place) for pmid in element.iter("PMID"))
            else:
                yield _document(element, place)
        except ValueError as error:
            yield Reject("document", place, f"{error}.", element.findtext("PMID"))


def _child(element: Element | None, tag: str) -> Element | None:
    """As `find`, in a third of its time."""
    return None if element is None else next(element.iterchildren(tag), None)


def _identity(pmid: Element | None) -> tuple[str, int]:
    if pmid is None or not prose(pmid):
        raise ValueError("it has no PMID")
    version = pmid.get("Version", "1")
    if not (version.isdecimal() and len(version) < 9):
        raise ValueError(f"its Version, {version!r}, is no number")
    return prose(pmid), int(version)


def _document(citation: Element, place: Place) -> Document:
    pmid, version = _identity(_child(citation, "PMID"))
    article = citation if citation.tag == "BookDocument" else _child(citation, "Article")
    title = prose(_child(article, "ArticleTitle")) or prose(
        _child(_child(article, "Book"), "BookTitle")
    )
    abstract = _child(article, "Abstract")
    if abstract is None:
        others = citation.iterchildren("OtherAbstract")
        abstract = next((other for other in others if other.get("Language", "eng") == "eng"), None)
    sections = () if abstract is None else abstract.iterchildren("AbstractText")
    text, breaks = join_passages([title, *map(prose, sections)])
    return Document(pmid, text, breaks=breaks, namespace="PMID", version=version, place=place)


FORMAT = Format(read, with_root(*_ROOTS))
