"""A fine-tuned encoder as a model carries it: whole, or as its difference from the original."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from polyseme.base.packing import UnreadTensors
from polyseme.base.products import Matrix
from polyseme.encoders import EncoderSettings
from polyseme.encoders.checkpoint import Checkpoint, open_checkpoint
from polyseme.encoders.rounding import LARGEST_WEIGHT, in_steps
from polyseme.encoders.subwords import Subwords

_TABLE_LEVELS = 127
# Tuned whole on sentences, an encoder forgets the positions that they seldom reach.
_WHOLE_WINDOW = 96


@dataclass(frozen=True)
class TunedWeights:
    """With a `config` and a `tokenizer` (JSON) the encoder is whole, and needs no other file.

    A whole matrix NAME is `NAME * NAME.steps[:, None]`. A difference is `NAME.up.T @ (NAME.down *
    NAME.steps[:, None])`. `LAYER.input` is that layer's usual input, and `LAYER.range` its bounds.
    """

    tensors: Mapping[str, NDArray[Any]]
    config: dict[str, Any] | None = None
    tokenizer: str | None = None

    @classmethod
    def whole(cls, weights: Mapping[str, Matrix], original: Checkpoint) -> "TunedWeights":
        tensors: dict[str, NDArray[Any]] = dict(weights)
        for name, weight in weights.items():
            if weight.ndim == 2:
                # The int8 graph then need not round the matrices again.
                levels = _TABLE_LEVELS if name.startswith("embeddings.") else LARGEST_WEIGHT
                tensors[name], tensors[f"{name}.steps"] = in_steps(weight, levels)
        return cls(tensors, original.config, original.tokenizer().to_str())

    @classmethod
    def differences(
        cls, factors: Mapping[str, tuple[Matrix, Matrix]], usual_inputs: Mapping[str, Matrix]
    ) -> "TunedWeights":
        """From each matrix's (rank, outputs) and (rank, inputs) factors."""
        tensors: dict[str, NDArray[Any]] = {
            f"{layer}.input": usual.astype(np.float16) for layer, usual in usual_inputs.items()
        }
        for name, (up, down) in factors.items():
            tensors[f"{name}.up"], up_steps = in_steps(up, _TABLE_LEVELS)
            tensors[f"{name}.down"], down_steps = in_steps(down, _TABLE_LEVELS)
            tensors[f"{name}.steps"] = up_steps * down_steps
        return cls(tensors)

    def checkpoint(self, settings: EncoderSettings) -> Checkpoint:
        if self.config is not None:
            return WholeCheckpoint(settings.name, settings.revision, Path(), self.config, self)
        original = open_checkpoint(settings.name, settings.revision)
        return _Changed(original.name, original.revision, original.folder, original.config, self)

    def measured(self, name: str) -> Matrix | None:
        found = self.tensors.get(name)
        return None if found is None else found.astype(np.float32)

    def digest(self) -> str:
        if isinstance(self.tensors, UnreadTensors):
            return self.tensors.checksum
        digest = hashlib.sha256(json.dumps(self.config, sort_keys=True).encode())
        for name in sorted(self.tensors):
            digest.update(name.encode())
            digest.update(np.ascontiguousarray(self.tensors[name]).data)
        return digest.hexdigest()


@dataclass(frozen=True)
class _Changed(Checkpoint):
    tuned: TunedWeights
    is_tuned = True

    def identity(self) -> str:
        return super().identity() + self.tuned.digest()

    def usual_input(self, layer: str) -> Matrix | None:
        return self.tuned.measured(f"{layer}.input")

    def weight(self, name: str) -> Matrix:
        original = super().weight(name)
        if f"{name}.steps" not in self.tuned.tensors:
            return original
        up, down, steps = (self.tuned.tensors[f"{name}.{part}"] for part in ("up", "down", "steps"))
        # In double precision every BLAS rounds to the same weights.
        return np.asarray(original + up.T @ (down * steps[:, None].astype(np.float64)), np.float32)


@dataclass(frozen=True)
class WholeCheckpoint(Checkpoint):
    """An encoder whose weights are all stored in the model, with its matrices as int8."""

    tuned: TunedWeights
    is_tuned = True

    @property
    def is_bert_family(self) -> bool:
        return True

    @property
    def has_tokenizer(self) -> bool:
        return True

    @property
    def window(self) -> int:
        return min(self.max_length, _WHOLE_WINDOW)

    def identity(self) -> str:
        return self.tuned.digest()

    def input_range(self, layer: str) -> Matrix | None:
        return self.tuned.measured(f"{layer}.range")

    def tokenizer(self) -> Tokenizer:
        return Tokenizer.from_str(str(self.tuned.tokenizer))

    def subwords(self) -> Subwords:
        return Subwords(self.tokenizer())

    def weight(self, name: str) -> Matrix:
        weight, steps = self.tuned.tensors[name], self.tuned.tensors.get(f"{name}.steps")
        return np.array(weight if steps is None else weight * steps[:, None], np.float32)
