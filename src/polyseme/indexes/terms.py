"""The terms under which a sentence is found: its words, and every lemma that they might have."""

from collections.abc import Callable, Collection, Iterable
from fnmatch import filter as matching
from functools import lru_cache

from polyseme.base.parallel import batched
from polyseme.base.text import UNSPACED
from polyseme.base.words import folded, units
from polyseme.languages.word_matcher import WordMatcher

# Begins the terms of a word that has no stored point, such as a preposition.
NO_POINT = "\ue000"

_REMEMBERED = 1 << 17
# FTS5 looks at every term of an OR for each sentence, and a wildcard may stand for all of them.
_MOST_ALTERNATIVES = 32
# SQLite would cut a term at any of these.
_SYMBOLS = {code: "\ue001" for code in range(128) if not chr(code).isalnum()}


def _term(word: str) -> str:
    return word if word.isalnum() else word.translate(_SYMBOLS)


def _pieces(word: str) -> list[str]:
    """In an unspaced script, each character is a term."""
    return [_term(folded(unit)) for unit, _, _ in units(UNSPACED.sub(r" \g<0> ", word))]


class Terms:
    """Of the sentences of one language, for the words that `matcher` would be asked to find."""

    def __init__(self, matcher: WordMatcher) -> None:
        def of_unit(unit: str, mark: str) -> str:
            return " ".join(mark + _term(reading) for reading in matcher.readings(unit))

        self._of_unit = lru_cache(_REMEMBERED)(of_unit)
        self._of_lemma = lru_cache(_REMEMBERED)(lambda lemma: " ".join(_pieces(lemma)))

    def of(self, text: str, lemmas: Iterable[str], pointed: Collection[tuple[int, int]]) -> str:
        """`pointed` has the spans whose points are stored."""
        terms = set(map(self._of_lemma, lemmas))
        if not text.isascii():
            terms.update(map(folded, UNSPACED.findall(text)))
            text = UNSPACED.sub(" ", text)
        for unit, start, end in units(text):
            terms.add(self._of_unit(unit, "" if (start, end) in pointed else NO_POINT))
        return " ".join(terms)


def expressions(matcher: WordMatcher, vocabulary: Callable[[], list[str]]) -> list[tuple[str, str]]:
    """Queries of FTS5 which between them find every sentence that may have one of the words.

    With each comes a narrower one, for the sentences in which the word may have no stored point.
    """
    wanted = [[set(map(_term, own)) for own in parts] for parts in matcher.sought()]
    wanted += [[{piece} for piece in _pieces(string)] for string in matcher.strings]
    n_spaced = len(wanted) - len(matcher.strings)
    if matcher.patterns:
        terms = list({term.removeprefix(NO_POINT) for term in vocabulary()})
        wanted += [[set(matching(terms, part)) for part in own] for own in matcher.patterns]
    queries = []
    for n, parts in enumerate(wanted):
        if not (parts and all(parts)):
            continue
        is_string = n_spaced <= n < n_spaced + len(matcher.strings)
        is_one_word = len(parts) == 1 and not is_string
        fewest, *others = sorted(parts, key=len)
        # To leave a part out only adds sentences, in which the matcher will find nothing.
        others = [own for own in others if len(own) <= _MOST_ALTERNATIVES]
        for some in batched(fewest, _MOST_ALTERNATIVES, lambda _: 1):
            whole = " AND ".join(_any_of(own, ("", NO_POINT)) for own in (some, *others))
            queries.append((whole, _any_of(some, [NO_POINT]) if is_one_word else whole))
    return queries


def _any_of(terms: Collection[str], marks: Iterable[str]) -> str:
    return "({})".format(" OR ".join(f'"{mark}{term}"' for mark in marks for term in terms))
