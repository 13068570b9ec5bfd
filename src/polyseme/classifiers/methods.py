"""The table of fitting functions, and those that need only sums (Berend 2020, 3.2 and 4.2)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.base.errors import InputError
from polyseme.classifiers.linear import LinearClassifier, Rows
from polyseme.classifiers.logistic import fit_logistic
from polyseme.classifiers.sums import LabelSums
from polyseme.classifiers.training_set import Fit


def pmi_weights(
    evidence: LabelSums,
    *,
    normalised: bool,
    positive: bool,
    background: NDArray[np.float64] | None = None,
) -> Rows:
    """ln(p(label, atom) / p(label)p(atom)), divided by −ln p(label, atom) if `normalised`.

    Pairs that never occurred score 0. `background` adds other labels' totals for each atom.
    """
    weights = sparse.csr_array(evidence.sums, dtype=np.float64, copy=True)
    weights.eliminate_zeros()
    label_totals = weights.sum(axis=1)
    atom_totals = weights.sum(axis=0) + (0 if background is None else background)
    total = atom_totals.sum()
    surprise = np.log(total / weights.data)
    weights.data /= np.repeat(label_totals, np.diff(weights.indptr))
    weights.data *= total / atom_totals[weights.indices]
    np.log(weights.data, out=weights.data)
    if normalised:
        # A pair that is the whole of the evidence has 0 / 0, whose limit is 1.
        whole = surprise < 1e-12
        weights.data[whole] = surprise[whole] = 1
        weights.data /= surprise
    if positive:
        np.maximum(weights.data, 0, out=weights.data)
    weights.eliminate_zeros()
    return weights


def mean_codes(evidence: LabelSums) -> Rows:
    return sparse.diags_array(1 / np.maximum(evidence.counts, 1)) @ evidence.sums


def mean_directions(evidence: LabelSums) -> Rows:
    """Centroids of length 1, so that candidates are ranked by cosine."""
    lengths = np.linalg.norm(evidence.sums, axis=1, keepdims=True)
    return evidence.sums / np.where(lengths > 0, lengths, 1)


def dense_pmi_weights(evidence: LabelSums) -> Rows:
    """npPMI with an encoder's dimensions in place of atoms, which the paper tried and gave up.

    It does not say what became of negative sums. Here they count as pairs that never occurred:
    left in, they cancel in the totals, and the weights are noise.
    """
    positive = LabelSums(sparse.csr_array(np.maximum(evidence.sums, 0)), evidence.counts)
    weights = pmi_weights(positive, normalised=True, positive=True)
    return sparse.csr_array(weights, dtype=np.float32).toarray()


@dataclass(frozen=True)
class Method:
    """A training method. One with `weights` needs only sums, so a corpus of any size will do."""

    fit: Fit
    is_sparse: bool = False
    weights: Callable[[LabelSums], Rows] | None = None

    @classmethod
    def of_sums(cls, weights: Callable[[LabelSums], Rows], *, is_sparse: bool = True) -> "Method":
        return cls(lambda it: LinearClassifier.of(weights(LabelSums.of(it))), is_sparse, weights)

    def from_sums(self, sums: LabelSums) -> LinearClassifier:
        assert self.weights
        return LinearClassifier.of(self.weights(sums))


METHODS = {
    "logistic": Method(fit_logistic),
    "plain-logistic": Method(partial(fit_logistic, inverse_penalty=1.0, balanced=True)),
    "nppmi": Method.of_sums(partial(pmi_weights, normalised=True, positive=True)),
    "npmi": Method.of_sums(partial(pmi_weights, normalised=True, positive=False)),
    "ppmi": Method.of_sums(partial(pmi_weights, normalised=False, positive=True)),
    "pmi": Method.of_sums(partial(pmi_weights, normalised=False, positive=False)),
    "sparse-centroid": Method.of_sums(mean_codes),
    "dense-centroid": Method.of_sums(mean_directions, is_sparse=False),
    "dense-pmi": Method.of_sums(dense_pmi_weights, is_sparse=False),
}


def method_named(name: str | None, *, for_corpora: bool = False) -> Method:
    usable = {n: method for n, method in METHODS.items() if method.weights or not for_corpora}
    if name not in usable:
        data = "a corpus" if for_corpora else "a sheet"
        raise InputError(f"Unknown method '{name}' for {data}. Choose one of {', '.join(usable)}.")
    return usable[name]
