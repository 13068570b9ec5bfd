"""The chance that a use of a word has a sense, from all the evidence for that sense.

A small perceptron learns it from held-out translations. No encoder takes part, so the tables
outlive a retraining of `multi`.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.neural_network import MLPClassifier

from polyseme.inventories.linked_tables import spelling
from polyseme.inventories.sense_keys import LETTER_OF_POS
from recipes.wordnets.candidates import Candidates, Values
from recipes.wordnets.held_out import HeldOut

WEIGHTS = Path(__file__).with_name("priors.json")
_HIDDEN_UNITS, _BATCH, _RATE = 24, 1024, 0.005
_EPOCHS, _AVERAGED_EPOCHS = 8, 5
# The held-out sentences share their topics with the counted ones, and users' text does not.
# So this much of a chance is as if the word had never been met.
_OTHER_TOPICS = 0.3
_OF_TRANSLATIONS = ("uses", "share of uses", "share of translations", "word's uses")


class Observed(NamedTuple):
    """A row of `cues` for each candidate of some words, and its `share` of the word's uses."""

    cues: Values
    shares: Values
    weights: Values


def observed(candidates: Candidates, sentences: Iterable[HeldOut]) -> Observed:
    numbers = {key: number for number, key in enumerate(candidates.keys)}
    uses = defaultdict(list)
    for word in (word for sentence in sentences for word in sentence.words):
        if (number := numbers.get((spelling(word.lemma), LETTER_OF_POS[word.pos]))) is not None:
            uses[number].append(word)
    rows = np.flatnonzero(np.isin(candidates.words, list(uses)))
    senses = zip(candidates.words[rows].tolist(), candidates.labels[rows].tolist(), strict=True)
    totals = [(sum(it.chance_of(label) for it in uses[n]), len(uses[n])) for n, label in senses]
    right, n_uses = np.array(totals, np.float32).reshape(-1, 2).T
    cues = np.column_stack([cue[rows] for cue in candidates.evidence.values()])
    # A word's uses in one article are much alike, so they count for less than their number.
    return Observed(cues, (right / n_uses).clip(0, 1), np.sqrt(n_uses))


@dataclass(frozen=True)
class PriorModel:
    """`hidden` has each cue's weights on the hidden units."""

    hidden: dict[str, list[float]]
    hidden_bias: list[float]
    output: list[float]
    output_bias: float

    @classmethod
    def read(cls) -> "PriorModel":
        return cls(**json.loads(WEIGHTS.read_bytes()))

    def write(self) -> None:
        WEIGHTS.write_text(json.dumps(vars(self)).replace('], "', '],\n"') + "\n")

    def chances(self, candidates: Candidates) -> Values:
        cues = np.column_stack([candidates.evidence[name] for name in self.hidden])
        chances = self._predict(cues)
        met = np.flatnonzero(candidates.evidence["word's uses"])
        unmet = self._predict(cues[met] * [name not in _OF_TRANSLATIONS for name in self.hidden])
        chances[met] += _OTHER_TOPICS * (unmet - chances[met])
        return chances

    def _predict(self, cues: Values) -> Values:
        hidden = cues @ np.array(list(self.hidden.values()), np.float32)
        hidden += np.array(self.hidden_bias, np.float32)
        odds = hidden.clip(0) @ np.array(self.output, np.float32) + self.output_bias
        return np.asarray(expit(odds), np.float32)


def fit_priors(names: Sequence[str], observations: Sequence[Observed]) -> PriorModel:
    cues, shares, weights = map(np.concatenate, zip(*observations, strict=True))
    mean, spread = cues.mean(axis=0), cues.std(axis=0) + 0.05
    # A share is a right example and a wrong one, each with its part of the weight.
    rows = (np.concatenate([cues, cues[shares > 0]]) - mean) / spread
    answers = np.arange(len(rows)) >= len(cues)
    weights = np.concatenate([weights * (1 - shares), (weights * shares)[shares > 0]])
    network = MLPClassifier(
        (_HIDDEN_UNITS,),
        alpha=0.01,
        batch_size=_BATCH,
        learning_rate_init=_RATE,
        random_state=np.random.RandomState(0),
    )
    snapshots = []
    for _ in range(_EPOCHS):
        network.partial_fit(rows, answers, sample_weight=weights, classes=[False, True])
        snapshots.append([array.copy() for array in (*network.coefs_, *network.intercepts_)])
    first, second, first_bias, second_bias = (
        np.mean(arrays, axis=0) for arrays in zip(*snapshots[-_AVERAGED_EPOCHS:], strict=True)
    )
    first = first / spread[:, None]

    def rounded(values: Values) -> list[float]:
        return [round(value, 3) for value in values.ravel().tolist()]

    hidden = dict(zip(names, map(rounded, first), strict=True))
    bias = first_bias - mean @ first
    return PriorModel(hidden, rounded(bias), rounded(second), *rounded(second_bias))
