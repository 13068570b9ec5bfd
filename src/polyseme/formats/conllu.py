"""CoNLL-U, CoNLL-U Plus, and formats such as STREUSLE's that add columns after the ten."""

import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from polyseme.base.errors import InputError
from polyseme.base.text import MOST_TOKENS, UPOS_TAGS, Sentence, Token
from polyseme.formats.columns import ReadOptions
from polyseme.formats.conllu_columns import NO_LABEL, STANDARD, ConlluColumn
from polyseme.formats.decoding import LONGEST_LINE, numbered_lines

logger = logging.getLogger(__name__)

COLUMNS_COMMENT = re.compile(r"#\s*global\.columns\s*=(.*)")
_START = re.compile(r"\s*(#[^\r\n]*\s+)*+(1(-\d+)?|0\.1)((\t[^\t\r\n]*){9,})")
_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")
# The tag that version 1 of Universal Dependencies had.
_RENAMED_TAGS = {"CONJ": "CCONJ"}
_SPACES = re.compile(r"\s*")


@dataclass(frozen=True)
class ConlluBlock:
    """A sentence's lines as they were read. Word i is on `lines[word_lines[i]]`."""

    lines: list[str]
    word_lines: list[int]
    words: tuple[Token, ...]
    columns: tuple[str, ...] = STANDARD


@dataclass
class _Written:
    """A surface token: a word, or a multiword token such as "can't" for "ca" and "n't"."""

    form: str
    is_joined: bool
    words: list[dict[str, str]] = field(default_factory=list)


def is_conllu(head: str) -> bool:
    if COLUMNS_COMMENT.match(head.lstrip()):
        return True
    if not (found := _START.match(head)):
        return False
    fields = found[4].split("\t")
    return len(fields) == len(STANDARD) or fields[3] in (*UPOS_TAGS, NO_LABEL)


def read_conllu(
    stream: io.BufferedReader, options: ReadOptions | None = None, *, is_strict: bool = False
) -> Iterator[Sentence]:
    """Stream the sentences. Range lines (3-4), empty nodes (8.1) and white space are not words.

    A tag that is not universal is left for the model to work out, or refused if it `is_strict`.
    """
    reader = _Reader(str(stream.name), is_strict)
    lines: list[tuple[int, str]] = []
    has_words, length = False, 0
    for number, line in numbered_lines(stream, options.encoding if options else None):
        if has_words and not line.strip():
            yield reader.sentence(lines)
            lines, has_words, length = [], False, 0
        elif lines or line.strip():
            has_words = has_words or not _is_comment(line)
            lines.append((number, line))
            if len(lines) > MOST_TOKENS or (length := length + len(line)) > LONGEST_LINE:
                raise InputError(
                    f"{stream.name}, line {number}: a sentence has over {MOST_TOKENS:,} lines or "
                    f"{LONGEST_LINE:,} characters. A blank line must end each sentence."
                )
    if lines:
        yield reader.sentence(lines)


def _is_comment(line: str) -> bool:
    """In CoNLL-U Plus with FORM first, a word may be "#"."""
    return (line.startswith("#") and not line.startswith("#\t")) or not line.strip()


