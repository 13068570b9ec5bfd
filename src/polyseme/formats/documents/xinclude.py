"""An XML document as one stream of events, with the files that it includes."""

import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from polyseme.base.errors import InputError
from polyseme.base.files import HEAD_BYTES, open_bytes, suffix_of
from polyseme.formats.decoding import decode_blocks
from polyseme.formats.documents.flow import Omissions
from polyseme.formats.xml_events import local_name, xml_content

DEEPEST = 16
_NAMESPACE = "http://www.w3.org/2001/XInclude"
_INCLUDE = f"{{{_NAMESPACE}}}include"
_NONE: Mapping[str, str] = {}


class XmlEvent(NamedTuple):
    """`step` is 1 at an element's start, -1 at its end, and 0 for text, whose `name` is empty."""

    step: int
    name: str = ""
    attributes: Mapping[str, str] = _NONE
    text: str = ""


def skip_element(events: Iterator[XmlEvent]) -> bool:
    """Passes over the rest of an element that has just started. Did it hold any text?"""
    has_text = False
    for event in rest_of_element(events):
        has_text = has_text or bool(event.text.strip())
    return has_text


def rest_of_element(events: Iterator[XmlEvent]) -> Iterator[XmlEvent]:
    """What lies in an element that has just started. Its end is consumed, and not yielded."""
    depth = 1
    for event in events:
        if not (depth := depth + event.step):
            return
        yield event


def _own_events(stream: io.BufferedReader) -> Iterator[XmlEvent]:
    for kind, element, text in xml_content(stream, stream.name):
        if kind == "text":
            yield XmlEvent(0, text=text)
        else:
            name = _INCLUDE if element.tag == _INCLUDE else local_name(element)
            yield XmlEvent(1 if kind == "start" else -1, name, dict(element.items()))


def _place(include: XmlEvent, file: Path, folder: Path) -> Path:
    """A document may not have us read anything outside its own folder, or on the network."""
    href = include.attributes.get("href", "")
    path = file.parent / unquote(href).replace("\0", "")
    if not href or "xpointer" in include.attributes:
        cause = "only whole files are included, with no xpointer"
    elif urlsplit(href.partition("/")[0]).scheme or not path.resolve().is_relative_to(folder):
        cause = "it is outside the document's folder"
    elif not path.is_file():
        cause = "there is no such file"
    else:
        return path
    raise InputError(f"{file}: it includes {href!r}, but {cause}.")


class Inclusions:
    """Follows each xi:include of one document."""

    def __init__(self, file: str, omissions: Omissions) -> None:
        self._folder, self._omissions = Path(file).parent.resolve(), omissions
        self._includers: set[Path] = set()
        self._in_header = False

    def events(self, stream: io.BufferedReader, depth: int = 0) -> Iterator[XmlEvent]:
        events, file = _own_events(stream), Path(stream.name)
        for event in events:
            if event.name == "teiHeader":
                self._in_header = event.step == 1
            if event.name != _INCLUDE:
                yield event
                continue
            skip_element(events)
            self._includers.add(file.resolve())
            try:
                path = _place(event, file, self._folder)
            except InputError:
                # Headers often share a licence from elsewhere, and hold none of the text.
                if not self._in_header:
                    raise
                self._omissions["files that its header includes"] += 1
                continue
            # Otherwise a few small files could include each other without end.
            if path.resolve() in self._includers:
                raise InputError(f"{file}: {path} includes other files, and is included again.")
            if depth == DEEPEST:
                raise InputError(f"{file}: files include each other over {DEEPEST} deep.")
            with open_bytes(path) as included:
                if event.attributes.get("parse") == "text":
                    blocks = decode_blocks(included, event.attributes.get("encoding"))
                    yield from (XmlEvent(0, text=block) for block in blocks)
                else:
                    yield from self.events(included, depth + 1)


def included_files(path: Path) -> list[Path]:
    """All that a file includes, directly or not. Faults are reported when it is read."""
    folder, found = path.parent.resolve(), {path.resolve(): path}
    waiting = [path]
    while waiting:
        for include in _includes_in(file := waiting.pop()):
            with suppress(InputError):
                if (own := _place(include, file, folder)).resolve() not in found:
                    found[own.resolve()] = own
                    waiting.append(own)
    return list(found.values())[1:]


def _includes_in(path: Path) -> Iterator[XmlEvent]:
    if suffix_of(path) in (".xml", ".tei") and path.is_file():
        with suppress(InputError), open_bytes(path) as stream:
            if _may_include(path):
                yield from (e for e in _own_events(stream) if e.name == _INCLUDE and e.step == 1)


def _may_include(path: Path) -> bool:
    """Far quicker than parsing. TEI may first name the namespace after a long header."""
    namespace = _NAMESPACE.encode()
    with open_bytes(path) as stream:
        # UTF-16 without its NULs is ASCII, as far as these names go.
        blocks = (raw.replace(b"\0", b"") for raw in iter(partial(stream.read, HEAD_BYTES), b""))
        seen = next(blocks, b"")
        if b"TEI" in seen or b"teiCorpus" in seen:
            while namespace not in seen and (block := next(blocks, None)) is not None:
                seen = seen[-len(namespace) :] + block
    return namespace in seen
