"""All that a built-in model has learned about reading definitions."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy

from polyseme.base.packing import SHIPPED
from polyseme.base.products import Matrix
from polyseme.classifiers.calibration import Scores
from polyseme.definitions.cues import Towers
from polyseme.definitions.profiles import Viewer, affine

FOLDER = SHIPPED / "definitions"
# The layer that each model's encoder gives beside its usual vector. `multi` stops at layer 8 of a
# sentence encoder, whose top layer still holds the topic. `en-small` was tuned whole, and only its
# embeddings do.
LAYER_BESIDE = {"en-small": 0, "multi": 12}


@dataclass(frozen=True)
class Perceptron:
    """One output, from one hidden layer. The weights are (inputs, outputs), with the bias last."""

    hidden: Matrix
    output: Matrix

    def __call__(self, rows: Matrix) -> Scores:
        units = np.maximum(affine(rows, self.hidden), 0)
        return affine(units, self.output)[:, 0].astype(np.float64)


@dataclass(frozen=True)
class DefinitionWeights:
    """`choice` gives a sense's score from `choice_inputs`. `fit` gives, from `fit_inputs`, the log
    of how much likelier those are if some sense fits than if none does.
    """

    viewer: Viewer
    towers: Towers
    choice: Perceptron
    fit: Perceptron

    def write(self, path: Path) -> None:
        """The large matrices are stored in half precision."""
        tensors = {
            f"{name}.{field.name}": np.ascontiguousarray(
                getattr(part, field.name),
                np.float32 if isinstance(part, Perceptron) else np.float16,
            )
            for name, part in vars(self).items()
            for field in fields(part)
        }
        safetensors.numpy.save_file(tensors, path)

    @classmethod
    def read(cls, path: Path) -> "DefinitionWeights":
        tensors = safetensors.numpy.load_file(path)

        def of(name: str, kind: type[Viewer | Towers | Perceptron]) -> list[Matrix]:
            return [tensors[f"{name}.{field.name}"].astype(np.float32) for field in fields(kind)]

        return cls(
            Viewer(*of("viewer", Viewer)),
            Towers(*of("towers", Towers)),
            Perceptron(*of("choice", Perceptron)),
            Perceptron(*of("fit", Perceptron)),
        )


def weights_path(model: str, folder: Path) -> Path:
    return folder / f"{model}.safetensors"


@cache
def shipped_weights(model: str) -> DefinitionWeights:
    return DefinitionWeights.read(weights_path(model, FOLDER))


def choice_inputs(cues: Matrix) -> Matrix:
    """A sense's cues, and how they stand to its rivals'."""
    return np.concatenate([cues, cues - cues.sum(axis=0) / len(cues)], axis=1)


def fit_inputs(cues: Matrix, probabilities: Scores) -> Matrix:
    """One row: the cues of the likely senses, the best of each cue, and how sure the choice is."""
    sureness = [probabilities.max(), np.log(len(cues)), len(cues) == 1]
    parts = [probabilities @ cues, cues.max(axis=0), cues.sum(axis=0) / len(cues), sureness]
    return np.concatenate(parts, dtype=np.float32)[None]


def probabilities_of(scores: Scores) -> Scores:
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())
