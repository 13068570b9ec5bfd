"""English lemmas, by WordNet's lists of irregular forms and the regular endings."""

import unicodedata
from functools import lru_cache

from polyseme.base.text import plain_form
from polyseme.inventories import Sense
from polyseme.inventories.wordnet import WordNet
from polyseme.languages.english_endings import DOUBLED, without_endings, would_double

_CONTRACTED_VERBS = {"'s": "be", "'re": "be", "'m": "be", "'ve": "have", "'d": "have"}
# A sense of a plural competes with the singular's if it is this common beside them.
_NOTABLE_SHARE = 0.1
_REMEMBERED = 1 << 15


@lru_cache(_REMEMBERED)
def lookup_form(form: str) -> str:
    """A token as WordNet would spell it: lower case, no accents, underscores for spaces."""
    word = plain_form(form).lower()
    if not word.isascii():
        word = "".join(
            c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c)
        )
    return "_".join(word.split())


class Morphology:
    def __init__(self, wordnet: WordNet) -> None:
        self._wordnet = wordnet
        self.stems = lru_cache(_REMEMBERED)(self._stems)
        self.senses = lru_cache(_REMEMBERED)(self._senses)

    def _stems(self, word: str, letter: str) -> tuple[str, ...]:
        """What `word` could be an inflection of, whether or not WordNet has that word alone."""
        if letter == "v" and word in _CONTRACTED_VERBS:
            return (_CONTRACTED_VERBS[word],)
        irregular = self._wordnet.irregular_lemmas(word, letter)
        regular = [] if irregular and letter != "n" else without_endings(word, letter)
        return tuple(stem for stem in dict.fromkeys(irregular + regular) if stem != word)

    def _entry(self, lemma: str, letter: str) -> tuple[Sense, ...]:
        spellings = (lemma, lemma.replace("-", ""), lemma.replace("-", "_"), lemma.rstrip("."))
        entries = (self._wordnet.entries(spelling).get(letter) for spelling in spellings)
        return next(filter(None, entries), ())

    def _senses(self, word: str, letter: str, is_inflected: bool) -> tuple[Sense, ...]:
        """The senses that a word can have, given whether its context says that it is inflected."""
        own = self._entry(word, letter)
        stems = self.stems(word, letter)
        entries = [entry for stem in stems if (entry := self._entry(stem, letter))]
        if letter == "v" and len(entries) > 1:
            entries = [e for e in entries if not would_double(e[0].lemma, word)] or entries
        if len(entries) > 1 and DOUBLED[letter].fullmatch(word):
            # "Butted" is of "butt" before it is of "but".
            entries = entries[:1]
        stemmed = max(entries, key=_count, default=())
        if not (own and stemmed):
            return own or stemmed
        if not is_inflected:
            return own
        # "Glasses" and "arms" have senses of their own, and only the context can tell.
        if letter == "n":
            least = max(_NOTABLE_SHARE * _count(stemmed), 1)
            return stemmed + tuple(sense for sense in own if sense.count >= least)
        return stemmed if letter == "v" else own


def _count(senses: tuple[Sense, ...]) -> int:
    return sum(sense.count for sense in senses)
