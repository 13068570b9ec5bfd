"""Score one word: in five folds, or by a baseline that learns nothing."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyseme.base.metrics import macro_f1
from polyseme.classifiers.linear import Rows
from polyseme.classifiers.training_set import Labels
from polyseme.evaluation.crossval.methods import Classify
from polyseme.evaluation.crossval.sample import FOLDS, SampleWord

MFS, RANDOM = "mfs", "random"
_RANDOM_DRAWS = 100


@dataclass(frozen=True)
class WordScore:
    """`macro_f1` and `accuracy` are means over the folds, and `std` is the spread of the first."""

    word: str
    n: int
    senses: int
    macro_f1: float
    std: float
    accuracy: float


def cross_validate(
    word: SampleWord, features: Rows, classify: Classify, shuffle_seed: int | None = None
) -> WordScore:
    """The folds are stratified. With no seed they follow the file's order, as the authors' did."""
    from sklearn.model_selection import StratifiedKFold
    from threadpoolctl import threadpool_limits

    labels = word.labels
    splitter = StratifiedKFold(FOLDS, shuffle=shuffle_seed is not None, random_state=shuffle_seed)
    with warnings.catch_warnings():
        # A sense with fewer examples than there are folds is usual, and is scored like any other.
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        trials = []
        # The problems are so small that more threads only wait for each other.
        with threadpool_limits(1):
            for known, unknown in splitter.split(labels, labels):
                answers = (
                    classify(features[known], labels[known], features[unknown])
                    if len(set(labels[known])) > 1
                    else np.full(len(unknown), labels[known[0]])
                )
                trials.append((labels[unknown], answers))
    return _score(word, trials)


def baseline(word: SampleWord, method: str, seed: int = 0) -> WordScore:
    """Score the commonest sense, or the mean of many random draws, on all the word's rows."""
    labels = word.labels
    if method == MFS:
        return _score(word, [(labels, np.full_like(labels, np.bincount(labels).argmax()))])
    draws = np.random.default_rng(seed).integers(
        labels.max() + 1, size=(_RANDOM_DRAWS, len(labels))
    )
    return _score(word, [(labels, answers) for answers in draws])


def _score(word: SampleWord, trials: Sequence[tuple[Labels, Labels]]) -> WordScore:
    f1s = [macro_f1(gold, answers) for gold, answers in trials]
    accuracy = float(np.mean([np.mean(gold == answers) for gold, answers in trials]))
    n, senses = len(word.labels), int(word.labels.max()) + 1
    return WordScore(word.name, n, senses, float(np.mean(f1s)), float(np.std(f1s)), accuracy)
