"""What a model has learned about English raw text, and how it is saved."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import safetensors.numpy

from polyseme.base.packing import SHIPPED, Stored, Tensors, halved, pack_lines, unpack_lines
from polyseme.finders import Finder
from polyseme.finders.english.finder import EnglishFinder
from polyseme.finders.scorer import Scorer
from polyseme.finders.tagger import Tagger
from polyseme.inventories import Inventory

SHIPPED_WEIGHTS = SHIPPED / "english" / "finding.safetensors"
_TAGGER_ARRAYS = ("hidden_weights", "hidden_bias", "output_weights", "output_bias")


@dataclass(frozen=True)
class English:
    """With no `multiword_weights` of its own, it uses those in the package."""

    tagger: Tagger
    multiword_weights: dict[str, float] | None = None

    def finder(self, inventory: Inventory, scorer: Scorer) -> Finder:
        assert inventory.wordnet
        weights = _shipped_weights() if self.multiword_weights is None else self.multiword_weights
        return EnglishFinder(inventory.wordnet, self.tagger, weights)

    def stored(self) -> Stored:
        tensors = {f"tagger.{name}": halved(getattr(self.tagger, name)) for name in _TAGGER_ARRAYS}
        if self.multiword_weights is not None:
            tensors["multiwords"] = pack_lines([json.dumps(self.multiword_weights)])
        return {"english": {"classes": self.tagger.classes}}, tensors

    @classmethod
    def restored(cls, manifest: Mapping[str, Any], tensors: Tensors) -> "English":
        layers = (tensors[f"tagger.{name}"].astype(np.float32) for name in _TAGGER_ARRAYS)
        tagger = Tagger(tuple(manifest["english"]["classes"]), *layers)
        return cls(tagger, _weights(tensors) if "multiwords" in tensors else None)


def _weights(tensors: Tensors) -> dict[str, float]:
    return dict(json.loads(unpack_lines(tensors["multiwords"])[0]))


@cache
def _shipped_weights() -> dict[str, float]:
    return _weights(safetensors.numpy.load_file(SHIPPED_WEIGHTS))
