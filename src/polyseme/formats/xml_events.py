"""Stream XML safely: no entities are expanded, and nothing is fetched."""

from collections.abc import Iterator
from html.entities import html5
from typing import IO, Any, cast

from lxml import etree

from polyseme.base.errors import InputError

# libxml2 has the same limit for a run of text.
LONGEST_TEXT = 10_000_000
# The library's words for its limits name an option that users do not have.
_LIMITS = {
    "Excessive depth": "its elements nest over 256 deep, the limit",
    "Text node too long": f"a run of text is over {LONGEST_TEXT:,} bytes long, the limit",
}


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
        limit = next((ours for theirs, ours in _LIMITS.items() if theirs in cause), None)
        fault = limit or f"malformed XML: {cause}"
        raise InputError(f"{name}, line {error.lineno}: {fault}.") from error


class _Metered:
    """Stops the parser in a stretch with no tag, all of whose entities it would hold."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream, self._name = stream, name
        self.since_tag = 0

    def read(self, size: int) -> bytes:
        if self.since_tag > LONGEST_TEXT + size:
            raise InputError(
                f"{self._name}: over {LONGEST_TEXT:,} bytes lie between two tags, the limit."
            )
        self.since_tag += len(block := self._stream.read(size))
        return block


def xml_content(stream: IO[bytes], name: str) -> Iterator[tuple[str, Any, str]]:
    """As `xml_events`, with ("text", parent, text) between them, and keeping nothing."""
    metered = _Metered(stream, name)
    last: Any = None
    is_closed = False
    for event, element in xml_events(cast(IO[bytes], metered), name):
        metered.since_tag = 0
        if last is not None:
            parent = last.getparent() if is_closed else last
            text = (last.tail if is_closed else last.text) or ""
            node = last.getnext() if is_closed else next(iter(last), None)
            if node is not None and node.tag is etree.Entity:
                text += "".join(_entities_from(node, f"{name}, line {parent.sourceline}"))
            if text:
                yield "text", parent, text
            if is_closed:
                forget(last)
        yield event, element, ""
        last, is_closed = element, event == "end"


def _entities_from(node: Any, place: str) -> Iterator[str]:
    """With the text after each. A DTD is never fetched, but its usual names are those of HTML."""
    while node is not None and node.tag is etree.Entity:
        if (character := html5.get(f"{node.name};")) is None:
            raise InputError(f"{place}: the entity {node.text} is not expanded. Write it out.")
        yield character + (node.tail or "")
        node = node.getnext()


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def forget(element: Any) -> None:
    """Free an element that has been read, and its earlier siblings."""
    element.clear(keep_tail=True)
    while element.getprevious() is not None:
        del element.getparent()[0]
