"""Stream XML safely: no entities are expanded, and nothing is fetched."""

import io
from collections.abc import Iterator
from typing import Any

from lxml import etree

from polyseme.base.errors import InputError


def xml_events(stream: io.BufferedReader) -> Iterator[tuple[str, Any]]:
    """("start", element) and ("end", element). libxml2 refuses nesting deeper than 256."""
    events = etree.iterparse(stream, ("start", "end"), resolve_entities=False, no_network=True)
    try:
        _, root = first = next(events)
        declarations = root.getroottree().docinfo.internalDTD
        if declarations is not None and declarations.entities():
            raise InputError(
                f"{stream.name}: it declares XML entities, which are not expanded. Write them out."
            )
        yield first
        yield from events
    except etree.XMLSyntaxError as error:
        cause = str(error.msg).rsplit(", line ", 1)[0].strip().rstrip(".")
        raise InputError(f"{stream.name}, line {error.lineno}: malformed XML: {cause}.") from error


def forget(element: Any) -> None:
    """Free an element that has been read, and its earlier siblings."""
    element.clear(keep_tail=True)
    while element.getprevious() is not None:
        del element.getparent()[0]
