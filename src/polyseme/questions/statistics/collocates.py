"""The words that tell one sense of a word from its others."""

from collections import Counter
from collections.abc import Sequence
from math import log

from polyseme.base.words import folded
from polyseme.languages import language_named
from polyseme.uses.use import Use

_SPAN, _REACH = 5, 150
_MOST_LINES, _MOST_WORDS = 500, 8
# The log-likelihood at p = 0.01, and how many times commoner a word must be.
_LEAST_LIKELIHOOD, _LEAST_RATIO = 6.63, 3


def collocates(senses: Sequence[Sequence[Use]]) -> list[tuple[str, ...]]:
    """For each sense's distinct lines, the words that are much commoner within five of the word.

    The norm is the rest of all the lines, so that no language needs a list of stop words.
    """
    near: list[Counter[str]] = []
    everywhere: Counter[str] = Counter()
    for uses in senses:
        near.append(Counter())
        for use in uses[:: len(uses) // _MOST_LINES + 1]:
            before, after = _words(use, use.left[-_REACH:]), _words(use, use.right[:_REACH])
            close = {*before[-_SPAN:], *after[:_SPAN]}
            near[-1].update(close)
            everywhere.update([*close, *before[:-_SPAN], *after[_SPAN:]])
    return [_telling(own, everywhere - own) for own in near]


def _words(use: Use, text: str) -> list[str]:
    tokens = language_named(use.language or "und").tokenize(text, 0)
    own = {folded(use.form), folded(use.word)}
    return [t.form.lower() for t in tokens if t.form.isalpha() and folded(t.form) not in own]


def _telling(own: Counter[str], rest: Counter[str]) -> tuple[str, ...]:
    share = own.total() / max(own.total() + rest.total(), 1)
    scored = []
    for word, here in own.items():
        there = rest[word]
        if here < 2 or here * (1 - share) <= _LEAST_RATIO * there * share:
            continue
        seen = ((here, share), (there, 1 - share))
        likelihood = 2 * sum(n * log(n / ((here + there) * part)) for n, part in seen if n)
        if likelihood >= _LEAST_LIKELIHOOD:
            scored.append((-likelihood, word))
    return tuple(word for _, word in sorted(scored)[:_MOST_WORDS])
