"""Add a user's senses to an all-words model, without taking its own senses' uses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.base.errors import InputError
from polyseme.base.products import Matrix, unit_rows
from polyseme.classifiers.competing import fair_prior
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.methods import pmi_weights
from polyseme.classifiers.sums import LabelSums
from polyseme.classifiers.training_set import Fit, TrainingSet, WordExamples
from polyseme.saved import storage
from polyseme.saved.parts import Parts
from polyseme.training.few_examples import FeatureRow
from polyseme.training.recipe import PROTOTYPES


def open_base(name: str) -> Parts:
    base, _ = storage.load(storage.locate(name))
    if base.method not in ("nppmi", PROTOTYPES) or not base.finder_factory:
        raise InputError(
            f"--base {name}: senses can be added only to an nppmi or prototypes model that tags "
            "all the words of raw text, such as en-base. Give all your sheets to one run."
        )
    return replace(base, base=name) if name in storage.built_in_names() else base


def adding_to(base: Parts, instances: Sequence[FeatureRow]) -> Fit:
    kinds = np.array([instance.kind for instance in instances])
    is_taught = np.isin(kinds, ("example", "definition"))
    known = base.classifier

    def sums(training_set: TrainingSet) -> LabelSums:
        words = [replace(word, rows=word.rows[is_taught[word.rows]]) for word in training_set.words]
        return LabelSums.of(replace(training_set, words=words))

    def with_codes(training_set: TrainingSet) -> LinearClassifier:
        """New senses are measured against the base's own atom totals, so their scores compare."""
        assert base.atoms
        totals = base.atoms.totals
        added = pmi_weights(sums(training_set), normalised=True, positive=True, background=totals)
        weights = sparse.diags_array(known.scales) @ known.weights
        weights.resize(added.shape)
        return LinearClassifier.of(weights.maximum(added)).rounded()

    def with_prototypes(training_set: TrainingSet) -> LinearClassifier:
        classifier = _with_prototypes(known, sums(training_set), training_set.n_labels)
        for word in training_set.words:
            _set_new_priors(classifier, len(known.scales), training_set, word, kinds[word.rows])
        return classifier

    return with_prototypes if base.projection else with_codes


def _with_prototypes(known: LinearClassifier, added: LabelSums, n_labels: int) -> LinearClassifier:
    """A new sense points to the mean of its examples, and a known one turns halfway to it."""
    assert known.biases is not None
    labels = np.union1d(np.flatnonzero(added.counts), np.arange(len(known.scales), n_labels))
    old = known.rows(labels[labels < len(known.scales)])
    vectors = unit_rows(added.sums[labels])
    vectors[: len(old.scales)] += unit_rows(old.weights.astype(np.float32))
    biases = np.full(len(labels), np.median(known.biases[known.scales > 0]))
    biases[np.flatnonzero(old.scales)] = known.biases[labels[np.flatnonzero(old.scales)]]
    scales = np.full(len(labels), known.sharpness, np.float32)
    return known.amended(labels, LinearClassifier(unit_rows(vectors), scales, biases).in_steps())


def _set_new_priors(
    classifier: LinearClassifier,
    n_known: int,
    training_set: TrainingSet,
    word: WordExamples,
    kinds: NDArray[np.str_],
) -> None:
    """Give a word's new senses one prior, so that among themselves the nearest wins."""
    assert classifier.biases is not None
    old = classifier.rows(word.labels[word.labels < n_known])
    points, labels = training_set.features[word.rows], training_set.labels[word.rows]
    uses, is_idle = kinds == "example", kinds == "idle"
    new = np.unique(labels[labels >= n_known])
    if not (len(old.scales) and len(new)):
        return
    others = points[(labels < n_known) & ~is_idle]
    others = others if len(others) else unit_rows(old.weights.astype(np.float32))
    prior = partial(
        fair_prior,
        others=others,
        best_old=partial(_best, old),
        sharpness=classifier.sharpness,
        idle=points[is_idle],
    )
    classifier.biases[new] = np.mean(
        [
            prior(points[own].sum(axis=0), points[own & uses], points[own & ~uses])
            for own in labels == new[:, None]
        ]
    )


def _best(senses: LinearClassifier, points: Matrix) -> Matrix:
    return np.asarray(senses.every_score(points).max(axis=1))
