"""What the formats with a token on each line share."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from polyseme.base.results import Prediction
from polyseme.base.text import Sentence, Token, plain_form

_LINE_BREAKS = frozenset("\r\n")


def one_line(text: str) -> str:
    return " ".join(text.split())


def written_form(token: Token) -> str:
    """A word that was hyphenated across lines is joined."""
    is_broken = not _LINE_BREAKS.isdisjoint(token.form)
    return one_line(plain_form(token.form) if is_broken else token.form) or "_"


def labelled_tokens(sentence: Sentence) -> list[tuple[str, str, str]]:
    """Each token's form, lemma and tag, with "_" for what is not known."""
    labels = [(token.lemma, token.pos) for token in sentence.tokens]
    for target in sentence.targets or ():
        if len(target.tokens) == 1:
            lemma, pos = labels[target.tokens[0]]
            labels[target.tokens[0]] = lemma or target.lemma, pos or target.pos
    return [
        (written_form(token), one_line(lemma or "") or "_", one_line(pos or "") or "_")
        for token, (lemma, pos) in zip(sentence.tokens, labels, strict=True)
    ]


def with_words(
    words: Sequence[Token], predictions: Sequence[Prediction]
) -> Iterator[tuple[Prediction, list[int]]]:
    """The positions of the words that each prediction touches. A model may have cut them finer."""
    starts, ends = [word.start for word in words], [word.end for word in words]
    for prediction in predictions:
        touched = [
            i
            for start, end in prediction.spans
            for i in range(bisect_right(ends, start), bisect_left(starts, end))
        ]
        if touched:
            yield prediction, list(dict.fromkeys(touched))
