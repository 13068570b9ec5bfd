"""Recognise a file's format from its content."""

import io
import re
from collections.abc import Iterator
from enum import Enum
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import without_compression
from polyseme.formats import tables
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import first_encoding
from polyseme.formats.delimited import records
from polyseme.formats.gloss_corpus import read_gloss_corpus
from polyseme.formats.senseval import is_senseval, read_senseval
from polyseme.formats.tag_files import read_tag_file
from polyseme.formats.ufsac import read_ufsac


class Format(Enum):
    TEXT = "plain text"
    RAGANATO = "Raganato XML"
    GLOSS_CORPUS = "the gloss corpus's XML"
    UFSAC = "UFSAC XML"
    TAG_FILE = "a tag file of SemCor"
    SENSEVAL = "a Senseval lexical sample"
    WN_LMF = "a WN-LMF wordnet"
    CONLLU = "CoNLL-U"
    DELIMITED = "CSV"
    WORKBOOK = "an xlsx workbook"
    JSONL = "JSONL"


# Raganato XML is the one WordNet corpus whose keys are in another file.
KEYED_READERS = {
    Format.GLOSS_CORPUS: read_gloss_corpus,
    Format.UFSAC: read_ufsac,
    Format.TAG_FILE: read_tag_file,
}
WORDNET_CORPORA = (Format.RAGANATO, *KEYED_READERS)
TABLE_READERS = {
    Format.DELIMITED: tables.read_delimited,
    Format.WORKBOOK: tables.read_workbook,
    Format.JSONL: tables.read_jsonl,
    Format.SENSEVAL: read_senseval,
}
TEXT_COLUMN = tables.Wanted(
    lambda roles: "sentence" in roles,
    "A column or field called text or sentence is needed, or one named with --text-column.",
)

_XML = re.compile(r"\s*(<\?xml\b|<!DOCTYPE corpus\b|(<!--.*?-->\s*)*+<corpus[\s>/])", re.DOTALL)
_TELLING_ELEMENT = re.compile(r"<(text|document|wordnet|LexicalResource)[\s>/]")
_FORMAT_OF_ELEMENT = {
    "document": Format.UFSAC,
    "wordnet": Format.GLOSS_CORPUS,
    "LexicalResource": Format.WN_LMF,
}
_CONLLU = re.compile(r"\s*(#[^\r\n]*\s+)*+1(-\d+)?(\t[^\t\r\n]*){9}(?![^\r\n])")
_JSONL = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_UNREADABLE = {b"%PDF-": "a PDF", b"\xd0\xcf\x11\xe0": "an old Office file", b"{\\rtf": "RTF"}
_SUFFIXES = {
    ".csv": Format.DELIMITED,
    ".tsv": Format.DELIMITED,
    ".jsonl": Format.JSONL,
    ".conllu": Format.CONLLU,
}


def recognise(stream: io.BufferedReader, options: ReadOptions) -> Format:
    """Looks at the start of the stream without consuming it.

    The name counts only where the content is unclear, so that a damaged sheet is reported and
    not tagged as prose.
    """
    raw = stream.peek()
    if raw.startswith(b"PK\x03\x04"):
        return Format.WORKBOOK
    for magic, kind in _UNREADABLE.items():
        if raw.startswith(magic):
            raise InputError(f"{stream.name}: this is {kind}. Save it as plain text, CSV or xlsx.")
    head = raw.decode(first_encoding(raw, options.encoding), errors="replace")
    if is_senseval(head):
        return Format.SENSEVAL
    if _XML.match(head):
        element = _TELLING_ELEMENT.search(head)
        return _FORMAT_OF_ELEMENT.get(element[1] if element else "", Format.RAGANATO)
    if head.startswith("<contextfile "):
        return Format.TAG_FILE
    if _CONLLU.match(head):
        return Format.CONLLU
    if _JSONL.match(head):
        return Format.JSONL
    if _is_delimited(head, options):
        return Format.DELIMITED
    return _SUFFIXES.get(without_compression(Path(stream.name)).suffix.lower(), Format.TEXT)


def _is_delimited(head: str, options: ReadOptions) -> bool:
    """Prose such as "Meaning, context, and usage" must not pass for a header."""
    lines = list(io.StringIO(head.replace("\0", ""), newline=""))
    if (layout := tables.find_layout(lines, options, TEXT_COLUMN)) is None:
        return False
    position, delimiter = layout
    if options.columns:
        return True
    rows = filter(None, records(lines[position:], delimiter, ""))
    try:
        header, first = next(rows), next(rows, [])
    except InputError:
        return False
    is_prose = delimiter != "\t" and f"{delimiter} " in lines[position]
    return len(header) == len(first) > 1 and not is_prose


def read_table(
    stream: io.BufferedReader, options: ReadOptions, wanted: tables.Wanted
) -> Iterator[tables.Row]:
    """The rows of a file that is known to be a table, whatever it looks like."""
    found = recognise(stream, options)
    if found not in (*TABLE_READERS, Format.TEXT):
        raise InputError(f"{stream.name}: this is {found.value}, where a sheet was expected.")
    return TABLE_READERS.get(found, tables.read_delimited)(stream, options, wanted)
