"""Tag words that another library has tokenised, and map the answers back to its tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from polyseme.base.results import Prediction
from polyseme.base.text import Sentence, Token
from polyseme.languages.sentences import split_sentences


def in_sentences(text: str, tokens: Sequence[Token], language: str | None) -> Iterator[Sentence]:
    """Group the tokens by polyseme's own sentence ends."""
    starts = []
    for sentence in split_sentences([text], language=language):
        starts.append(sentence.start)
        language = sentence.language
    for _, group in groupby(tokens, lambda token: max(bisect_right(starts, token.start), 1)):
        yield replace(sentence_of(text, group), language=language)


def sentence_of(text: str, tokens: Iterable[Token]) -> Sentence:
    words = tuple(token for token in tokens if token.form.strip())
    start, end = (words[0].start, words[-1].end) if words else (0, 0)
    return Sentence(text[start:end], words, None if words else (), start)


def covered(tokens: Sequence[Token], prediction: Prediction) -> list[range]:
    """For each of the prediction's spans, the positions of the tokens that it touches."""
    return [
        range(
            bisect_right(tokens, start, key=lambda token: token.end),
            bisect_left(tokens, end, key=lambda token: token.start),
        )
        for start, end in prediction.spans
    ]
