"""Read a decision off the sparse code: which atoms spoke for which sense."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.base.errors import ModelError
from polyseme.base.explanations import AtomEvidence, Explanation, SenseScore
from polyseme.base.results import Prediction
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.encoders import Vectors
from polyseme.encoders.pooling import span_vector
from polyseme.finders import Mention
from polyseme.finders.scorer import features_of
from polyseme.inventories import Sense
from polyseme.sparse.coder import SparseCoder

_COMPARED_SENSES = 2
_SENSES_PER_ATOM = 4


class Explainer:
    """With a projection, the word's point is a sum of atoms and a remainder; so is its score."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._parts = pipeline.parts
        own = pipeline.transformer
        coder = own if isinstance(own, SparseCoder) else self._parts.coder(1, "cpu")
        if coder is None:
            raise ModelError(
                f"{pipeline.name} has no atoms to explain with, as its method is "
                f"{self._parts.method}. Train it with --method nppmi."
            )
        self._coder = coder

    @cached_property
    def _by_atom(self) -> sparse.csc_array:
        return sparse.csc_array(self._parts.classifier.weights)

    def _bonds(self, atoms: NDArray[np.int32]) -> NDArray[np.float32]:
        """(n_labels, n): what a unit of each of these atoms adds to each label's score."""
        classifier = self._parts.classifier
        if self._parts.projection:
            weights = classifier.weights @ self._coder.atoms[atoms].T
        else:
            weights = self._by_atom[:, atoms].toarray()
        return np.asarray(weights * classifier.scales[:, None], np.float32)

    def _stands_for(self, bonds: NDArray[np.float32]) -> tuple[str, ...]:
        """The senses that are most bound to an atom."""
        inventory = self._parts.inventory
        place = max(len(bonds) - _SENSES_PER_ATOM, 0)
        least = np.partition(bonds, place)[place]
        labels = np.flatnonzero((bonds >= least) & (bonds != 0))
        best = labels[np.argsort(-bonds[labels], kind="stable")[:_SENSES_PER_ATOM]].tolist()
        senses = map(inventory.sense_of_label, best)
        return tuple(inventory.describe(s).name or f"{s.lemma}: {s.key}" for s in senses)

    def explain(self, vectors: Vectors, mention: Mention, prediction: Prediction) -> Explanation:
        if len(mention.candidates) < 2:
            return Explanation(prediction, (), ())
        by_key = {sense.key: sense for sense in mention.candidates}
        ranked = [prediction.sense, *(other.sense for other in prediction.alternatives)]
        senses = [by_key[str(key)] for key in ranked[:_COMPARED_SENSES]]
        labels = np.array([sense.label for sense in senses], np.intp)
        vector = span_vector(vectors, mention.target.tokens)
        features = features_of([vector], self._pipeline.transformer)
        code: sparse.csr_array = (
            self._coder.transform(features) if self._parts.projection else features
        )
        bonds = self._bonds(code.indices)
        shares = bonds[labels].astype(np.float64) * code.data
        atoms = [
            AtomEvidence(
                atom, activation, tuple(shares[:, i].tolist()), self._stands_for(bonds[:, i])
            )
            for i, (atom, activation) in enumerate(
                zip(code.indices.tolist(), code.data.tolist(), strict=True)
            )
        ]
        atoms.sort(key=lambda atom: -abs(atom.contributions[0] - atom.contributions[1]))
        totals = self._parts.classifier.scores(features[[0] * len(senses)], labels).tolist()
        scores = map(self._scored, senses, totals, shares.sum(axis=1).tolist())
        return Explanation(prediction, tuple(scores), tuple(atoms))

    def _scored(self, sense: Sense, score: float, of_atoms: float) -> SenseScore:
        about, biases = self._parts.inventory.describe(sense), self._parts.classifier.biases
        prior = 0.0 if biases is None else float(biases[sense.label])
        remainder = score - prior - of_atoms if self._parts.projection else 0.0
        return SenseScore(sense.key, about.name, about.definition, score, prior, remainder)
