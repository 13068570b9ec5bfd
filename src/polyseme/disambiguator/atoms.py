"""Explain a decision by the sparse code: what each atom adds to each sense's score."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.base.explanations import AtomEvidence
from polyseme.classifiers.linear import Rows
from polyseme.disambiguator.lexicons import Lexicon
from polyseme.inventories import Sense
from polyseme.sparse.coder import SparseCoder

_SENSES_PER_ATOM = 4


class AtomReader:
    """Splits scores by atom. Features that `are_points` are sparse-coded first."""

    def __init__(self, lexicon: Lexicon, coder: SparseCoder, *, are_points: bool) -> None:
        self._inventory, self._classifier = lexicon.inventory, lexicon.scorer.classifier
        self._coder, self._are_points = coder, are_points

    def evidence(self, features: Rows, senses: Sequence[Sense]) -> tuple[AtomEvidence, ...]:
        """Every active atom of one row, the most decisive between two senses first."""
        code: sparse.csr_array = self._coder.transform(features) if self._are_points else features
        bonds = self._atom_weights(code.indices)
        shares = bonds[[sense.label for sense in senses]].astype(np.float64) * code.data
        active = zip(code.indices.tolist(), code.data.tolist(), shares.T, bonds.T, strict=True)
        atoms = (
            AtomEvidence(atom, activation, tuple(share.tolist()), self._stands_for(bond))
            for atom, activation, share, bond in active
        )
        return tuple(sorted(atoms, key=lambda a: -abs(a.contributions[0] - a.contributions[1])))

    @cached_property
    def _by_atom(self) -> sparse.csc_array:
        return sparse.csc_array(self._classifier.weights)

    def _atom_weights(self, atoms: NDArray[np.int32]) -> NDArray[np.float32]:
        """(n_labels, n): what a unit of each of these atoms adds to each label's score."""
        if self._are_points:
            weights = self._classifier.weights @ self._coder.atoms[atoms].T
        else:
            weights = self._by_atom[:, atoms].toarray()
        return np.asarray(weights * self._classifier.scales[:, None], np.float32)

    def _stands_for(self, bonds: NDArray[np.float32]) -> tuple[str, ...]:
        """The names of the senses that have the highest weights for an atom."""
        place = max(len(bonds) - _SENSES_PER_ATOM, 0)
        least = np.partition(bonds, place)[place]
        labels = np.flatnonzero((bonds >= least) & (bonds != 0))
        best = labels[np.argsort(-bonds[labels], kind="stable")[:_SENSES_PER_ATOM]].tolist()
        senses = map(self._inventory.sense_of_label, best)
        return tuple(self._inventory.describe(s).name or f"{s.lemma}: {s.key}" for s in senses)
