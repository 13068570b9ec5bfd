"""A TEI document or corpus: each document's reading text, with what its header says of it."""

import io
import logging
from collections.abc import Iterator

from polyseme.formats.columns import ReadOptions
from polyseme.formats.documents.flow import Omissions
from polyseme.formats.documents.tei_header import TeiHeader
from polyseme.formats.documents.tei_text import TeiText, one_reading
from polyseme.formats.documents.xinclude import Inclusions, rest_of_element
from polyseme.formats.metadata import Part, Piece

logger = logging.getLogger(__name__)

ROOTS = ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2")
_ID = "{http://www.w3.org/XML/1998/namespace}id"


def read_tei(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    """Each <TEI> of a corpus is a document."""
    file, omissions = stream.name, Omissions()
    events = one_reading(Inclusions(file, omissions).events(stream), file, omissions)
    text, part = TeiText(omissions), Part(file)
    n_documents, n_doubts, first_doubt = 0, 0, ""
    for position, event in enumerate(events):
        if event.name in ROOTS:
            if piece := text.flow.finish():
                yield part, piece
            n_documents += event.step == 1 and event.name.startswith("TEI")
            name = event.attributes.get(_ID) or n_documents
            part = Part(f"{file}#{name}" if position else file)
        elif event.name == "teiHeader":
            header = TeiHeader(rest_of_element(events))
            part = Part(part.source, header.fields)
            if header.doubt:
                n_doubts, first_doubt = (
                    n_doubts + 1,
                    first_doubt or f"{part.source}: {header.doubt}",
                )
        else:
            text.meet(event, events)
            if piece := text.flow.take():
                yield part, piece
    if piece := text.flow.finish():
        yield part, piece
    if n_doubts:
        others = f" The dates of {n_doubts - 1:,} more documents are in doubt." * (n_doubts > 1)
        logger.warning("%s.%s", first_doubt, others)
    omissions.report(file)
