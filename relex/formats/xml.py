"""Streaming XML that never fetches a DTD or expands an entity of the file's own."""

import re
from collections.abc import Callable, Collection, Iterator
from html.entities import html5
from typing import TypeAlias

from lxml import etree

from ..errors import RelexError
from .records import InputFile

Element: TypeAlias = etree._Element

_MATHML = "{http://www.w3.org/1998/Math/MathML}"
# Other renderings of a formula or picture, which would repeat it.
_UNREAD = {f"{_MATHML}annotation", f"{_MATHML}annotation-xml", "tex-math", "object-id"}
_APART = {"p", "title", "label", "list-item", "break", "br", "def", "term"}


def with_root(*tags: str) -> Callable[[str, str], bool]:
    """Return a `Format.recognises` for XML whose first element has one of the tags."""

    def recognises(name: str, head: str) -> bool:
        first = re.search(r"<(\w[\w.-]*)", re.sub(r"<!--.*?-->", "", head, flags=re.DOTALL))
        return head.lstrip().startswith("<") and first is not None and first[1] in tags

    return recognises


def elements(file: InputFile, *tags: str) -> Iterator[Element]:
    """Yield each element with one of the tags, and forget it when the next is asked for."""
    with file.open() as stream:
        safely = {"resolve_entities": False, "load_dtd": False, "no_network": True}
        try:
            for _, element in etree.iterparse(
                stream, tag=tags, remove_comments=True, remove_pis=True, **safely
            ):
                yield element
                element.clear()
                for part in (element, *element.iterancestors()):
                    while part.getprevious() is not None:
                        del part.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise RelexError(
                f"{file.name} is truncated or not well-formed XML: {error.msg}."
            ) from error


def character(entity: Element) -> str:
    """Return what a standard entity such as `&alpha;` stands for. Any other is a ValueError."""
    if f"{entity.name};" not in html5:
        raise ValueError(f"it uses the entity &{entity.name};, which relex does not expand")
    return html5[f"{entity.name};"]


def exact_text(element: Element | None) -> str:
    """Return an element's text with its white space as it is, for formats that count offsets."""
    return "" if element is None else "".join(_pieces(element, ()))


def prose(element: Element | None, without: Collection[str] = ()) -> str:
    """Return an element's words on one line, through any inline markup."""
    if element is None:
        return ""
    text = "".join(_pieces(element, without)) if len(element) else element.text or ""
    return " ".join(text.split()) if "\n" in text or "  " in text or "\t" in text else text.strip()


def _pieces(element: Element, without: Collection[str]) -> Iterator[str]:
    in_formula = element.tag.startswith(_MATHML)
    yield (element.text or "").strip() if in_formula else element.text or ""
    for child in element:
        if child.tag is etree.Entity:
            yield character(child)
        elif child.tag in without:
            yield " "
        elif child.tag not in _UNREAD:
            # A citation mark must not become part of the word before it.
            gap = " " if child.tag in _APART or child.get("ref-type") == "bibr" else ""
            yield gap + "".join(_pieces(child, without)) + (gap if child.tag in _APART else "")
        yield (child.tail or "").strip() if in_formula else child.tail or ""
