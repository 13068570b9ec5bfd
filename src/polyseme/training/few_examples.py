"""Fit and cross-validate classifiers on examples that fit in memory."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from polyseme.base.products import unit_rows
from polyseme.base.progress import stage
from polyseme.classifiers.linear import LinearClassifier, Rows
from polyseme.classifiers.logistic import fit_logistic
from polyseme.classifiers.methods import method_named, pmi_weights
from polyseme.classifiers.sums import LabelSums
from polyseme.disambiguator.parts import Parts
from polyseme.encoders.pooling import candidate_scores
from polyseme.inventories import Sense
from polyseme.training.recipe import LOGISTIC
from polyseme.training.review import Trial

FOLDS = 10


@dataclass(frozen=True)
class Instance:
    """A row of the features. One that was made from a definition is never tested on."""

    place: str
    text: str
    gold: Sense
    candidates: tuple[Sense, ...]
    is_definition: bool


Fit = Callable[[Sequence[int]], LinearClassifier]
"""Gives a classifier that has learned from these rows."""


def fitting(
    method: str, features: Rows, instances: Sequence[Instance], n_labels: int, base: Parts | None
) -> Fit:
    labels = np.array([instance.gold.label for instance in instances], np.intp)

    def per_word(rows: Sequence[int]) -> LinearClassifier:
        words = defaultdict(list)
        for row in rows:
            words[tuple(sense.label for sense in instances[row].candidates)].append(row)
        return fit_logistic(features, labels, words.items(), n_labels)

    def from_sums(rows: Sequence[int]) -> LinearClassifier:
        sums = LabelSums.empty(n_labels, features.shape[1], is_sparse=sparse.issparse(features))
        sums.add(features[np.array(rows, np.intp)], [(labels[row],) for row in rows])
        if base is None or base.atoms is None:
            return LinearClassifier.of(method_named(method).weights(sums))
        if base.projection:
            return _with_prototypes(base.classifier, sums)
        # New senses are measured against the base's own atom totals, so their scores compare.
        added = pmi_weights(sums, normalised=True, positive=True, background=base.atoms.totals)
        known = sparse.diags_array(base.classifier.scales) @ base.classifier.weights
        known.resize(added.shape)
        return LinearClassifier.of(known.maximum(added))

    return per_word if method == LOGISTIC else from_sums


def _with_prototypes(known: LinearClassifier, added: LabelSums) -> LinearClassifier:
    """A new sense points to the mean of its examples, and a known one turns halfway to it."""
    assert known.biases is not None
    n_new, labels = len(added.counts) - len(known.scales), np.flatnonzero(added.counts)
    weights = np.pad(known.weights, ((0, n_new), (0, 0)))
    scales, biases = np.pad(known.scales, (0, n_new)), np.pad(known.biases, (0, n_new))
    some = np.flatnonzero(known.scales)[:1]
    sharpness = np.linalg.norm(known.weights[some]) * known.scales[some]
    vectors = unit_rows(
        unit_rows(weights[labels].astype(np.float32)) + unit_rows(added.sums[labels])
    )
    changed = LinearClassifier.of(vectors).in_steps(set(range(len(labels))))
    biases[labels[scales[labels] == 0]] = np.median(known.biases[known.scales > 0])
    weights[labels], scales[labels] = changed.weights, changed.scales * sharpness
    return LinearClassifier(weights, scales, biases)


def cross_validate(fit: Fit, features: Rows, instances: Sequence[Instance]) -> list[Trial]:
    """Each sense's examples are dealt to the folds in turn, so a small sheet is left one out."""
    dealt: Counter[tuple[Sense, ...]] = Counter()
    folds = defaultdict(list)
    for row in sorted(range(len(instances)), key=lambda row: instances[row].gold.label):
        instance = instances[row]
        if not instance.is_definition and len(instance.candidates) > 1:
            folds[dealt[instance.candidates] % FOLDS].append(row)
            dealt[instance.candidates] += 1
    trials = {}
    with stage("Cross-validating", len(folds)) as advance:
        for tested in folds.values():
            rest = sorted(set(range(len(instances))) - set(tested))
            seen = {instances[row].gold.label for row in rest}
            candidates = [instances[row].candidates for row in tested]
            scores = candidate_scores(fit(rest), features[np.array(tested)], candidates)
            for row, own in zip(tested, scores, strict=True):
                it = instances[row]
                is_seen = it.gold.label in seen
                trials[row] = Trial(it.place, it.text, it.gold, it.candidates, own, is_seen)
            advance(1)
    return [trials[row] for row in sorted(trials)]
