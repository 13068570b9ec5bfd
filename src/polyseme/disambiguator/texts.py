"""Texts as Python programs hold them: strings, lists of tokens, and missing values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.text import Sentence, spaced_tokens
from polyseme.corpora.given import is_missing
from polyseme.languages.sentences import split_sentences
from polyseme.languages.tokenised import in_sentences, sentence_of

Text = str | Sequence[str] | Sequence[Sequence[str]] | None

_MOST_WORDS_IN_A_TOKEN = 4


@dataclass(frozen=True)
class GivenText:
    """A text from Python. If it was tokenised, `runs` has the lists and `text` joins them."""

    text: str
    runs: list[list[str]] | None = None
    is_in_sentences: bool = False

    def sentences(self, language: str | None) -> Iterable[Sentence]:
        if self.runs is None:
            return split_sentences([self.text], language=language)
        tokens = spaced_tokens(list(chain(*self.runs)))
        if not self.is_in_sentences:
            return in_sentences(self.text, tokens, language)
        edges = pairwise(accumulate(map(len, self.runs), initial=0))
        return [sentence_of(self.text, tokens[start:end]) for start, end in edges]


def checked(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"Expected text as a str, not {type(text).__name__}.")
    return text


def given(value: object) -> GivenText:
    if is_missing(value):
        return GivenText("")
    items = _items(value)
    if items is None:
        return GivenText(checked(value))
    is_in_sentences = any(_items(item) is not None for item in items)
    runs = [_tokens(run) for run in (items if is_in_sentences else [items])]
    return GivenText(" ".join(chain(*runs)), runs, is_in_sentences)


def _items(value: Any) -> list[object] | None:
    """The items of a list, a tuple or an array; None for anything else."""
    is_array = getattr(value, "ndim", 0) > 0
    return list(value) if is_array or isinstance(value, list | tuple) else None


def _tokens(run: object) -> list[str]:
    items = _items(run)
    if items is None:
        raise InputError(f"Expected a sentence as a list of tokens, not {type(run).__name__}.")
    tokens = list(map(checked, items))
    lengths = [len(token.split()) for token in tokens] or [0]
    if max(lengths) > _MOST_WORDS_IN_A_TOKEN or min(lengths) > 1:
        raise InputError(
            f"A list is read as one text's tokens, but {max(tokens, key=len)[:60]!r} is no token. "
            "For many texts, call wsd.stream(texts)."
        )
    return tokens
