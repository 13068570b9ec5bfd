"""A TEI document or corpus: each document's reading text, with what its header says of it."""

import io
import logging
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import IO

from polyseme.formats.columns import ReadOptions
from polyseme.formats.documents.flow import PARAGRAPH, Omissions
from polyseme.formats.documents.tei_header import TeiHeader
from polyseme.formats.documents.tei_text import TeiText, one_reading
from polyseme.formats.documents.xinclude import Inclusions, XmlEvent, rest_of_element
from polyseme.formats.metadata import Part, Piece

logger = logging.getLogger(__name__)

ROOTS = ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2")
_BLOCK = 1 << 16
_ID = "{http://www.w3.org/XML/1998/namespace}id"


class _Document:
    """A <sourceDoc> has the words of the <text> again, page by page. So it waits in the `spool`,
    and is read only if the document turns out to have no other text.
    """

    def __init__(self, omissions: Omissions, spool: IO[str]) -> None:
        self._omissions, self._spool = omissions, spool
        self._text, self._has_text = TeiText(omissions), False

    def meet(self, event: XmlEvent, events: Iterator[XmlEvent]) -> str:
        """Any text that is ready."""
        if event.name == "sourceDoc":
            source, inside = TeiText(self._omissions), rest_of_element(events)
            for own in inside:
                source.meet(own, inside)
                self._spool.write(source.flow.take())
            if rest := source.flow.finish():
                self._spool.write(rest + PARAGRAPH)
            return ""
        self._text.meet(event, events)
        piece = self._text.flow.take()
        self._has_text |= bool(piece)
        return piece

    def finish(self) -> Iterator[str]:
        """The rest. Any further event is of another document."""
        if piece := self._text.flow.finish():
            yield piece
        if piece or self._has_text:
            self._omissions["transcriptions in <sourceDoc>"] += bool(self._spool.tell())
        else:
            self._spool.seek(0)
            yield from iter(partial(self._spool.read, _BLOCK), "")
        self._has_text = False
        self._spool.seek(0)
        self._spool.truncate()


def read_tei(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    """Each <TEI> of a corpus is a document."""
    file, omissions = stream.name, Omissions()
    events = one_reading(Inclusions(file, omissions).events(stream), file, omissions)
    n_documents = 0
    doubts: list[str] = []
    with tempfile.SpooledTemporaryFile(_BLOCK, "w+", encoding="utf-8", newline="") as spool:
        text, part = _Document(omissions, spool), Part(file)
        for position, event in enumerate(events):
            if event.name in ROOTS:
                yield from ((part, piece) for piece in text.finish())
                n_documents += event.step == 1 and event.name.startswith("TEI")
                name = event.attributes.get(_ID) or n_documents
                part = Part(f"{file}#{name}" if position else file)
            elif event.name == "teiHeader":
                header = TeiHeader(rest_of_element(events))
                part = Part(part.source, header.fields)
                if header.doubt:
                    doubts.append("" if doubts else f"{part.source}: {header.doubt}")
            elif piece := text.meet(event, events):
                yield part, piece
        yield from ((part, piece) for piece in text.finish())
    if doubts:
        n_more = len(doubts) - 1
        others = f" The dates of {n_more:,} more documents are in doubt." * bool(n_more)
        logger.warning("%s.%s", doubts[0], others)
    omissions.report(file)
