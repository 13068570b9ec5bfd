"""Fit and cross-validate classifiers on examples that fit in memory."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from polyseme.base.products import unit_rows
from polyseme.base.progress import stage
from polyseme.classifiers.lessons import Fit, Lessons, Rivals
from polyseme.classifiers.linear import LinearClassifier, Rows
from polyseme.classifiers.methods import pmi_weights
from polyseme.classifiers.sums import LabelSums
from polyseme.disambiguator.parts import Parts
from polyseme.finders.scorer import candidate_scores
from polyseme.inventories import Sense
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


def lessons_of(
    features: Rows,
    instances: Sequence[Instance],
    n_labels: int,
    listed: Callable[[str], LinearClassifier | None],
) -> Lessons:
    """`listed` gives a word's senses in the shared space, if the features lie there."""
    rows = defaultdict(list)
    for row, instance in enumerate(instances):
        rows[instance.candidates].append(row)
    words = [
        Rivals(np.array([sense.label for sense in senses]), np.array(own), listed(senses[0].lemma))
        for senses, own in rows.items()
    ]
    labels = np.array([instance.gold.label for instance in instances], np.intp)
    return Lessons(features, labels, n_labels, words)


def adding_to(base: Parts) -> Fit:
    def with_prototypes(lessons: Lessons) -> LinearClassifier:
        return _with_prototypes(base.classifier, LabelSums.of(lessons))

    def with_codes(lessons: Lessons) -> LinearClassifier:
        """New senses are measured against the base's own atom totals, so their scores compare."""
        assert base.atoms
        sums = LabelSums.of(lessons)
        added = pmi_weights(sums, normalised=True, positive=True, background=base.atoms.totals)
        known = sparse.diags_array(base.classifier.scales) @ base.classifier.weights
        known.resize(added.shape)
        return LinearClassifier.of(known.maximum(added)).rounded()

    return with_prototypes if base.projection else with_codes


def _with_prototypes(known: LinearClassifier, added: LabelSums) -> LinearClassifier:
    """A new sense points to the mean of its examples, and a known one turns halfway to it."""
    assert known.biases is not None
    labels = np.flatnonzero(added.counts)
    old = known.rows(labels[labels < len(known.scales)])
    vectors = unit_rows(added.sums[labels])
    vectors[: len(old.scales)] += unit_rows(old.weights.astype(np.float32))
    biases = np.full(len(labels), np.median(known.biases[known.scales > 0]))
    biases[np.flatnonzero(old.scales)] = known.biases[labels[np.flatnonzero(old.scales)]]
    scales = np.full(len(labels), known.sharpness, np.float32)
    return known.amended(labels, LinearClassifier(unit_rows(vectors), scales, biases).in_steps())


def cross_validate(fit: Fit, lessons: Lessons, instances: Sequence[Instance]) -> list[Trial]:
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
            rest = [replace(word, rows=np.setdiff1d(word.rows, tested)) for word in lessons.words]
            seen = set(np.delete(lessons.labels, tested).tolist())
            candidates = [instances[row].candidates for row in tested]
            classifier = fit(replace(lessons, words=rest))
            scores = candidate_scores(classifier, lessons.features[np.array(tested)], candidates)
            for row, own in zip(tested, scores, strict=True):
                it = instances[row]
                is_seen = it.gold.label in seen
                trials[row] = Trial(it.place, it.text, it.gold, it.candidates, own, is_seen)
            advance(1)
    return [trials[row] for row in sorted(trials)]
