"""Streaming XML that never fetches a DTD or expands an outside entity."""

from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

from ..errors import RelexError
from .records import InputFile

Element: TypeAlias = etree._Element


def elements(file: InputFile, *tags: str) -> Iterator[Element]:
    """Yield each element with one of the tags, and forget it when the next is asked for."""
    with file.open() as stream:
        try:
            for _, element in etree.iterparse(
                stream,
                tag=tags,
                resolve_entities="internal",
                load_dtd=False,
                no_network=True,
                remove_comments=True,
                remove_pis=True,
            ):
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise RelexError(
                f"{file.name} is truncated or not well-formed XML: {error.msg}."
            ) from error
