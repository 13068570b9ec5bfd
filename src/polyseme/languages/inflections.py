"""What a word could be a form of, once its part of speech is known."""

from functools import lru_cache

from polyseme.base.words import folded
from polyseme.languages import Language
from polyseme.languages.readings import readings_in

_REMEMBERED = 1 << 16
_SHORTEST_STEM = 2


class Inflections:
    """It overgenerates, and leaves it to a wordnet to say which of the lemmas exist."""

    def __init__(self, language: Language) -> None:
        # One run may meet many languages, and Polish alone would take 400 MB.
        self._readings = readings_in(language.code, low_memory=True)
        self._endings = {
            pos: [rule.partition(">")[::2] for rule in rules.split()]
            for pos, rules in language.endings.items()
        }
        self.by_dictionary = lru_cache(_REMEMBERED)(self._by_dictionary)
        self.by_ending = lru_cache(_REMEMBERED)(self._by_ending)

    def _by_dictionary(self, word: str) -> tuple[str, ...]:
        """Lemmas of any part of speech, other than the word itself."""
        return tuple(sorted(self._readings(word) - {folded(word)})) if self._readings else ()

    def _by_ending(self, word: str, pos: str) -> tuple[str, ...]:
        changed = [
            word.removesuffix(ending) + replacement
            for ending, replacement in self._endings.get(pos, ())
            if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM
        ]
        if pos == "VERB":
            # Stems change too, and only the dictionary knows how.
            changed = [lemma for form in changed for lemma in (*self.by_dictionary(form), form)]
        return tuple(dict.fromkeys(changed))
