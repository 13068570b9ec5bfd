"""Split running text into tokenised sentences, in bounded memory."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import sentencex

from polyseme.base.errors import InputError
from polyseme.base.parallel import batched
from polyseme.base.text import Sentence, plain_form
from polyseme.languages import language_named
from polyseme.languages.neighbours import between
from polyseme.languages.readings import detect_language
from polyseme.languages.tokens import cut_tokens, tokens_within

# Text with no sentence end in this many characters is cut between two words.
LONGEST_SENTENCE = 10_000
_DETECTED_FROM = 4000

_PARAGRAPH_END = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]|[\f\u2029]")
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_ONE_STYLE = str.maketrans("\r\n\t\u00a0‘’“”", "    ''\"\"")
_PENN_OPENING, _PENN_CLOSING = re.compile("(``|-LRB-) ?"), re.compile(" ?(''|-RRB-)")


def split_sentences(
    blocks: Iterable[str], source: str = "", language: str | None = "en"
) -> Iterator[Sentence]:
    """The sentences of a document that arrives in blocks, wherever those happen to be cut.

    A blank line always ends a sentence; a single line end is just a space. With no
    `language`, it is detected from the start of the document.
    """
    if language is None:
        rest = iter(blocks)
        head = next(batched(rest, _DETECTED_FROM, len), [])
        language, blocks = detect_language("".join(head)[:_DETECTED_FROM]), chain(head, rest)
    pending, offset = "", 0
    for block in blocks:
        pending += block
        position = 0
        while len(pending) - position > LONGEST_SENTENCE:
            ends = _next_ends(pending, position, language)
            yield from _sentences(pending, position, ends, offset, source, language)
            position = ends[-1]
        pending, offset = pending[position:], offset + position
    position = 0
    while position < len(pending):
        ends = _next_ends(pending, position, language)
        yield from _sentences(pending, position, ends, offset, source, language)
        position = ends[-1]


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
    boundaries = sentencex.get_sentence_boundaries(language, _in_one_style(window))
    ends = [end for boundary in boundaries if 0 < (end := boundary["end_index"]) < len(window)]
    if paragraph_end or len(text) <= limit:
        ends.append(len(window))
    elif not ends:
        words = _UP_TO_LAST_SPACE.match(window)
        ends = [words.end() if words else len(window)]
    return [position + end for end in ends]


def _in_one_style(text: str) -> str:
    """What the splitter sees: plain quotes and spaces, with every character still at its offset."""
    text = _SURROGATE.sub("\ufffd", text).translate(_ONE_STYLE)
    # An opening mark is padded with letters, so that it stays with the word after it.
    text = _PENN_OPENING.sub(lambda m: plain_form(m[1]).ljust(len(m[0]), "A"), text)
    return _PENN_CLOSING.sub(lambda m: plain_form(m[1]).ljust(len(m[0])), text)


def _sentences(
    text: str, position: int, ends: list[int], offset: int, source: str, language: str
) -> Iterator[Sentence]:
    tokenize = language_named(language).tokenize
    for start, end in pairwise([position, *ends]):
        if tokens := tokenize(text[start:end], offset + start):
            first, last = tokens[0].start, tokens[-1].end
            yield Sentence(
                text[first - offset : last - offset], tokens, None, first, source, language=language
            )
