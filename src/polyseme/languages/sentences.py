"""Split running text into tokenised sentences, in bounded memory."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import sentencex

from polyseme.base.errors import InputError
from polyseme.base.parallel import batched
from polyseme.base.text import Sentence, plain_form
from polyseme.languages import language_named
from polyseme.languages.marks import stray_marks
from polyseme.languages.neighbours import between
from polyseme.languages.readings import DETECTED_FROM, detect_language
from polyseme.languages.tokens import cut_tokens, tokens_within

Sieve = Callable[[str, str], bool]
"""Might a sentence's text, in this language, be wanted?"""

# Text with no sentence end in this many characters is cut between two words.
LONGEST_SENTENCE = 10_000

_PARAGRAPH_END = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]|[\f\u2029]")
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_ONE_STYLE = dict(zip("\r\n\t\u00a0‘’“”„", '    \'\'"""', strict=True))
_PENN_OPENING, _PENN_CLOSING = re.compile("(``|-LRB-) ?"), re.compile(" ?(''|-RRB-)")


def split_sentences(
    blocks: Iterable[str], source: str = "", language: str | None = "en", sieve: Sieve | None = None
) -> Iterator[Sentence]:
    """The sentences of a document that arrives in blocks, wherever those happen to be cut.

    A blank line always ends a sentence; a single line end is just a space. With no
    `language`, it is detected from the start of the document. Only the sentences that a
    `sieve` takes, and their neighbours, are tokenised. The others have text alone.
    """
    if language is None:
        rest = iter(blocks)
        head = next(batched(rest, DETECTED_FROM, len), [])
        language, blocks = detect_language("".join(head)), chain(head, rest)
    tokenize = language_named(language).tokenize
    pieces = _pieces(blocks, language)
    judged = _sifted(pieces, sieve, language) if sieve else ((*piece, True) for piece in pieces)
    for start, text, is_wanted in judged:
        if not is_wanted:
            first = start + len(text) - len(text.lstrip())
            yield Sentence(text.strip(), (), (), first, source, language=language)
        elif tokens := tokenize(text, start):
            first, last = tokens[0].start, tokens[-1].end
            own = text[first - start : last - start]
            yield Sentence(own, tokens, None, first, source, language=language)


def _pieces(blocks: Iterable[str], language: str) -> Iterator[tuple[int, str]]:
    """The offset and the text of each sentence."""
    pending, offset = "", 0
    for block in chain(blocks, [None]):
        pending += block or ""
        position = 0
        while len(pending) - position > (0 if block is None else LONGEST_SENTENCE):
            for end in _next_ends(pending, position, language):
                if (text := pending[position:end]) and not text.isspace():
                    yield offset + position, text
                position = end
        pending, offset = pending[position:], offset + position


def _sifted(
    pieces: Iterable[tuple[int, str]], sieve: Sieve, language: str
) -> Iterator[tuple[int, str, bool]]:
    held: tuple[int, str] | None = None
    is_before = is_held = False
    for piece in pieces:
        is_taken = sieve(piece[1], language)
        if held:
            yield *held, is_before or is_held or is_taken
        held, is_before, is_held = piece, is_held, is_taken
    if held:
        yield *held, is_before or is_held


def sentence_around(
    text: str, start: int, end: int, language: str | None = "en", context: int = 0
) -> tuple[Sentence, tuple[int, ...]]:
    """The sentence that holds a span, and the span's tokens. Tokens are cut at its edges.

    It comes with up to `context` words of each of its neighbours.
    """
    if not 0 <= start < end <= len(text):
        raise InputError(
            f"The span {start}:{end} is empty or outside the text of {len(text)} characters."
        )
    previous = following = None
    touched = []
    for sentence in split_sentences([text], language=language):
        if sentence.start >= end:
            following = sentence
            break
        if sentence.tokens[-1].end > start:
            touched.append(sentence)
        else:
            previous = sentence
    tokens = cut_tokens([token for s in touched for token in s.tokens], [start, end])
    inside = tokens_within(tokens, start, end)
    if not inside:
        raise InputError(f"The span {start}:{end} holds no word, only {text[start:end]!r}.")
    first, last = tokens[0].start, tokens[-1].end
    sentence = Sentence(text[first:last], tokens, None, first, language=touched[0].language)
    return between(previous, sentence, following, context) if context else sentence, inside


def _next_ends(text: str, position: int, language: str) -> list[int]:
    """Where the next few sentences end, looking no further than the longest could reach."""
    limit = position + LONGEST_SENTENCE
    paragraph_end = _PARAGRAPH_END.search(text, position, limit)
    window = text[position : paragraph_end.end() if paragraph_end else limit]
    ends = [end for end in _boundaries(_in_one_style(window), language) if 0 < end < len(window)]
    if paragraph_end or len(text) <= limit:
        ends.append(len(window))
    elif not ends:
        words = _UP_TO_LAST_SPACE.match(window)
        ends = [words.end() if words else len(window)]
    return [position + end for end in ends]


def _boundaries(text: str, language: str) -> list[int]:
    """The splitter joins all that lies between two marks, so it is not shown the stray ones."""
    strays = stray_marks(text)
    edges = zip([-1, *strays], [*strays, len(text)], strict=True)
    shown = "".join(text[mark + 1 : following] for mark, following in edges)
    gaps = [at - n_before for n_before, at in enumerate(strays)]
    ends = (found["end_index"] for found in sentencex.get_sentence_boundaries(language, shown))
    return [end + bisect_left(gaps, end) for end in ends]


def _in_one_style(text: str) -> str:
    """What the splitter sees: plain quotes and spaces, with every character still at its offset."""
    text = _SURROGATE.sub("\ufffd", text)
    # Beyond ASCII, `translate` takes ten times as long.
    for styled, plain in _ONE_STYLE.items():
        text = text.replace(styled, plain)
    # An opening mark is padded with letters, so that it stays with the word after it.
    text = _PENN_OPENING.sub(lambda m: plain_form(m[1]).ljust(len(m[0]), "A"), text)
    return _PENN_CLOSING.sub(lambda m: plain_form(m[1]).ljust(len(m[0])), text)
