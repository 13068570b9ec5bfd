"""What the readers of dictionaries in XML share."""

import io
from collections.abc import Collection, Iterator
from typing import IO, Any, cast

from polyseme.base.errors import InputError
from polyseme.formats.dictionaries.records import one_line
from polyseme.formats.xml_events import forget, local_name, xml_events

Element = Any
_XML_ID, XML_LANG = (f"{{http://www.w3.org/XML/1998/namespace}}{name}" for name in ("id", "lang"))

_LARGEST_ENTRY = 200_000


class _WithPlainIds:
    """Renames xml:id, as the parser refuses a file that repeats one, and drafts often do."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream, self.name = stream, stream.name

    def read(self, size: int) -> bytes:
        block = self._stream.read(size)
        # The name must not be cut in two.
        block += self._stream.read(len(b"xml:id")) if b"x" in block[-len(b"xml:id") :] else b""
        return block.replace(b"xml:id", b"xml_id")


def whole_elements(
    stream: io.BufferedReader, names: Collection[str], *, keeps_entities: bool = False
) -> Iterator[tuple[Element, str]]:
    """Each outermost element with one of these names, and its place. Only one is held at a time."""
    outermost: Element = None
    size = 0
    for event, element in xml_events(
        cast(IO[bytes], _WithPlainIds(stream)), keeps_entities=keeps_entities
    ):
        if event == "start":
            if outermost is None and local_name(element) in names:
                outermost, size = element, 0
            elif outermost is not None and (size := size + 1) > _LARGEST_ENTRY:
                raise InputError(
                    f"{stream.name}, line {outermost.sourceline}: this entry has more than "
                    f"{_LARGEST_ENTRY:,} elements, the limit."
                )
        elif element is outermost:
            yield element, f"{stream.name}, line {element.sourceline}"
            outermost = None
            forget(element)
        elif outermost is None and element.getparent() is not None:
            forget(element)


def children(element: Element, *names: str) -> list[Element]:
    return list(element.iterchildren(*(f"{{*}}{name}" for name in names)))


def id_of(element: Element) -> str:
    """A file in UTF-16 keeps the attribute's own name."""
    return str(element.get("xml_id") or element.get(_XML_ID, ""))


def text_of(element: Element) -> str:
    return one_line("".join(element.itertext()))
