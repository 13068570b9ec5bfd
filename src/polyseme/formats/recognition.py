"""Every format that is read, with its reader, and which of them a file is in."""

import io
import logging
import re
from collections.abc import Callable, Iterator
from enum import Enum
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import suffix_of
from polyseme.base.text import Sentence
from polyseme.formats.columns import ReadOptions
from polyseme.formats.conllu import is_conllu, read_conllu
from polyseme.formats.decoding import head_text
from polyseme.formats.documents import tei
from polyseme.formats.documents.docx import read_docx
from polyseme.formats.documents.mail import is_mail, read_mail
from polyseme.formats.documents.markdown import read_markdown
from polyseme.formats.documents.subtitles import is_subtitles, read_subtitles
from polyseme.formats.documents.web_pages import is_html, read_html
from polyseme.formats.gloss_corpus import read_gloss_corpus
from polyseme.formats.json_rows import is_json, read_json
from polyseme.formats.metadata import Piece
from polyseme.formats.parquet import read_parquet
from polyseme.formats.raganato import read_raganato
from polyseme.formats.running_text import has_documents, read_documents, read_text
from polyseme.formats.senseval import is_senseval, read_senseval
from polyseme.formats.tables import TableRow, Wanted
from polyseme.formats.tag_files import read_tag_file
from polyseme.formats.text_sheets import read_delimited, read_lines, table_in
from polyseme.formats.ufsac import read_ufsac
from polyseme.formats.vertical import has_token_lines, is_vertical, read_vertical
from polyseme.formats.word_tags import is_word_tags, read_word_tags
from polyseme.formats.workbook import read_workbook

logger = logging.getLogger(__name__)


class Format(Enum):
    """A file format: its name in messages, its names for `--input-format`, and its suffixes."""

    TEXT = "plain text", "text", ".txt .text .rst"
    MARKDOWN = "Markdown", "markdown", ".md .markdown"
    LINES = "a list of lines", "lines", ""
    DOCUMENTS = "text in <doc> tags", "documents", ""
    HTML = "HTML", "html", ".html .htm .xhtml"
    DOCX = "a Word document", "docx", ".docx"
    TEI = "TEI XML", "tei", ".tei"
    MAIL = "mail", "mail", ".eml .mbox"
    SUBTITLES = "a file of subtitles", "subtitles", ".srt .vtt"
    DELIMITED = "CSV", "csv tsv", ".csv .tsv"
    WORKBOOK = "an xlsx workbook", "xlsx", ".xlsx .xlsm"
    JSONL = "JSON", "json jsonl", ".json .jsonl .ndjson"
    PARQUET = "Parquet", "parquet", ".parquet"
    CONLLU = "CoNLL-U", "conllu", ".conllu .conllup .cupt .conllulex"
    VERTICAL = "a vertical file", "vertical", ".vert .vrt"
    WORD_TAGS = "text with a tag on each word", "word-tag", ""
    RAGANATO = "Raganato XML", "raganato", ""
    UFSAC = "UFSAC XML", "ufsac", ""
    GLOSS_CORPUS = "the gloss corpus's XML", "gloss-corpus", ""
    TAG_FILE = "a tag file of SemCor", "semcor", ""
    SENSEVAL = "a Senseval lexical sample", "senseval", ""
    WN_LMF = "a WN-LMF wordnet", "", ""

    names: list[str]
    suffixes: list[str]

    def __new__(cls, description: str, names: str, suffixes: str) -> "Format":
        member = object.__new__(cls)
        member._value_, member.names, member.suffixes = description, names.split(), suffixes.split()
        return member


PROSE_READERS: dict[Format, Callable[[io.BufferedReader, ReadOptions], Iterator[Piece]]] = {
    Format.TEXT: read_text,
    Format.DOCUMENTS: read_documents,
    Format.HTML: read_html,
    Format.DOCX: read_docx,
    Format.TEI: tei.read_tei,
    Format.MARKDOWN: read_markdown,
    Format.MAIL: read_mail,
    Format.SUBTITLES: read_subtitles,
}
TABLE_READERS: dict[
    Format, Callable[[io.BufferedReader, ReadOptions, Wanted], Iterator[TableRow]]
] = {
    Format.LINES: read_lines,
    Format.DELIMITED: read_delimited,
    Format.WORKBOOK: read_workbook,
    Format.JSONL: read_json,
    Format.PARQUET: read_parquet,
    Format.SENSEVAL: read_senseval,
}
TOKEN_READERS: dict[Format, Callable[[io.BufferedReader, ReadOptions], Iterator[Sentence]]] = {
    Format.CONLLU: read_conllu,
    Format.VERTICAL: read_vertical,
    Format.WORD_TAGS: read_word_tags,
    Format.RAGANATO: lambda stream, _: read_raganato(stream),
}
# Raganato XML is the one WordNet corpus whose keys are in another file.
KEYED_READERS: dict[Format, Callable[[io.BufferedReader], Iterator[Sentence]]] = {
    Format.GLOSS_CORPUS: read_gloss_corpus,
    Format.UFSAC: read_ufsac,
    Format.TAG_FILE: read_tag_file,
}
# These have no signature, so they may be a README, or a sheet under another name.
PLAIN_FORMATS = (Format.TEXT, Format.MARKDOWN)
WORDNET_CORPORA = (Format.RAGANATO, *KEYED_READERS)
SUFFIXES = {suffix: kind for kind in Format for suffix in kind.suffixes}
TEXT_COLUMN = Wanted(
    lambda roles: "sentence" in roles,
    "A column or field called text or sentence is needed, or one named with --text-column.",
    may_be_prose=True,
)

