"""A user's senses, as a sheet or a glossary gives them: definitions and example sentences."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from polyseme.base.errors import InputError
from polyseme.base.text import UNSPACED, universal_tag
from polyseme.formats.tables import TableRow, Wanted

_POS_NAMES = {"adjective": "ADJ", "adverb": "ADV"}
_MARK = re.compile(
    r"\*\*(.{1,200}?)\*\*|\[\[(.{1,200}?)\]\]|\[([^\[\]]{1,200})\]"
    r"|<(?P<tag>b|strong|em|i|u|head|target|mark)>(.{1,200}?)</(?P=tag)>",
    re.IGNORECASE | re.DOTALL,
)
_BETWEEN_EXAMPLES = re.compile(r'\s*(?:\||(?<=[.!?"”»。]);|[\r\n])\s*')
# Sketch Engine and the Corpus Workbench export the edges of sentences with their text.
_SENTENCE_TAG = re.compile(r"(?:</?[sp]>)+ ?")
_NUMBER = re.compile(r"\d{1,9}")


def _has_senses(roles: Collection[str]) -> bool:
    has_evidence = any(role in roles for role in ("sentence", "left", "definition", "examples"))
    return "sense" in roles and ("word" in roles or "lemma" in roles) and has_evidence


SENSE_COLUMNS = Wanted(
    _has_senses,
    "Columns called word, sense, and sentence or definition are needed, or ones named with "
    "--word-column, --sense-column and --text-column.",
)


@dataclass(frozen=True, slots=True)
class MarkedText:
    """A text that shows a sense. `spans` are where its writer said that the word is.

    A column of its own is sure to hold the word. Offsets may be miscounted, and marks may be
    ordinary brackets.
    """

    text: str
    spans: tuple[tuple[int, int], ...] = ()
    given_by: Literal["column", "offsets", "marks"] = "marks"


@dataclass(frozen=True, slots=True)
class SenseRecord:
    """What one row, or one sense of a wordnet, says. If `is_form`, `word` may be inflected."""

    place: str
    word: str
    sense: str
    pos: str | None = None
    definition: str | None = None
    usages: tuple[MarkedText, ...] = ()
    synset: str | None = None
    synonyms: tuple[str, ...] = ()
    forms: tuple[str, ...] = ()
    is_form: bool = False
    decided_by: str = ""


def headword(row: TableRow) -> str:
    return " ".join((row["lemma"] or row["word"]).split())


def holds_forms(row: TableRow) -> bool:
    """Whether it is of a concordance that has each word as it was written, and no headword."""
    return {"left", "right"} <= row.roles.keys() and "lemma" not in row.roles


def sense_record(row: TableRow) -> SenseRecord:
    """Raises InputError, with the cause alone, if the row cannot be used."""
    word, sense = headword(row), " ".join(row["sense"].split())
    # A concordance's definition is that of the sense that the user may since have corrected.
    definition = "" if "basis" in row.roles else " ".join(row["definition"].split())
    usages = tuple(usages_in(row))
    for name, value in (("word", word), ("sense", sense), ("sentence", usages or definition)):
        if not value:
            raise InputError(f"it has no {name}")
    about = pos_in(row["pos"]), definition or None, usages
    decided_by = " ".join(row["decided_by"].split())
    return SenseRecord(
        row.place, word, sense, *about, is_form=holds_forms(row), decided_by=decided_by
    )


def pos_in(cell: str) -> str | None:
    """A tag that is not understood is only decoration here, as senses are not chosen by it."""
    name = cell.strip(" .").lower()
    try:
        return universal_tag(_POS_NAMES.get(name, name))
    except InputError:
        return None


def usages_in(row: TableRow) -> Iterator[MarkedText]:
    sentence = row["sentence"]
    numbers = _NUMBER.findall(row["span"] or f"{row['start']} {row['end']}")
    if "left" in row.roles and "right" in row.roles and (row["word"] or row["lemma"]).strip():
        cells = row["left"], (row["word"] or row["lemma"]).strip(), row["right"]
        left, form, right = (_SENTENCE_TAG.sub("", cell) for cell in cells)
        left += _gap(left, form)
        right = _gap(form, right) + right
        yield MarkedText(left + form + right, ((len(left), len(left + form)),), "column")
    elif sentence.strip() and numbers and not row["span"].strip().isdigit():
        start = int(numbers[0])
        end = int(numbers[1]) if len(numbers) > 1 else start + 1
        if not start < end <= len(sentence) + 1 or start >= len(sentence):
            raise InputError(f"{start}:{end} lies outside its {len(sentence)} characters of text")
        yield MarkedText(sentence, ((start, min(end, len(sentence))),), "offsets")
    elif sentence.strip():
        yield unmarked(sentence)
    yield from (unmarked(text) for text in _BETWEEN_EXAMPLES.split(row["examples"]) if text.strip())


def _gap(before: str, after: str) -> str:
    """The space that a spreadsheet trimmed from between two cells."""
    edges = before[-1:] + after[:1]
    return " " if re.fullmatch(r"[\w,.;:!?]\w", edges) and not UNSPACED.search(edges) else ""


def unmarked(text: str) -> MarkedText:
    """The text without its [marks], **marks** or <b>marks</b>, and where they were."""
    plain, position = "", 0
    spans = []
    for mark in _MARK.finditer(text):
        inner = mark[1] or mark[2] or mark[3] or mark[5]
        plain += text[position : mark.start()]
        spans.append((len(plain), len(plain + inner)))
        plain += inner
        position = mark.end()
    return MarkedText(plain + text[position:], tuple(spans))
