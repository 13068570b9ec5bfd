"""From a written word to the entries that it could be a form of."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from polyseme.finders.multilingual.entries import Headwords
from polyseme.inventories import Sense
from polyseme.inventories.sense_keys import LETTER_OF_POS
from polyseme.languages import language_named
from polyseme.languages.inflections import LONGEST_WORD, Analysis, Inflections, Route

_REMEMBERED = 1 << 15
_MOST_ENTRIES = 5
# With an entry that costs no more than this, a word is taken to be spelled as it should be.
CHEAP = 1.0
_OTHER_S = 0.5
# What each route is worth, roughly, to choose between two that reach the same lemma.
_DETOURS: dict[Route, float] = {
    "itself": -0.1,
    "listed ending": 0.5,
    "variant": 0.5,
    "other s": 0.5,
    "respelled": 1.0,
}
_SHORTEST_MODIFIER, _SHORTEST_HEAD = 3, 3
_WITHOUT_UMLAUT = str.maketrans("äöü", "aou")

Guesses = Callable[[str, str], tuple[Sense, ...]]
"""From a lemma and its part of speech to the senses that are guessed for it."""


class Entry(NamedTuple):
    """A headword, and how the word leads to it. Its senses are all listed or all guessed."""

    senses: tuple[Sense, ...]
    route: Route
    cost: float

    @property
    def is_listed(self) -> bool:
        return not self.senses[0].guessed


class Lookup:
    """Words are given as `Language.lower` spells them."""

    def __init__(self, headwords: Headwords, guesses: Guesses | None = None) -> None:
        self._headwords, self._guesses = headwords, guesses
        self._language = language_named(headwords.language)
        self.entries = lru_cache(_REMEMBERED)(self._entries)
        self.by_head = lru_cache(_REMEMBERED)(self._by_head)

    @cached_property
    def inflections(self) -> Inflections:
        """A lemmatiser takes a second to load, and a corpus with its own lemmas needs none."""
        return Inflections(self._language, self._headwords.begins_a_lemma)

    def senses(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        """The listed ones, or else the guessed ones."""
        listed = self._headwords.senses(lemma, pos) or self._with_capital(lemma, pos)
        return listed or (self._guesses(lemma, pos) if self._guesses else ())

    def _with_capital(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        """Inventories file a Turkish capital I under i, though its small letter has no dot."""
        if lemma[:1] not in self._language.small_letters.values():
            return ()
        senses = self._headwords.senses(lemma.capitalize(), pos)
        return tuple(sense for sense in senses if self._language.lower(sense.lemma) == lemma)

    def of_lemma(self, lemma: str, pos: str) -> tuple[Entry, ...]:
        """For a token that came with its lemma, which an inventory may still cite otherwise."""
        if senses := self._headwords.senses(lemma, pos):
            return (Entry(senses, "itself", 0),)
        return self.entries(self._language.lower(lemma), pos)

    def analyses(self, word: str, pos: str) -> Iterator[Analysis]:
        yield from self.inflections.analyses(word, pos)
        for lemma in self._headwords.irregular_lemmas(word, LETTER_OF_POS[pos]):
            yield Analysis(lemma, "lemmatiser")

    def _entries(self, word: str, pos: str) -> tuple[Entry, ...]:
        """The cheapest first."""
        found = self._existing(self.analyses(word, pos), pos)
        if not any(entry.is_listed and entry.cost <= CHEAP for entry in found):
            found += self._existing(self.inflections.respelled_analyses(word, pos), pos)
        cheapest: dict[tuple[str, int], Entry] = {}
        for entry in sorted(found, key=lambda it: it.cost + _DETOURS.get(it.route, 0)):
            # A dictionary may number each word's senses from 1.
            cheapest.setdefault((entry.senses[0].key, entry.senses[0].label), entry)
        return tuple(cheapest.values())[:_MOST_ENTRIES]

    def _existing(self, analyses: Iterable[Analysis], pos: str) -> list[Entry]:
        has_odd_capitals = bool(self._language.small_letters)
        return [
            _entry(analysis, senses)
            for analysis in analyses
            if has_odd_capitals or self._headwords.begins_a_lemma(analysis.lemma)
            if (senses := self.senses(analysis.lemma, pos))
        ]

    def _by_head(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        """Guesses for an unlisted word: the senses of its masculine, or of its last part.

        A "Parkbank" is a "Bank", and a "Pilotin" is a "Pilot".
        """
        word, headwords = self._language.lower(lemma), self._headwords
        if pos not in ("NOUN", "ADJ") or len(word) > LONGEST_WORD:
            return ()
        masculines = (
            self._of_persons(headwords.senses(stem + ending, pos), word)
            for stem in self._without_feminine_ending(word)
            for ending in self._language.ungendered_endings
        )
        heads = (senses for _, senses in self.as_compound(word, pos))
        senses = next(filter(None, masculines), ()) or next(heads, ())
        return tuple(replace(sense, lemma=lemma, guessed=True) for sense in senses)

    def as_compound(self, word: str, pos: str) -> Iterator[tuple[list[str], tuple[Sense, ...]]]:
        """Each way to cut it: the stems of its first part, and the senses of its last."""
        for at in range(_SHORTEST_MODIFIER, len(word) - _SHORTEST_HEAD + 1):
            stems = self._modifiers(word[:at])
            for entry in self.entries(word[at:], pos) if stems else ():
                is_plain = entry.is_listed and entry.route in ("itself", "lemmatiser")
                if is_plain and (senses := self._without_names(entry.senses)):
                    yield stems, senses

    def _of_persons(self, senses: tuple[Sense, ...], feminine: str) -> tuple[Sense, ...]:
        """A dictionary does not say which they are. But "Termin" has no plural in -innen."""
        if persons := tuple(filter(self._headwords.is_person, senses)):
            return persons
        stem = next(self._without_feminine_ending(feminine))
        forms = (stem + ending for ending in self._language.feminine_endings)
        return senses if all(map(self.inflections.is_known, forms)) else ()

    def _without_names(self, senses: tuple[Sense, ...]) -> tuple[Sense, ...]:
        """A German dictionary cannot tell its names by their capitals."""
        common = tuple(sense for sense in senses if not self._headwords.is_name(sense))
        return common or (senses if self._language.capitalises_nouns else ())

    def _without_feminine_ending(self, word: str) -> Iterator[str]:
        for ending in filter(word.endswith, self._language.feminine_endings):
            yield word.removesuffix(ending)
            yield word.removesuffix(ending).translate(_WITHOUT_UMLAUT)

    def _modifiers(self, start: str) -> list[str]:
        stems = dict.fromkeys(start.removesuffix(link) for link in self._language.linking_letters)
        return [
            stem
            for stem in stems
            if len(stem) >= _SHORTEST_MODIFIER
            and (self._headwords.has(stem) or self.inflections.is_known(stem))
        ]


def _entry(analysis: Analysis, senses: tuple[Sense, ...]) -> Entry:
    """Inventories file ß under ss, but "Masse" is "Maße" only in Swiss spelling."""
    lemma, route, cost = analysis
    alike = tuple(sense for sense in senses if ("ß" in sense.lemma) == ("ß" in lemma))
    return Entry(alike, route, cost) if alike else Entry(senses, "other s", cost + _OTHER_S)
