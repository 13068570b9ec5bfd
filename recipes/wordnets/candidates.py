"""From the evidence for a word's senses to their priors, and to the guesses that are kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyseme.classifiers.space import shared_space
from polyseme.inventories.linked_tables import Row

# What wordnets say of a sense. These were chosen on SemEval-2013's Spanish set, both with all of
# Spanish and with Wiktionary's part alone, which is as thin as German.
_LISTED_SUPPORT, _LISTED_COGNATES = 0.4, 1.75
_GUESS, _GUESS_SUPPORT, _GUESS_COGNATES, _AUTOMATIC = -1.5, 1.1, 3.0, 1.5
# A concept that has many words of its own is less likely to be meant by this one.
_SYNONYMS = -0.7
_LEAST_PRIOR, _MOST_GUESSES = -3.25, 6
# A guess from translations is kept unless its prior lies this far below the first sense's.
_WIDEST_GAP = 4.0
_OF_TRANSLATIONS = ("uses", "share of uses", "share of translations")

Values = NDArray[np.float32]


@dataclass(frozen=True)
class Candidates:
    """Every sense that a language's words might have. Sense i is of `keys[words[i]]`, in order.

    `written` has each word's lemma, and `listed` its senses in the sources, by label.
    """

    keys: list[tuple[str, str]]
    written: list[str]
    listed: list[dict[int, Row]]
    words: NDArray[np.int32]
    labels: NDArray[np.int32]
    evidence: dict[str, Values]

    def priors_by_wordnets(self) -> Values:
        it = self.evidence
        as_listed = _LISTED_SUPPORT * it["support"] + _LISTED_COGNATES * it["cognates"]
        as_guess = _GUESS + _GUESS_SUPPORT * it["support"] + _GUESS_COGNATES * it["cognates"]
        as_guess += _AUTOMATIC * it["automatic"]
        priors: Values = np.where(it["listed"] > 0, as_listed, as_guess)
        priors += _SYNONYMS * it["synonyms"]
        return priors

    def cues_of_translations(self) -> dict[str, Values]:
        """All are 0 for a word that the translations lack, so that it keeps its other priors.

        The more often a word was met, the less the other evidence need count.
        """
        is_listed, space = self.evidence["listed"], shared_space()
        assert space.classifier.biases is not None
        shares: Any = np.bincount(self.words, self.evidence["share of uses"])
        familiarity = shares[self.words] ** 2
        return {
            **{name: self.evidence[name] for name in _OF_TRANSLATIONS},
            **{f"{name}, if listed": is_listed * self.evidence[name] for name in _OF_TRANSLATIONS},
            "listed": familiarity * is_listed,
            "prior by wordnets": familiarity * self.priors_by_wordnets(),
            "English prior": familiarity * space.classifier.biases[self.labels],
            "English count": familiarity * np.log1p(space.counts[self.labels]),
        }

    def rows(self, weights: Mapping[str, float]) -> list[Row]:
        """Each word's senses, the likeliest first, without the unlikely guesses."""
        by_wordnets = priors = self.priors_by_wordnets()
        for name, cue in self.cues_of_translations().items():
            priors = priors + weights.get(name, 0) * cue
        is_sure = self.evidence["listed"] > 0
        is_listed = is_sure | (self.evidence["automatic"] > 0)
        is_translated = np.any([self.evidence[name] > 0 for name in _OF_TRANSLATIONS], axis=0)
        # An automatic wordnet's senses are all kept where a word has no other.
        is_needed = is_sure | (is_listed & (np.bincount(self.words, is_sure)[self.words] == 0))
        order = np.lexsort((self.labels, -priors, ~is_listed, self.words))
        order = order[(is_needed | is_translated | (by_wordnets > _LEAST_PRIOR))[order]]
        words = self.words[order]
        first = np.searchsorted(words, words)
        # A sense that a user adds has the prior 0, and so starts level with the first.
        priors = priors[order] - priors[order][first]
        n_listed = np.bincount(words, is_listed[order])[words]
        is_early = np.arange(len(words)) - first < n_listed + _MOST_GUESSES
        is_likely = (priors > -_WIDEST_GAP) | ~is_translated[order]
        is_kept = is_needed[order] | (is_early & is_likely)
        kept = (it[is_kept].tolist() for it in (words, self.labels[order], priors))
        return [
            self.listed[word][label]._replace(prior=prior)
            if label in self.listed[word]
            else Row(self.written[word], self.keys[word][1], label, prior=prior, sources=0)
            for word, label, prior in zip(*kept, strict=True)
        ]