_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+<(?:\w+:)?([\w.-]+)[\s>/]",
    re.DOTALL,
)
_FORMAT_OF_ROOT = {
    "wordnet": Format.GLOSS_CORPUS,
    "LexicalResource": Format.WN_LMF,
    "contextfile": Format.TAG_FILE,
} | dict.fromkeys(tei.ROOTS, Format.TEI)
_IN_CORPUS = re.compile(r"<(text|document)[\s>/]")
_UNREADABLE = {
    b"%PDF-": "a PDF",
    b"\xd0\xcf\x11\xe0": "an old Office file, or one with a password",
    b"{\\rtf": "RTF",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
}


def format_named(name: str) -> Format:
    kinds = {own: kind for kind in Format for own in kind.names}
    if kind := kinds.get(name.lower()) or SUFFIXES.get(f".{name.lower()}"):
        return kind
    raise InputError(f"Unknown input format '{name}'. Choose from: {', '.join(kinds)}.")


def recognise(stream: io.BufferedReader, options: ReadOptions) -> Format:
    """Looks at the start of the stream without consuming it.

    A format's own signature counts first, and then the suffix, so that a damaged sheet is reported
    and not tagged as prose. What is left is a sheet only if it is one throughout.
    """
    if options.format:
        return format_named(options.format)
    suffix = suffix_of(Path(stream.name))
    named = SUFFIXES.get(suffix, Format.TEXT)
    if found := _binary_format(stream, named):
        return found
    head = head_text(stream, options.encoding)
    if found := _signed_format(head, named):
        return found
    if named is Format.VERTICAL and not has_token_lines(head):
        return Format.DOCUMENTS
    if named not in PLAIN_FORMATS:
        return named
    if root := (suffix == ".xml" or head.lstrip().startswith("<?xml")) and _ROOT.match(head):
        raise InputError(
            f"{stream.name}: XML whose root is <{root[1]}> is not TEI or a known corpus. "
            "To read all the text between its tags, add: --input-format tei"
        )
    table = table_in(stream, options, TEXT_COLUMN)
    if options.columns or (table and table[1]):
        return Format.DELIMITED
    return Format.WORD_TAGS if is_word_tags(head) else named


def _binary_format(stream: io.BufferedReader, named: Format) -> Format | None:
    raw = stream.peek()
    if raw.startswith(b"PAR1") and not raw[4:5].isalpha() and b"\0" in raw:
        return Format.PARQUET
    unreadable = next((kind for magic, kind in _UNREADABLE.items() if raw.startswith(magic)), None)
    if raw.startswith(b"PK\x03\x04"):
        if part := re.search(rb"PK\x03\x04.{26}(word|xl)/", raw, re.DOTALL):
            return Format.DOCX if part[1] == b"word" else Format.WORKBOOK
        if named in (Format.DOCX, Format.WORKBOOK):
            return named
        unreadable = "a zip archive, but neither xlsx nor docx"
    if unreadable:
        raise InputError(
            f"{stream.name}: this is {unreadable}. Save it as plain text, docx, CSV or xlsx."
        )
    return None


def _signed_format(head: str, named: Format) -> Format | None:
    if head.lstrip().startswith("<"):
        root = found[1] if (found := _ROOT.match(head)) else ""
        if is_senseval(head):
            return Format.SENSEVAL
        if root in _FORMAT_OF_ROOT:
            return _FORMAT_OF_ROOT[root]
        if named is Format.HTML or is_html(head):
            return Format.HTML
        if is_vertical(head):
            return Format.VERTICAL
        if root == "corpus" and named is not Format.VERTICAL:
            inner = _IN_CORPUS.search(head)
            return Format.UFSAC if inner and inner[1] == "document" else Format.RAGANATO
        if has_documents(head):
            return Format.DOCUMENTS
    if named is not Format.VERTICAL and is_conllu(head):
        return Format.CONLLU
    if is_subtitles(head):
        return Format.SUBTITLES
    if is_mail(head):
        return Format.MAIL
    return Format.JSONL if is_json(head) else None


def mention_table(stream: io.BufferedReader, options: ReadOptions) -> None:
    """Tell the user if a file that is read as text may be a sheet with a title above it."""
    if not options.format and (table := table_in(stream, options, TEXT_COLUMN)):
        logger.info(
            "%s has a table at line %d and other text too, so all of it is read as text. "
            "To read only the table, add: --input-format csv",
            stream.name,
            table[0],
        )


def read_table(
    stream: io.BufferedReader, options: ReadOptions, wanted: Wanted
) -> Iterator[TableRow]:
    """The rows of a file that is known to be a table, whatever it looks like."""
    found = recognise(stream, options)
    if found not in (*TABLE_READERS, *PLAIN_FORMATS):
        raise InputError(f"{stream.name}: this is {found.value}, where a sheet was expected.")
    return TABLE_READERS.get(found, read_delimited)(stream, options, wanted)
