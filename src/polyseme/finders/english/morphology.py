"""English lemmas, by WordNet's lists of irregular forms and the regular endings."""

from functools import lru_cache
from typing import NamedTuple

from polyseme.finders.english.spelling import (
    CONTRACTED_VERBS,
    halves,
    lookup_form,
    respellings,
    run_together,
)
from polyseme.inventories import Sense
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.inventories.vocabulary import Vocabulary
from polyseme.languages.english_endings import DOUBLED, regular_stems, without_endings, would_double

__all__ = ["Entries", "Morphology", "Senses", "count", "lookup_form"]

Senses = tuple[Sense, ...]

# A sense of a plural competes with the singular's if it is this common beside them.
_NOTABLE_SHARE = 0.1
_REMEMBERED = 1 << 14
_LONGEST_WORD = 40


class Entries(NamedTuple):
    """The senses of a word as it stands, and those of each lemma that it may be a form of."""

    own: Senses
    stemmed: tuple[Senses, ...]


_NO_ENTRIES = Entries((), ())


class Morphology:
    def __init__(self, wordnet: Vocabulary) -> None:
        self._wordnet = wordnet
        self.entries = lru_cache(_REMEMBERED)(self._entries)

    def stems(self, word: str, letter: str) -> tuple[str, ...]:
        """What `word` could be an inflection of, whether or not WordNet has that word alone."""
        if letter == "v" and word in CONTRACTED_VERBS:
            return (CONTRACTED_VERBS[word],)
        irregular = self._wordnet.irregular_lemmas(word, letter)
        regular = [] if irregular and letter != "n" else without_endings(word, letter)
        if not (irregular or regular):
            return ()
        return tuple([stem for stem in dict.fromkeys(irregular + regular) if stem != word])

    def _entry(self, lemma: str, letter: str) -> Senses:
        found = self._wordnet.entries(lemma).get(letter, ())
        if found or lemma.isalpha():
            return found
        spellings = (lemma.replace("-", ""), lemma.replace("-", "_"), lemma.rstrip("."))
        entries = (self._wordnet.entries(spelling).get(letter) for spelling in spellings)
        return next(filter(None, entries), ())

    def _as_spelled(self, word: str) -> dict[str, Entries]:
        found, listed = {}, self._wordnet.entries(word)
        for letter in POS_OF_LETTER:
            own = listed.get(letter, ()) if word.isalpha() else self._entry(word, letter)
            if not (stems := self.stems(word, letter)):
                if own:
                    found[letter] = Entries(own, ())
                continue
            stemmed = [e for stem in stems if (e := self._entry(stem, letter))]
            if letter == "v" and len(stemmed) > 1:
                stemmed = [e for e in stemmed if not would_double(e[0].lemma, word)] or stemmed
            if len(stemmed) > 1 and DOUBLED[letter].fullmatch(word):
                # "Butted" is of "butt" before "but", and "installed" of the usual "install".
                variants = (e for e in stemmed if e[0].label == stemmed[0][0].label)
                stemmed = [max(variants, key=lambda e: (count(e), e[0].lemma.endswith("ll")))]
            if own or stemmed:
                found[letter] = Entries(own, tuple(stemmed))
        return found

    def _entries(self, word: str) -> dict[str, Entries]:
        """By part of speech. A word that the dictionary lacks is tried in its other spellings."""
        found = self._as_spelled(word)
        if found or not word.isalpha() or len(word) > _LONGEST_WORD:
            return found
        begins, entries = self._wordnet.begins_a_lemma, self._wordnet.entries
        pairs = ((a, b) for a, b in halves(word) if entries(a))
        opened = (a + joint + b for a, b in pairs for joint in "_-" if begins(a + joint + b[:2]))
        adverbs = (own for own in run_together(word) if "r" in entries(own))
        spellings = [*respellings(word), *opened, *adverbs]
        return next(filter(None, map(self._as_spelled, spellings)), {})

    def senses(self, word: str, letter: str, is_inflected: bool) -> Senses:
        """The senses that a word can have, given whether its context says that it is inflected."""
        own, entries = self.entries(word).get(letter, _NO_ENTRIES)
        stemmed = max(entries, key=count, default=())
        if not (own and stemmed):
            return own or stemmed
        if not is_inflected:
            return own
        # "Glasses" and "arms" have senses of their own, and only the context can tell.
        if letter == "n":
            least = max(_NOTABLE_SHARE * count(stemmed), 1)
            return stemmed + tuple(sense for sense in own if sense.count >= least)
        return stemmed if letter == "v" else own

    def guess(self, word: str, letter: str) -> str:
        """The lemma of an inflected word that the dictionary lacks: "texting" is of "text"."""
        stems = regular_stems(word, letter)
        known = (stem for stem in stems if self._wordnet.entries(stem))
        # With no hint, only a bare "s" is safe to remove.
        is_plain_s = word.endswith("s") and not word.endswith(("ss", "us", "is"))
        return next(known, word[:-1] if is_plain_s and stems else word)


def count(senses: Senses) -> int:
    """Their total frequency in WordNet's tagged corpus."""
    return sum([sense.count for sense in senses])
