"""PMC's JATS articles: title, abstracts, headings, paragraphs and captions.

Table cells, reference lists and other back matter hold no running text, and are not read.
"""

from collections.abc import Iterator
from pathlib import PurePosixPath

from ..documents import Document, Place
from .records import Format, InputFile, Record, Reject, join_passages, plain_name
from .xml import Element, elements, prose, with_root

_PARTS = (
    "front/article-meta/title-group/article-title | front/article-meta/abstract | body"
    " | floats-group | floats-wrap | sub-article/body"
)
_PASSAGES = {"article-title", "title", "p"}
# What may stand within a paragraph without being part of its sentences.
_INSERTS = {
    "fig",
    "fig-group",
    "table-wrap",
    "list",
    "def-list",
    "boxed-text",
    "disp-quote",
    "fn",
    "supplementary-material",
    "table",
}


def read(file: InputFile) -> Iterator[Record]:
    for article in elements(file, "{*}article"):
        for element in article.iter(f"{{{ns}}}*") if (ns := article.nsmap.get(None)) else ():
            element.tag = element.tag.rpartition("}")[2]
        place = Place(file.name, article.sourceline)
        ids = {
            each.get("pub-id-type"): (each.text or "").strip()
            for each in article.iterfind("front/article-meta/article-id")
        }
        doc_id, namespace = PurePosixPath(plain_name(file.name)).stem, None
        if pmc := ids.get("pmc") or ids.get("pmcid"):
            doc_id, namespace = f"PMC{pmc.removeprefix('PMC')}", "PMC"
        elif kind := next((kind for kind in ("pmid", "doi") if ids.get(kind)), None):
            doc_id, namespace = ids[kind], kind.upper()
        try:
            text, breaks = join_passages(
                text for part in article.xpath(_PARTS) for text in _passages(part)
            )
        except ValueError as error:
            yield Reject("document", place, f"{error}.", doc_id)
        else:
            yield Document(doc_id, text, breaks=breaks, namespace=namespace, place=place)


def _passages(element: Element, within_passage: bool = False) -> Iterator[str]:
    if element.tag in ("table", "ref-list"):
        return
    within_passage = within_passage and element.tag not in _INSERTS
    if element.tag in _PASSAGES and not within_passage:
        within_passage = True
        yield prose(element, without=_INSERTS)
    for child in element:
        yield from _passages(child, within_passage)


FORMAT = Format(read, with_root("article", "pmc-articleset"), one_document=True)
