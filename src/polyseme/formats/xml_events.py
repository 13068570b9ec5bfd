"""Stream XML safely: no entities are expanded, and nothing is fetched."""

from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from polyseme.base.errors import InputError


def xml_events(
    stream: IO[bytes], name: str | None = None, *, keeps_entities: bool = False
) -> Iterator[tuple[str, Any]]:
    """("start", element) and ("end", element). libxml2 refuses nesting deeper than 256.

    A file that declares entities is refused, unless the caller `keeps_entities` as nodes.
    """
    name = name or stream.name
    events = etree.iterparse(
        stream,
        ("start", "end"),
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    try:
        _, root = first = next(events)
        declarations = root.getroottree().docinfo.internalDTD
        if not keeps_entities and declarations is not None and declarations.entities():
            raise InputError(
                f"{name}: it declares XML entities, which are not expanded. Write them out."
            )
        yield first
        yield from events
    except etree.XMLSyntaxError as error:
        cause = str(error.msg).rsplit(", line ", 1)[0].strip().rstrip(".")
        raise InputError(f"{name}, line {error.lineno}: malformed XML: {cause}.") from error


def xml_content(stream: IO[bytes], name: str) -> Iterator[tuple[str, Any, str]]:
    """As `xml_events`, with ("text", parent, text) between them, and keeping nothing."""
    last, is_closed = None, False
    for event, element in xml_events(stream, name):
        if last is not None:
            parent = last.getparent() if is_closed else last
            entity = last.getnext() if is_closed else next(iter(last), None)
            if entity is not None and entity.tag is etree.Entity:
                raise InputError(
                    f"{name}, line {parent.sourceline}: the entity {entity.text} is not expanded. "
                    "Write it out."
                )
            if text := last.tail if is_closed else last.text:
                yield "text", parent, text
            if is_closed:
                forget(last)
        yield event, element, ""
        last, is_closed = element, event == "end"


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def forget(element: Any) -> None:
    """Free an element that has been read, and its earlier siblings."""
    element.clear(keep_tail=True)
    while element.getprevious() is not None:
        del element.getparent()[0]
