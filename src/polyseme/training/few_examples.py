"""Fit and cross-validate classifiers on examples that fit in memory."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from polyseme.base.progress import stage
from polyseme.classifiers.linear import Rows
from polyseme.classifiers.training_set import Fit, KnownSenses, TrainingSet, WordExamples
from polyseme.finders.scorer import candidate_scores
from polyseme.inventories import Sense
from polyseme.training.review import Trial

FOLDS = 10
Kind = Literal["example", "definition", "probe", "idle"]


@dataclass(frozen=True)
class FeatureRow:
    """What one row of the features stands for.

    A `probe` is a known use of an older sense, which an added sense must not take. An `idle` use is
    the word in a neutral sentence. Only examples and probes are tested on.
    """

    place: str
    text: str
    gold: Sense
    candidates: tuple[Sense, ...]
    kind: Kind = "example"


def training_set_of(
    features: Rows,
    instances: Sequence[FeatureRow],
    n_labels: int,
    known_senses: Callable[[Sequence[Sense]], KnownSenses | None],
) -> TrainingSet:
    rows = defaultdict(list)
    for row, instance in enumerate(instances):
        rows[instance.candidates].append(row)
    words = [
        WordExamples(
            np.array([sense.label for sense in senses]), np.array(own), known_senses(senses)
        )
        for senses, own in rows.items()
    ]
    labels = np.array([instance.gold.label for instance in instances], np.intp)
    return TrainingSet(features, labels, n_labels, words)


def cross_validate(
    fit: Fit, training_set: TrainingSet, instances: Sequence[FeatureRow]
) -> list[Trial]:
    """Ten-fold cross-validation, stratified by sense. For a small sheet it is leave-one-out."""
    dealt: Counter[tuple[Sense, ...]] = Counter()
    folds = defaultdict(list)
    for row in sorted(range(len(instances)), key=lambda row: instances[row].gold.label):
        instance = instances[row]
        if instance.kind in ("example", "probe") and len(instance.candidates) > 1:
            folds[dealt[instance.candidates] % FOLDS].append(row)
            dealt[instance.candidates] += 1
    trials = {}
    with stage("Cross-validating", len(folds)) as advance:
        for tested in folds.values():
            rest = [
                replace(word, rows=np.setdiff1d(word.rows, tested)) for word in training_set.words
            ]
            seen = set(np.delete(training_set.labels, tested).tolist())
            candidates = [instances[row].candidates for row in tested]
            classifier = fit(replace(training_set, words=rest))
            scores = candidate_scores(
                classifier, training_set.features[np.array(tested)], candidates
            )
            for row, own in zip(tested, scores, strict=True):
                it = instances[row]
                is_seen = it.gold.label in seen
                trials[row] = Trial(
                    it.place, it.text, it.gold, it.candidates, own, is_seen, it.kind == "probe"
                )
            advance(1)
    return [trials[row] for row in sorted(trials)]
