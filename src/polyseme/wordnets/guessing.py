"""Candidates that a thin wordnet lacks, and the chance that even they miss the word's sense."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix
from polyseme.base.words import word_key
from polyseme.classifiers.space import shared_space
from polyseme.encoders import Vectors
from polyseme.encoders.pooling import span_vector
from polyseme.finders import Mention
from polyseme.finders.multilingual.judge import USUAL_SCORE, log_odds, logistic, shipped_weights
from polyseme.finders.multilingual.lookup import Lookup
from polyseme.finders.multilingual.readings import Cues
from polyseme.finders.scorer import Scorer, features_of, scored_pairs
from polyseme.inventories import Sense
from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.sense_keys import LETTER_OF_POS, supersense_of_key
from polyseme.inventories.shipped import shipped_languages, widespread_labels
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from polyseme.languages.inflections import LONGEST_WORD, OPEN_CLASSES
from polyseme.wordnets.calques import english_calques
from polyseme.wordnets.cognates import english_cognates

_NEAREST, _REMEMBERED = 4, 1 << 14
# The prior of a name falls so much with each place in WordNet's order: Connecticut is the state.
_LATER_NAME = -2.0
# With its nearest concept further off than this, a word is better left without a sense.
_LEAST_COSINE, _LEAST_COSINE_IF_KNOWN = 0.72, 0.6


class Guesser:
    """A listed word gets the guesses of its wordnet's table. An unlisted one also gets the senses
    of its head, those of English words that are spelled or built like it, and the nearest concepts.
    """

    def __init__(self, wordnet: LinkedWordnet, scorer: Scorer, *, guesses: bool = True) -> None:
        self._wordnet, self._scorer, self._guesses = wordnet, scorer, guesses
        self._lookup, self._language = Lookup(wordnet), language_named(wordnet.language)
        self._priors, self._coverage = shipped_weights()["guesses"], shipped_weights()["coverage"]
        self._calques = lru_cache(_REMEMBERED)(self._find_calques)
        self._gaps = 1 - shipped_languages()[wordnet.language].coverage

    def __call__(self, mentions: list[Mention], vectors: Vectors) -> list[Mention]:
        """The mentions are of one sentence, whose tokens have the `vectors`."""
        are_ours = list(map(self._is_wordnets, mentions))
        if not any(are_ours):
            return mentions
        ours = iter(self._completed(list(compress(mentions, are_ours)), vectors))
        return [next(ours) if own else it for it, own in zip(mentions, are_ours, strict=True)]

    def _is_wordnets(self, mention: Mention) -> bool:
        """A user's new sense was weighed against the listed ones alone, and so gets no rivals."""
        return all(sense.label < self._wordnet.n_labels for sense in mention.candidates)

    def _completed(self, mentions: list[Mention], vectors: Vectors) -> list[Mention]:
        spans = [span_vector(vectors, mention.target.tokens) for mention in mentions]
        points = features_of(spans, self._scorer.transformer)
        guessed = list(map(self.with_guesses, mentions, points)) if self._guesses else mentions
        return [
            replace(mention, chance=mention.chance * logistic(log_odds(self._coverage, cues)))
            if cues
            else mention
            for mention, cues in zip(guessed, self.coverage_cues(guessed, points), strict=True)
        ]

    def with_guesses(self, mention: Mention, point: Vectors) -> Mention:
        target, listed = mention.target, mention.candidates
        if target.pos == "PROPN":
            return mention if listed else replace(mention, candidates=self._names(target.lemma))
        if target.pos not in OPEN_CLASSES:
            return mention
        if listed:
            taken = {sense.label for sense in listed}
            more = self._wordnet.guesses(target.lemma, target.pos)
            guesses = [sense for sense in more if sense.label not in taken]
        else:
            letter = LETTER_OF_POS[target.pos]
            guesses = [
                self._wordnet.guess(target.lemma, letter, label, log_odds(self._priors, cues))
                for label, cues in self.evidence(target.lemma, target.pos, point).items()
            ]
        return replace(mention, candidates=(*listed, *guesses)) if guesses else mention

    def evidence(self, lemma: str, pos: str, point: Vectors) -> dict[int, Cues]:
        """For an unlisted word: what speaks for each label."""
        found: dict[int, Cues] = defaultdict(dict)
        for sense in self._wordnet.guesses(lemma, pos):
            found[sense.label] |= {"translation": 1, "translation's prior": sense.prior}
        # The point of a multiword lies by its head, and that is not what the whole means.
        if len(word_key(lemma)) != 1:
            return found
        for sense in self._lookup.by_head(lemma, pos):
            found[sense.label] |= {"head": 1, "head's prior": sense.prior}
        for label in self._calques(lemma) if pos == "NOUN" else ():
            found[label]["calque"] = 1
        is_known = self._is_known(lemma)
        for word, share in reversed(english_cognates(lemma, pos)):
            for sense in self._wordnet.wordnet.senses(word, pos) if is_known or share == 1 else ():
                found[sense.label] |= {"cognate": 1, "cognate's difference": 1 - share}
        if found or is_known or not self._lookup.inflections.has_lemmatiser:
            least = 0 if found else _LEAST_COSINE_IF_KNOWN if is_known else _LEAST_COSINE
            for label in _nearest(point, LETTER_OF_POS[pos], least):
                found[label]["near"] = 1
        return found

    def coverage_cues(self, mentions: Sequence[Mention], points: Matrix) -> list[Cues]:
        """Of whether the right sense is among a mention's candidates. Empty if it has none."""
        rows = [row for row, mention in enumerate(mentions) if mention.candidates]
        cues: list[Cues] = [{} for _ in mentions]
        if not rows:
            return cues
        classifier = self._scorer.classifier
        assert classifier.biases is not None
        pairs = scored_pairs(classifier, points[rows], [mentions[row].candidates for row in rows])
        chances = self._scorer.calibration.probabilities(pairs.totals, pairs.sizes)
        starts = np.cumsum(pairs.sizes) - pairs.sizes
        best = np.lexsort((-chances, np.arange(len(rows)).repeat(pairs.sizes)))[starts]
        nearness = (pairs.scores - classifier.biases[pairs.labels] - USUAL_SCORE)[best].tolist()
        columns = rows, best.tolist(), nearness, chances[best].tolist()
        for row, at, near, chance in zip(*columns, strict=True):
            senses, sense = mentions[row].candidates, pairs.senses[at]
            cues[row] = {
                mentions[row].target.pos: 1,
                f"in {self._language.code}": 1,
                "wordnet's gaps": self._gaps,
                "nearness": near,
                "commonness": math.log1p(shared_space().counts[sense.label]),
                "prior": min(sense.prior, 0),
                "doubt": 1 - chance,
                "candidates": math.log(len(senses)),
                "guessed": sense.guessed,
                "unlisted": senses[0].guessed,
            }
        return cues

    def _find_calques(self, lemma: str) -> list[int]:
        word = self._language.lower(lemma)
        cuts = self._lookup.as_compound(word, "NOUN") if len(word) <= LONGEST_WORD else ()
        return [sense.label for cut in cuts for sense in english_calques(self._wordnet, *cut)]

    def _is_known(self, lemma: str) -> bool:
        return self._lookup.inflections.is_known(self._language.lower(lemma))

    def _names(self, lemma: str) -> tuple[Sense, ...]:
        """Places and bodies that have this name in English, or whose name it translates.

        A person is likely a namesake.
        """
        wordnet, english = self._wordnet, self._wordnet.wordnet
        same = [
            sense.label
            for sense in english.senses(lemma, "NOUN")
            if lemma.replace(" ", "_") in english.words(sense.label)
        ]
        translated = [s.label for s in wordnet.guesses(lemma, "NOUN")[:1] if wordnet.is_name(s)]
        return tuple(
            wordnet.guess(lemma, "n", label, _LATER_NAME * place)
            for place, label in enumerate(same or translated)
            if supersense_of_key(english.sense_of_label(label).key)
            in ("noun.location", "noun.group")
            and not lemma.islower()
        )


@cache
def _widespread(letter: str) -> tuple[NDArray[np.intp], Matrix, Matrix, Matrix]:
    """Labels, weights, scales and priors, in units of the cosine."""
    synsets = shipped_wordnet().tables.synsets
    labels = np.array([n for n in widespread_labels() if synsets[n][9].replace("s", "a") == letter])
    rows = shared_space().classifier.rows(labels)
    assert rows.biases is not None
    sharpness = np.float32(rows.sharpness)
    return labels, rows.weights.astype(np.float32), rows.scales / sharpness, rows.biases / sharpness


def _nearest(point: Vectors, letter: str, least_cosine: float) -> Iterator[int]:
    labels, weights, scales, biases = _widespread(letter)
    cosines = (weights @ point) * scales
    best = np.argpartition(-(cosines + biases), _NEAREST)[:_NEAREST]
    if cosines[best].max() >= least_cosine:
        yield from np.sort(labels[best]).tolist()
