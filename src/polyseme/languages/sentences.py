"""Split running text into tokenised sentences, in bounded memory."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, pairwise, repeat
from operator import itemgetter
from typing import NamedTuple

import sentencex

from polyseme.base.errors import InputError
from polyseme.base.parallel import batched
from polyseme.base.text import Sentence, plain_form
from polyseme.languages import language_named
from polyseme.languages.detection import DETECTED_FROM, detect_language
from polyseme.languages.marks import stray_marks
from polyseme.languages.markup import after_closing_tags, marked_blocks, may_have_tags
from polyseme.languages.neighbours import between
from polyseme.languages.tokens import cut_tokens, tokens_within

Sieve = Callable[[str, str], bool]
"""Might some of this text, in this language, be wanted?"""

# Text with no sentence end in this many characters is cut between two words.
LONGEST_SENTENCE = 10_000

# A blank line or a new page. A pattern that begins with a set is found far faster.
_PARAGRAPH_END = re.compile(
    r"[\r\n\f\u2029](?:(?<=[\f\u2029])|(?:(?<=\r)\n|(?<=\n)|(?!\n))[^\S\r\n]*[\r\n])"
)
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_ONE_STYLE = dict(zip("\r\n\t\u00a0‘’“”„", '    \'\'"""', strict=True))
_IN_A_NAME = re.compile(r"\.(?<![^\s(]\.)(?=[A-Z]{2})")  # .NET
_PENN_OPENING, _PENN_CLOSING = re.compile("(``|-LRB-) ?"), re.compile(" ?(''|-RRB-)")


class _Stretch(NamedTuple):
    start: int
    text: str
    is_sentence: bool


def split_sentences(
    blocks: Iterable[str], source: str = "", language: str | None = "en", sieve: Sieve | None = None
) -> Iterator[Sentence]:
    """The sentences of a document that arrives in blocks, wherever those happen to be cut.

    A blank line always ends a sentence; a single line end is just a space. With no
    `language`, it is detected from the start of the document. Only the sentences that a
    `sieve` takes, and their neighbours, are tokenised. The others have text alone, and
    may come as whole paragraphs.
    """
    if language is None:
        rest = iter(blocks)
        head = next(batched(rest, DETECTED_FROM, len), [])
        language, blocks = detect_language("".join(head)), chain(head, rest)
    tokenize = language_named(language).tokenize
    for (start, text, _), is_wanted in _judged(_stretches(blocks, language), sieve, language):
        if not is_wanted:
            first = start + len(text) - len(text.lstrip())
            yield Sentence(text.strip(), (), (), first, source, language=language)
        elif tokens := tokenize(text, start):
            first, last = tokens[0].start, tokens[-1].end
            own = text[first - start : last - start]
            yield Sentence(own, tokens, None, first, source, language=language)


def _stretches(blocks: Iterable[str], language: str) -> Iterator[_Stretch]:
    """Paragraphs. One that is too long comes as its sentences, until the rest is short enough."""
    pending, offset = "", 0
    for block in chain(blocks, [None]):
        pending += block or ""
        position = 0
        while len(pending) - position > (0 if block is None else LONGEST_SENTENCE):
            ends, is_sentence = _next_ends(pending, position, language)
            for low, high in pairwise([position, *ends]):
                if pending[low:high].strip():
                    yield _Stretch(offset + low, pending[low:high], is_sentence)
            position = ends[-1]
        pending, offset = pending[position:], offset + position


def _sentences(stretches: Iterable[_Stretch], language: str) -> Iterator[_Stretch]:
    for start, text, is_sentence in stretches:
        ends = [] if is_sentence else _inner_ends(text, language)
        for low, high in pairwise([0, *ends, len(text)]):
            if text[low:high].strip():
                yield _Stretch(start + low, text[low:high], is_sentence=True)


def _judged(
    stretches: Iterable[_Stretch], sieve: Sieve | None, language: str
) -> Iterator[tuple[_Stretch, bool]]:
    """Each with whether it is wanted. Most of a search's paragraphs are not, and stay whole."""
    if sieve is None:
        yield from zip(_sentences(stretches, language), repeat(True))
        return
    for is_near, run in groupby(_sifted(stretches, sieve, language), itemgetter(1)):
        if is_near:
            yield from _sifted(_sentences(map(itemgetter(0), run), language), sieve, language)
        else:
            yield from run


def _sifted(
    stretches: Iterable[_Stretch], sieve: Sieve, language: str
) -> Iterator[tuple[_Stretch, bool]]:
    """Each with whether the sieve takes it or a neighbour."""
    held: _Stretch | None = None
    is_before = is_held = False
    for stretch in stretches:
        is_taken = sieve(stretch.text, language)
        if held:
            yield held, is_before or is_held or is_taken
        held, is_before, is_held = stretch, is_held, is_taken
    if held:
        yield held, is_before or is_held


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


def _next_ends(text: str, position: int, language: str) -> tuple[list[int], bool]:
    """The end of the paragraph if it is near, or else of the next sentences, and which it is."""
    limit = position + LONGEST_SENTENCE
    if paragraph_end := _PARAGRAPH_END.search(text, position, limit):
        return [paragraph_end.end()], False
    if len(text) <= limit:
        return [len(text)], False
    window = text[position:limit]
    if not (ends := _inner_ends(window, language)):
        words = _UP_TO_LAST_SPACE.match(window)
        ends = [words.end() if words else len(window)]
    return [position + end for end in ends], True


def _inner_ends(text: str, language: str) -> list[int]:
    """The splitter is shown no tags, and the end of a paragraph or a list item ends a sentence."""
    if not may_have_tags(text):
        return _plain_ends(text, language)
    ends = [
        after_closing_tags(text, block.offsets[len(block.text[:end].rstrip()) - 1] + 1)
        for block in marked_blocks(text)
        for end in [*_plain_ends(block.text, language), len(block.text)]
        if block.text[:end].strip()
    ]
    return sorted(set(ends))[:-1]


def _plain_ends(text: str, language: str) -> list[int]:
    return [end for end in _boundaries(_in_one_style(text), language) if 0 < end < len(text)]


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
    text = _IN_A_NAME.sub("A", _SURROGATE.sub("\ufffd", text))
    # Beyond ASCII, `translate` takes ten times as long.
    for styled, plain in _ONE_STYLE.items():
        text = text.replace(styled, plain)
    # An opening mark is padded with letters, so that it stays with the word after it.
    text = _PENN_OPENING.sub(lambda m: plain_form(m[1]).ljust(len(m[0]), "A"), text)
    return _PENN_CLOSING.sub(lambda m: plain_form(m[1]).ljust(len(m[0])), text)
