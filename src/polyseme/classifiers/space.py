"""The sense space that the built-in models share: a prototype for every synset of WordNet 3.0.

Users' models hold points in it, so it never changes. Another space would get another name.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from polyseme.base.errors import ModelError
from polyseme.base.packing import SHIPPED, Tensors
from polyseme.base.products import Matrix
from polyseme.classifiers.linear import LinearClassifier

SPACE = "space-1"
_PROTOTYPES, _TENSORS = "prototypes.npy", "senses.safetensors"
# The weight of the log of a synset's count, in the prior of a foreign word's sense.
_COMMONNESS = 0.3


@dataclass(frozen=True)
class Atoms:
    """`vectors` is (n_atoms, dim). `totals` is each atom's share of the training codes, summed."""

    vectors: Matrix
    penalty: float
    totals: NDArray[np.float64]

    def packed(self) -> Tensors:
        return {"atoms.vectors": self.vectors.astype(np.float16), "atoms.totals": self.totals}

    @classmethod
    def unpacked(cls, tensors: Mapping[str, NDArray[np.generic]], penalty: float) -> "Atoms":
        vectors, totals = tensors["atoms.vectors"], tensors["atoms.totals"]
        return cls(vectors.astype(np.float32), penalty, totals.astype(np.float64))


@dataclass(frozen=True)
class Space:
    """The synsets' prototypes, and their `counts` of examples. Only `explain` uses the `atoms`."""

    classifier: LinearClassifier
    counts: NDArray[np.int32]
    atoms: Atoms

    def write(self, folder: Path) -> None:
        """The prototypes are left unpacked, so that they can be mapped and never be read whole."""
        assert self.classifier.biases is not None
        np.save(folder / _PROTOTYPES, self.classifier.weights)
        tensors: Tensors = {"scales": self.classifier.scales, "biases": self.classifier.biases}
        tensors |= {"counts": self.counts, "penalty": np.array([self.atoms.penalty])}
        safetensors.numpy.save_file(tensors | self.atoms.packed(), folder / _TENSORS)


@cache
def shared_space(name: str = SPACE) -> Space:
    if name != SPACE:
        raise ModelError(f"The sense space '{name}' is of a newer polyseme. Upgrade polyseme.")
    tensors = safetensors.numpy.load_file(SHIPPED / "space" / _TENSORS)
    weights = np.asarray(np.load(SHIPPED / "space" / _PROTOTYPES, mmap_mode="r"))
    classifier = LinearClassifier(weights, tensors["scales"], tensors["biases"])
    return Space(classifier, tensors["counts"], Atoms.unpacked(tensors, tensors["penalty"].item()))


def foreign_classifier(classifier: LinearClassifier) -> LinearClassifier:
    """The prototypes, with priors for a language other than English.

    The usual priors rank the senses of one English word. A foreign word's senses may belong to
    several English words, so each synset's overall frequency is added.
    """
    assert classifier.biases is not None
    commonness = _COMMONNESS * np.log1p(shared_space().counts, dtype=np.float32)
    return replace(classifier, biases=(classifier.biases + commonness).astype(np.float32))
