"""Fit the judge's weights, by a logistic regression over rivals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize

from polyseme.base.text import Sentence
from polyseme.encoders import Encoder
from polyseme.encoders.pooling import in_batches, token_vectors
from polyseme.finders.english.finder import EnglishFinder
from polyseme.languages.tokens import tokenize
from polyseme.training.judge.verdicts import Choice, Marking, Verdicts
from polyseme.training.sources import TRAINING_BATCH_TOKENS

_SMALLEST_WEIGHT = 0.05
_PENALTY = 1.0
_ITERATIONS = 300


def as_raw(sentence: Sentence) -> Sentence:
    return replace(sentence, tokens=tokenize(sentence.text, sentence.start), targets=None)


def verdicts_of(
    corpus: Iterable[Sentence], marking: Marking, finder: EnglishFinder, encoder: Encoder
) -> Iterator[Verdicts]:
    """The corpus is read as raw text."""
    gold, again = tee(corpus)
    for batch in in_batches(map(finder.prepare, map(as_raw, again)), TRAINING_BATCH_TOKENS):
        for analysis in finder.analyse(batch, token_vectors(encoder, batch)):
            yield Verdicts(next(gold), analysis, marking)


def indicators_alone(choice: Choice) -> Choice:
    rivals = [{name: 1.0 for name in own if " #" not in name} for own in choice.rivals]
    return replace(choice, rivals=rivals)


def fit_weights(choices: Sequence[Choice]) -> dict[str, float]:
    """Maximise the chance that a right rival is chosen."""
    rivals = [own for choice in choices for own in choice.rivals]
    columns: dict[str, int] = {}
    rows = sparse.csr_array(
        (
            [value for own in rivals for value in own.values()],
            [columns.setdefault(name, len(columns)) for own in rivals for name in own],
            np.cumsum([0, *map(len, rivals)]),
        )
    )
    is_right = np.array([own for choice in choices for own in choice.are_right])
    sizes = np.array([len(choice.rivals) for choice in choices])
    starts = np.cumsum(sizes) - sizes
    # Common features would otherwise need steps a thousand times smaller than rare ones.
    steps = 1 / np.sqrt(rows.power(2).sum(axis=0) / 20 + _PENALTY)

    def loss(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = point * steps
        odds = np.exp(np.clip(rows @ weights, -200, 200))
        total, right = np.add.reduceat(odds, starts), np.add.reduceat(odds * is_right, starts)
        excess = odds / total.repeat(sizes) - odds * is_right / right.repeat(sizes)
        value = np.log(total / right).sum() + _PENALTY * np.square(weights).sum() / 2
        return value, (excess @ rows + _PENALTY * weights) * steps

    options = {"maxiter": _ITERATIONS}
    best = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", options=options).x
    weights = zip(columns, (best * steps).tolist(), strict=True)
    return {name: round(own, 2) for name, own in weights if abs(own) >= _SMALLEST_WEIGHT}
