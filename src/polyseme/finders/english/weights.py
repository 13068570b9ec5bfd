"""The weights of the tagger and the judge, and how a model saves them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from polyseme.base.packing import SHIPPED, Stored, Tensors, halved, pack_lines, unpack_lines
from polyseme.finders import Finder
from polyseme.finders.english.finder import EnglishFinder
from polyseme.finders.english.judge import Judge
from polyseme.finders.scorer import Scorer
from polyseme.finders.tagger import Tagger
from polyseme.inventories import Inventory
from polyseme.inventories.vocabulary import Vocabulary

SHIPPED_WEIGHTS = SHIPPED / "english" / "finding.safetensors"
# The tensors of that file: weights for a model in the shared space, two sets for any other, and
# the words that are used as names.
READINGS, MULTIWORDS, NAMES, NAME_USE = "readings", "multiwords", "names", "name_use"
_TAGGER_ARRAYS = ("hidden_weights", "hidden_bias", "output_weights", "output_bias")


@dataclass(frozen=True)
class EnglishWeights:
    """With no `multiword_weights` of its own, it uses those in the package."""

    tagger: Tagger
    multiword_weights: dict[str, float] | None = None

    def finder(self, inventory: Inventory, scorer: Scorer) -> Finder:
        return EnglishFinder(cast(Vocabulary, inventory), self.tagger, self._judge(scorer))

    def _judge(self, scorer: Scorer) -> Judge:
        if self.multiword_weights is not None:
            return judge_by_form(self.multiword_weights)
        if scorer.space:
            return Judge(_shipped_weights(READINGS), scorer, shipped_name_use())
        return judge_by_form(_shipped_weights(MULTIWORDS))

    def stored(self) -> Stored:
        tensors = {f"tagger.{name}": halved(getattr(self.tagger, name)) for name in _TAGGER_ARRAYS}
        if self.multiword_weights is not None:
            tensors[MULTIWORDS] = packed_weights(self.multiword_weights)
        return {"english": {"classes": self.tagger.classes}}, tensors

    @classmethod
    def restored(cls, manifest: Mapping[str, Any], tensors: Tensors) -> "EnglishWeights":
        layers = (tensors[f"tagger.{name}"].astype(np.float32) for name in _TAGGER_ARRAYS)
        tagger = Tagger(tuple(manifest["english"]["classes"]), *layers)
        return cls(tagger, _weights(tensors[MULTIWORDS]) if MULTIWORDS in tensors else None)


def judge_by_form(multiword_weights: Mapping[str, float]) -> Judge:
    """For a model outside the shared space."""
    return Judge(_shipped_weights(NAMES) | dict(multiword_weights), None, shipped_name_use())


def packed_name_use(name_use: Mapping[str, str]) -> NDArray[np.uint8]:
    """A line for each use, with its words after it."""
    uses = sorted(set(name_use.values()))
    return pack_lines(
        [" ".join([use, *sorted(w for w in name_use if name_use[w] == use)]) for use in uses]
    )


@cache
def shipped_name_use() -> dict[str, str]:
    lines = unpack_lines(safetensors.numpy.load_file(SHIPPED_WEIGHTS)[NAME_USE])
    return {word: use for use, *words in map(str.split, filter(None, lines)) for word in words}


def packed_weights(weights: Mapping[str, float]) -> NDArray[np.uint8]:
    return pack_lines([json.dumps(weights)])


def _weights(packed: NDArray[np.uint8]) -> dict[str, float]:
    return dict(json.loads(unpack_lines(packed)[0]))


@cache
def _shipped_weights(name: str) -> dict[str, float]:
    return _weights(safetensors.numpy.load_file(SHIPPED_WEIGHTS)[name])