class _Reader:
    def __init__(self, name: str, is_strict: bool) -> None:
        self._name, self._is_strict = name, is_strict
        self._columns: tuple[str, ...] = ()
        self._start = self._n_documents = 0
        self._document: dict[str, str] = {}
        self._paragraph: dict[str, str] = {}
        self._has_warned = False

    def sentence(self, lines: list[tuple[int, str]]) -> Sentence:
        comments = self._comments(lines)
        written, word_lines = self._words(lines)
        text, tokens = _laid_out(written, comments.pop("text", ""), self._start)
        block = ConlluBlock(
            [line for _, line in lines], word_lines, tokens, self._columns or STANDARD
        )
        start, self._start = self._start, self._start + len(text) + 1
        metadata = self._document | self._paragraph | comments
        return Sentence(
            text, tokens, None, start, self._name, comments.get("sent_id"), block, metadata=metadata
        )

    def _comments(self, lines: list[tuple[int, str]]) -> dict[str, str]:
        """Read a sentence's comments.

        Those between `newdoc` and `sent_id`, and GUM's `meta::`, hold for the whole document.
        """
        comments: dict[str, str] = {}
        is_of_document = False
        for number, line in (pair for pair in lines if _is_comment(pair[1])):
            key, equals, value = (part.strip() for part in line[1:].partition("="))
            if COLUMNS_COMMENT.match(line):
                self._columns = tuple(value.lower().split())
                if "form" not in self._columns:
                    raise InputError(f"{self._name}, line {number}: no column is called FORM.")
            elif key in ("newdoc", "newdoc id", "newdoc_id"):
                self._n_documents += 1
                self._document, self._paragraph = {"newdoc": value or str(self._n_documents)}, {}
                is_of_document = True
            elif key in ("newpar", "newpar id"):
                self._paragraph, is_of_document = {"newpar": value} if value else {}, False
            elif equals and key and not key.startswith("global."):
                is_of_document = is_of_document and key not in ("sent_id", "text")
                is_lasting = is_of_document or key.startswith(("meta::", "newdoc "))
                (self._document if is_lasting else comments)[key] = value
        return comments

    def _words(self, lines: list[tuple[int, str]]) -> tuple[list[_Written], list[int]]:
        written: list[_Written] = []
        word_lines = []
        n_words = last_in_range = 0
        for index, (number, line) in enumerate(lines):
            if _is_comment(line):
                continue
            word = self._fields(line, number)
            word_id = word.get("id", str(n_words + 1))
            is_joined = "SpaceAfter=No" in word.get("misc", "").split("|")
            if span := _RANGE.fullmatch(word_id):
                written.append(_Written(word["form"], is_joined))
                last_in_range = int(span[2])
            if "-" in word_id or "." in word_id:
                continue
            if word_id != str(n_words := n_words + 1):
                raise InputError(
                    f"{self._name}, line {number}: expected word {n_words}, not '{word_id}'. "
                    "A blank line must end each sentence."
                )
            if not word["form"]:
                if written:
                    written[-1].is_joined = False
                continue
            if n_words > last_in_range:
                written.append(_Written(word["form"], is_joined))
            # Some parsers mark the last word of a range, and not the range.
            written[-1].is_joined |= is_joined and n_words == last_in_range
            written[-1].words.append(word | {"upos": self._tag(word.get("upos", ""), number)})
            word_lines.append(index)
        return [one for one in written if one.words], word_lines

    def _fields(self, line: str, number: int) -> dict[str, str]:
        fields = [field.strip() for field in line.split("\t")]
        if not self._columns:
            extra = range(len(STANDARD), len(fields))
            self._columns = (*STANDARD, *(f"column {position + 1}" for position in extra))
        if len(fields) != len(self._columns):
            raise InputError(
                f"{self._name}, line {number}: this CoNLL-U has {len(self._columns)} columns "
                f"separated by tabs, but this line has {len(fields)}."
            )
        return dict(zip(self._columns, fields, strict=True))

    def _tag(self, given: str, number: int) -> str:
        if (tag := _RENAMED_TAGS.get(given.upper(), given.upper())) in (*UPOS_TAGS, NO_LABEL, ""):
            return tag
        problem = f"{self._name}, line {number}: '{given}' is not a universal part of speech."
        if self._is_strict:
            raise InputError(problem)
        if not self._has_warned:
            logger.warning("%s Such words are read as if they had none.", problem)
            self._has_warned = True
        return NO_LABEL


def _laid_out(written: list[_Written], comment: str, start: int) -> tuple[str, tuple[Token, ...]]:
    """The text and its words. The spaces are those of `# text`, if it is of these words."""
    gaps = _gaps_in(comment, written) or ["" if one.is_joined else " " for one in written]
    parts: list[str] = []
    tokens = []
    for one, gap in zip(written, gaps, strict=True):
        position = start
        for word, length in zip(one.words, _shares(one), strict=True):
            labels = (word.get(name) for name in ("lemma", "upos", "deprel"))
            known = (None if label == NO_LABEL else label or None for label in labels)
            tokens.append(Token(word["form"], position, position + length, *known))
            position += length
        parts += [one.form, gap]
        start += len(one.form) + len(gap)
    return "".join(parts[:-1]), tuple(tokens)


def _gaps_in(text: str, written: list[_Written]) -> list[str] | None:
    gaps, position = [], 0
    for one in written:
        if not text.startswith(one.form, position):
            return None
        gaps.append(next(_SPACES.finditer(text, position + len(one.form)))[0])
        position += len(one.form) + len(gaps[-1])
    return gaps if position == len(text) else None


def _shares(written: _Written) -> list[int]:
    """How many characters each word has. "del" is "de" and "el", so they count from its end."""
    lengths, left = [], len(written.form)
    for n_before in range(len(written.words) - 1, 0, -1):
        lengths.append(max(min(len(written.words[n_before]["form"]), left - n_before), 0))
        left -= lengths[-1]
    return [left, *reversed(lengths)]


def column_labels(sentence: Sentence, column: ConlluColumn) -> list[str]:
    """Each word's label in this column, for a sentence that `read_conllu` gave."""
    block = sentence.origin
    assert isinstance(block, ConlluBlock)
    return [column.read(block.lines[line], block.columns) for line in block.word_lines]
