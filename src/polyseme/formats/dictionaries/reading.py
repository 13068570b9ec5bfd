"""Which format a dictionary is in, and its reader."""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes, suffix_of
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import head_text
from polyseme.formats.dictionaries import cedict
from polyseme.formats.dictionaries.jmdict import read_jmdict
from polyseme.formats.dictionaries.lift import read_lift
from polyseme.formats.dictionaries.records import DictionaryRecord
from polyseme.formats.dictionaries.sheet import DICTIONARY_COLUMNS, read_sheet
from polyseme.formats.dictionaries.tei import read_tei_dictionary
from polyseme.formats.dictionaries.wiktextract import read_wiktextract
from polyseme.formats.dictionaries.yomitan import read_yomitan
from polyseme.formats.text_sheets import find_layout
from polyseme.formats.xml_events import local_name, xml_events

DictionaryReader = Callable[[io.BufferedReader], Iterator[DictionaryRecord]]

FORMATS = "a sheet, wiktextract's JSONL, JMdict, CC-CEDICT, Yomitan's zip, TEI or LIFT"

_READER_OF_ROOT: dict[str, DictionaryReader] = {
    "JMdict": read_jmdict,
    "lift": read_lift,
    **dict.fromkeys(("TEI", "TEI.2", "teiCorpus", "entry"), read_tei_dictionary),
}
_SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".json", ".jsonl", ".ndjson", ".parquet")
_OTHER_FORMATS = (
    ".apkg", ".bgl", ".doc", ".docx", ".dsl", ".dz", ".epub", ".idx", ".ifo", ".mdx", ".pdf",
    ".rdf", ".tbx", ".ttl",
)  # fmt: skip
_WORKBOOK = re.compile(rb"PK\x03\x04.{26}xl/", re.DOTALL)
_WIKTEXTRACT = re.compile(r'\s*\{.*?"(?:senses|lang_code|redirect|head_templates)"\s*:')
_WORDNET_ROW = re.compile(r'(?im)^\W*(?:wn:|eng-30-)?\d{4,8}-?[nvasr]["\s]*\t')


def reader_of(path: Path) -> DictionaryReader | None:
    """By the file's content, and failing that by its suffix. None if it is no dictionary."""
    with open_bytes(path) as stream:
        raw, suffix = stream.peek(), suffix_of(path)
        if suffix in _OTHER_FORMATS:
            raise InputError(f"{path}: a {suffix} file cannot be read. A dictionary is {FORMATS}.")
        if raw.startswith(b"PK\x03\x04"):
            is_workbook = suffix in _SHEET_SUFFIXES or _WORKBOOK.search(raw)
            return read_sheet if is_workbook else read_yomitan
        head = "" if raw.startswith(b"PAR1") else head_text(stream).replace("\0", "")
        if head.lstrip().startswith("<"):
            _, root = next(xml_events(stream, keeps_entities=True))
            if (name := local_name(root)) not in (*_READER_OF_ROOT, "LexicalResource"):
                kind = "a web page" if name.lower() == "html" else f"XML whose root is <{name}>"
                raise InputError(
                    f"{path}: this is {kind}. A dictionary is {FORMATS}, and a wordnet is WN-LMF."
                )
            return _READER_OF_ROOT.get(name)
    if _WIKTEXTRACT.match(head):
        return read_wiktextract
    lines = io.StringIO(head, newline="").readlines()
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    if cedict.ENTRY.fullmatch(first) or head.startswith("# CC-CEDICT"):
        return cedict.read_cedict
    if find_layout(lines, ReadOptions(), DICTIONARY_COLUMNS):
        return read_sheet
    return read_sheet if suffix in _SHEET_SUFFIXES and not _WORDNET_ROW.search(head) else None


def read_dictionary(path: Path) -> Iterator[DictionaryRecord]:
    if (reader := reader_of(path)) is None:
        raise InputError(f"{path}: this is no dictionary that can be read: {FORMATS}.")
    with open_bytes(path) as stream:
        yield from reader(stream)
