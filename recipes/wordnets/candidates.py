"""From the chances of a word's senses to their priors, and to the guesses that are kept."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyseme.classifiers.space import foreign_classifier, shared_space
from polyseme.inventories.linked_tables import Row

# A prior is this much of the log of its chance, as a word's point says the same things in part.
# The chance holds the synset's own prior too, so some of that is taken out. And a translation is
# often freer than its original, so it flatters the unlisted senses.
# All three were chosen on SemEval-2013's Spanish set and on held-out translations.
_OF_CHANCE, _OF_ENGLISH_PRIOR, _FOR_BEING_LISTED = 0.65, -0.7, 0.4
_LOWEST_PRIOR = -6.0
# A guess is kept if its chance times its word's commonness is this much. It sets the tables' size.
_LEAST_WORTH, _LEAST_WORTH_OF_NEW_WORD = 0.08, 0.35
_LEAST_CHANCE, _MOST_GUESSES = 0.008, 8
# WikDict lists a sense if so many languages agree on it, and it is such a share of the word's.
_LEAST_AGREEMENT, _LEAST_SHARE = 3.5, 0.15

Values = NDArray[np.float32]


@dataclass(frozen=True)
class Candidates:
    """Every sense that a language's words might have. Sense i is of `keys[words[i]]`, in order.

    `written` has each word's lemma, and `listed` its senses in the sources, by label.
    `wikdict` is that source's bit.
    """

    keys: list[tuple[str, str]]
    written: list[str]
    listed: list[dict[int, Row]]
    words: NDArray[np.int32]
    labels: NDArray[np.int32]
    evidence: dict[str, Values]
    wikdict: int

    def rows(self, chances: Values) -> list[Row]:
        """Each word's senses, the listed ones first and by their priors."""
        is_agreed = self.evidence["agreement"] >= np.log1p(_LEAST_AGREEMENT)
        is_agreed &= self.evidence["share in Wiktionary"] >= np.sqrt(_LEAST_SHARE)
        is_listed = (self.evidence["listed"] + self.evidence["automatic"] > 0) | is_agreed
        english = foreign_classifier(shared_space().classifier).biases
        assert english is not None
        priors = _OF_CHANCE * np.log(chances) + _OF_ENGLISH_PRIOR * english[self.labels]
        priors += _FOR_BEING_LISTED * self.evidence["listed"]
        kept = self._kept(chances, is_agreed)
        kept = kept[np.lexsort((-priors[kept], ~is_listed[kept], self.words[kept]))]
        words = self.words[kept]
        # A sense that a user adds has the prior 0, and so starts level with the first.
        priors = priors[kept] - priors[kept][np.searchsorted(words, words)]
        bits = self.wikdict * is_agreed[kept]
        columns = words, self.labels[kept], priors.clip(_LOWEST_PRIOR), bits
        return list(map(self._row, *(column.tolist() for column in columns)))

    def _row(self, word: int, label: int, prior: float, bit: int) -> Row:
        if row := self.listed[word].get(label):
            return Row(row.lemma, row.letter, label, "", prior, row.sources | bit)
        return Row(self.written[word], self.keys[word][1], label, "", prior, bit)

    def _kept(self, chances: Values, is_agreed: NDArray[np.bool_]) -> NDArray[np.intp]:
        words, it = self.words, self.evidence
        is_sure = (it["listed"] > 0) | is_agreed
        has_sure = np.bincount(words, is_sure)[words] > 0
        # An automatic wordnet's senses are all kept where a word has no other.
        is_needed = is_sure | ((it["automatic"] > 0) & ~has_sure)
        in_english = np.bincount(words, it["listed"] * shared_space().counts[self.labels])[words]
        commonness = 2 * it["word's uses"] + it["word in Wiktionary"] / 2 + np.log1p(in_english)
        worth = chances * (1 + commonness)
        # Text is searched for listed multiwords only.
        is_single = np.array(["_" not in spelled for spelled, _ in self.keys])[words]
        is_worth_a_word = is_needed | (is_single & (worth > _LEAST_WORTH_OF_NEW_WORD))
        is_likely = (worth > _LEAST_WORTH) & (chances > _LEAST_CHANCE) & ~is_needed
        guesses = np.flatnonzero(is_likely & (np.bincount(words, is_worth_a_word)[words] > 0))
        guesses = guesses[np.lexsort((-chances[guesses], words[guesses]))]
        places = np.arange(len(guesses)) - np.searchsorted(words[guesses], words[guesses])
        return np.union1d(np.flatnonzero(is_needed), guesses[places < _MOST_GUESSES])
