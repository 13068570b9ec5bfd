"""Tab files of the Open Multilingual Wordnet: a synset of WordNet 3.0, a kind of row, a lemma."""

import re
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes
from polyseme.formats.decoding import numbered_lines
from polyseme.formats.listing import Listing, Word

# A spreadsheet drops no zeros here, but people who type an offset do.
_SYNSET = re.compile(r"(?:wn:|eng-30-)?(\d{4,8})-?([nvasr])", re.IGNORECASE)
_KIND = re.compile(r"(?:([a-z][\w-]+):)?(lemma|def|exe|count|pron)(:.*)?", re.IGNORECASE)
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:[-_]\w+)?", re.IGNORECASE)
# What the Hebrew and Italian wordnets write where their language has no word.
_GAPS = ("GAP!", "PSEUDOGAP!")
# Those of Chinese and Japanese mark where an ending begins, and others mark what is doubtful.
_MARKS = re.compile(r"^[!?]+(?=\w)|\+[\u3040-\u30ff\u3400-\u9fff]+$")
_ROW = "09213565-n, spa:lemma and the lemma, with tabs between them"


def offset_id(text: str) -> str | None:
    """`09213565-n`, from any usual spelling of it. Satellites count as adjectives."""
    found = _SYNSET.fullmatch(text)
    return f"{found[1]:0>8}-{found[2].lower().replace('s', 'a')}" if found else None


def read_omw_tab(path: Path) -> list[Listing]:
    """A listing for each language. Definitions, examples, counts and pronunciations are
    passed over."""
    name, headed = path.name, None
    words: dict[str | None, list[Word]] = {}
    with open_bytes(path) as stream:
        for number, line in numbered_lines(stream):
            cells = _cells(line)
            if not cells:
                continue
            if cells[0].startswith("#"):
                if len(cells) > 1 and _LANGUAGE.fullmatch(cells[1]):
                    name, headed = cells[0].lstrip("# ") or name, cells[1].lower()
                continue
            synset = offset_id(cells[0])
            kind = _KIND.fullmatch(cells[1]) if len(cells) > 1 else None
            if synset is None and not words and len(cells) == 3 and not kind and number == 1:
                continue  # The names of the columns.
            if synset is None or kind is None or len(cells) < 3:
                raise InputError(
                    f"{path}, line {number}: {line[:60]!r} is no row of a wordnet. "
                    f"A row has {_ROW}."
                )
            if kind[2].lower() == "lemma" and not kind[3] and cells[2] not in _GAPS:
                lemma = " ".join(_MARKS.sub("", cells[2]).replace("_", " ").split())
                word = Word(lemma, synset[-1], synset, line=number)
                words.setdefault(kind[1].lower() if kind[1] else headed, []).append(word)
    if not words:
        raise InputError(f"{path}: it lists no words. A row has {_ROW}.")
    return [Listing(name, language, words=own) for language, own in words.items()]


def _cells(line: str) -> list[str]:
    """Without the padding, the quotation marks and the empty cells that spreadsheets add."""
    cells = map(str.strip, line.lstrip("\ufeff").split("\t"))
    return list(filter(None, map(_unquoted, cells) if '"' in line else cells))


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
