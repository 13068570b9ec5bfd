"""Choose among readings, by their cues and by how well their senses fit.

A reading's log odds are a weighted sum. `python -m recipes judges` learns the weights.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from polyseme.base.products import Matrix
from polyseme.encoders.pooling import span_vector
from polyseme.finders.multilingual.readings import Reading
from polyseme.finders.scorer import Scorer, features_of, scored_pairs

WEIGHTS = Path(__file__).with_name("weights.json")
FIT = "fit"
# The score of an ordinary word's senses. It is taken from each, so that no senses can have 0.
USUAL_SCORE = 10.0


@cache
def shipped_weights() -> dict[str, dict[str, float]]:
    """For each thing that is judged, the weight of each cue."""
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_bytes())
    return weights


def log_odds(weights: Mapping[str, float], cues: Mapping[str, float]) -> float:
    return sum([weights.get(name, 0.0) * value for name, value in cues.items()])


def logistic(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


class ReadingJudge:
    """A dictionary's senses have no prototypes, and so no `scorer`. Then the cues decide."""

    def __init__(self, scorer: Scorer | None) -> None:
        self._scorer = scorer
        kind = "" if scorer else ", unscored"
        self._words, self._multiwords = (
            shipped_weights()[f"{judged}{kind}"] for judged in ("words", "multiwords")
        )

    def measure(self, readings: Sequence[Reading], vectors: Matrix) -> None:
        """Sets each one's `fit`: the log of the sum of its senses' odds."""
        listed = [reading for reading in readings if reading.senses]
        if self._scorer is None or not listed:
            return
        rows = {span: row for row, span in enumerate(dict.fromkeys(it.tokens for it in listed))}
        points = features_of(
            [span_vector(vectors, span) for span in rows], self._scorer.transformer
        )
        own = points[[rows[reading.tokens] for reading in listed]]
        pairs = scored_pairs(self._scorer.classifier, own, [reading.senses for reading in listed])
        fits = np.logaddexp.reduceat(pairs.totals, np.cumsum(pairs.sizes) - pairs.sizes)
        for reading, fit in zip(listed, (fits - USUAL_SCORE).tolist(), strict=True):
            reading.fit = fit

    def odds_before_fit(self, reading: Reading) -> float:
        return log_odds(self._words, reading.cues)

    def ranked(self, rivals: Sequence[Reading]) -> list[tuple[Reading, float]]:
        """One token's readings with their chances, the likeliest first."""
        if len(rivals) == 1:
            return [(rivals[0], 1.0)]
        weight = self._words.get(FIT, 0.0)
        odds = [self.odds_before_fit(reading) + weight * reading.fit for reading in rivals]
        shares = [math.exp(own - max(odds)) for own in odds]
        chances = [share / sum(shares) for share in shares]
        return sorted(zip(rivals, chances, strict=True), key=lambda pair: -pair[1])

    def chance_of_multiword(self, cues: Mapping[str, float]) -> float:
        return logistic(log_odds(self._multiwords, cues))
