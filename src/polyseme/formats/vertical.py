"""Vertical files, as Sketch Engine and the Corpus Workbench read them: a token on each line."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from polyseme.base.errors import InputError
from polyseme.base.text import MOST_TOKENS, UPOS_TAGS, Sentence, Token
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import LONGEST_LINE, numbered_lines
from polyseme.formats.metadata import Part
from polyseme.formats.structures import (
    DOCUMENTS,
    SENTENCES,
    Structures,
    is_remark,
    tag_on,
    unescaped,
)

# The comment in which the Language Bank of Finland's tools name the columns.
COLUMNS_REMARK = re.compile(r"\s*<!-- #vrt positional-attributes: (.*?) ?-->\s*")
_MOST_LINES = 4 * MOST_TOKENS
_LONGEST_WORD = 40
_GLUE = "g"
_INLINE = (_GLUE, "hi", "name", "ne", "phr", "mwe", "term", "q", "pb", "lb", "gap", "pause")
_STOPS = re.compile(r"[.!?…。！？]+")
_CLOSERS = re.compile(r"[)\]”’»]|''")
# Where no structure marks the sentences, one is cut at this length.
_LONGEST_UNMARKED = 2000


@dataclass
class VerticalLines:
    """A sentence's lines as they were read, with the structures round it.

    Token i is on `lines[token_lines[i]]`.
    """

    lines: list[str] = field(default_factory=list)
    token_lines: list[int] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)


def _words(head: str) -> list[str]:
    """The first cell of each line that is not markup. The last line may be half a tag."""
    lines = [line for line in head.splitlines() if line.strip()]
    if lines and lines[-1].lstrip().startswith("<"):
        lines.pop()
    return [line.split("\t")[0].strip() for line in lines if not (tag_on(line) or is_remark(line))]


def has_token_lines(head: str) -> bool:
    """Whether what is not markup is single words, and not running text."""
    words = _words(head)
    n_single = sum(len(word) <= _LONGEST_WORD and not re.search(r"\s|<.*>", word) for word in words)
    return n_single >= 0.8 * len(words)


def is_vertical(head: str) -> bool:
    lines = [line for line in head.splitlines() if line.strip()]
    if not lines or not (tag_on(lines[0]) or is_remark(lines[0])):
        return False
    names = {tag.name for tag in map(tag_on, lines) if tag}
    # Corpora in XML may have nothing but tags, or their words on lines of their own.
    if names & {"wf", "instance", "word"} or not _words(head):
        return False
    is_structured = names & {*DOCUMENTS, *SENTENCES, "p"} or COLUMNS_REMARK.match(head)
    return bool(is_structured) and has_token_lines(head)


@dataclass
class _Draft:
    part: Part
    start: int
    origin: VerticalLines = field(default_factory=VerticalLines)
    text: list[str] = field(default_factory=list)

    @property
    def tokens(self) -> list[Token]:
        return self.origin.tokens

    def add(self, line: str, columns: list[str], is_glued: bool) -> None:
        cells = dict(
            zip(columns, (unescaped(cell.strip()) for cell in line.split("\t")), strict=False)
        )
        form, lemma = cells.get("word", ""), cells.get("lemma")
        pos = cells.get("upos") or cells.get("pos")
        gap = " " if self.tokens and not is_glued else ""
        start = (self.tokens[-1].end if self.tokens else self.start) + len(gap)
        # A lemma is of use only with a tag that we know.
        labels = (None if lemma == "_" else lemma, pos) if pos in UPOS_TAGS else ()
        self.tokens.append(Token(form, start, start + len(form), *labels))
        self.text += [gap, form]
        self.origin.token_lines.append(len(self.origin.lines))
        self.origin.lines.append(line)

    def has_stopped(self, line: str) -> bool:
        """Whether this token's line begins another sentence, where no structure says."""
        last = next((t.form for t in self.tokens[:-4:-1] if not _CLOSERS.fullmatch(t.form)), "")
        word = line.partition("\t")[0].strip()
        goes_on = _CLOSERS.fullmatch(word) or _STOPS.fullmatch(word)
        return bool(_STOPS.fullmatch(last) and not goes_on) or len(self.tokens) >= _LONGEST_UNMARKED

    def sentence(self) -> Sentence:
        text, tokens = "".join(self.text), tuple(self.tokens)
        part = self.part
        return Sentence(
            text,
            tokens,
            None if tokens else (),
            self.start,
            part.source,
            origin=self.origin,
            metadata=part.metadata,
        )


def read_vertical(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Sentence]:
    """The word is in the first column, unless a comment names the columns.

    Outside <s>, a sentence ends at a stop, a blank line or a structure.
    """
    structures = Structures(stream.name)
    draft = _Draft(structures.part(), 0)
    columns = ["word"]
    has_ended, is_glued, length = True, False, 0
    for number, line in numbered_lines(stream, options.encoding):
        length += len(line)
        _check_size(draft, length, stream.name, number)
        if tag := tag_on(line):
            is_glued = is_glued or tag.name == _GLUE
            is_inside = structures.in_sentence and tag.name not in (*SENTENCES, *DOCUMENTS, "p")
            has_ended = has_ended or not (is_inside or tag.name in _INLINE)
            structures.meet(tag, number)
        elif is_remark(line):
            if (named := COLUMNS_REMARK.fullmatch(line)) and "word" in named[1].split():
                columns = named[1].split()
        elif not line.strip():
            has_ended = has_ended or not structures.in_sentence
        else:
            if has_ended or (
                not structures.in_sentence and not is_glued and draft.has_stopped(line)
            ):
                part = structures.part()
                if draft.tokens:
                    yield draft.sentence()
                    start = draft.tokens[-1].end + 1 if part.source == draft.part.source else 0
                    draft, length = _Draft(part, start), 0
                draft.part = part
            draft.add(line, columns, is_glued)
            has_ended = is_glued = False
            continue
        draft.origin.lines.append(line)
    if draft.origin.lines:
        _check_size(draft, length, stream.name, number)
        yield draft.sentence()


def _check_size(draft: _Draft, length: int, file: str, line: int) -> None:
    n_tokens, n_lines = len(draft.tokens), len(draft.origin.lines)
    if n_tokens > MOST_TOKENS or n_lines > _MOST_LINES or length > LONGEST_LINE:
        raise InputError(
            f"{file}, line {line}: a sentence has over {MOST_TOKENS:,} tokens, "
            f"{_MOST_LINES:,} lines or {LONGEST_LINE:,} characters. Is an </s> missing?"
        )
