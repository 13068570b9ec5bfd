"""Coarser classes than senses: supersenses, and groups of a word's close senses."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.products import unit_rows
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.projection import Projection
from polyseme.disambiguator.lexicons import Lexicon
from polyseme.disambiguator.settings import SUPERSENSES
from polyseme.inventories import Sense

ClassOf = Callable[[Sense], str]

# The greatest cosine distance at which senses are grouped, chosen on held-out SemCor.
_WIDEST_GROUP = 0.5
# A fingernail and an iron nail have uses alike, but no reader would call them one sense.
_KEPT_APART = ("noun.animal", "noun.body", "noun.plant", "noun.food")
_APART_DISTANCE = 0.3


def classes(kind: str, lexicon: Lexicon) -> ClassOf:
    """A function from a sense to its coarse class. A group is named after its first sense."""
    inventory = lexicon.inventory
    if kind == SUPERSENSES:
        if lexicon.definitions:
            raise InputError("A dictionary has no supersenses. Try --coarse groups.")
        return lambda sense: inventory.describe(sense).supersense or sense.key

    if not isinstance(lexicon.scorer.transformer, Projection):
        raise InputError("--coarse groups needs a model of prototypes, such as en-small.")

    @cache
    def groups(lemma: str, pos: str | None) -> dict[int, str]:
        senses = inventory.senses(lemma, pos) if pos else inventory.every_sense(lemma)
        supersenses = [inventory.describe(sense).supersense for sense in senses]
        numbers = _clusters(lexicon.prototypes(senses), supersenses) if len(senses) > 1 else [0]
        first = dict(zip(reversed(numbers), reversed(senses), strict=False))
        return {s.label: name(first[n]) for s, n in zip(senses, numbers, strict=False)}

    def name(sense: Sense) -> str:
        return inventory.describe(sense).own_name or sense.key

    return lambda sense: groups(sense.lemma, sense.pos).get(sense.label) or name(sense)


def _clusters(prototypes: LinearClassifier, supersenses: Sequence[str | None]) -> list[int]:
    from scipy.cluster.hierarchy import fcluster, linkage

    vectors = unit_rows(prototypes.weights.astype(np.float32))
    kinds = np.array([own if own in _KEPT_APART else "" for own in supersenses])
    distances = 1 - vectors @ vectors.T + _APART_DISTANCE * (kinds[:, None] != kinds)
    tree = linkage(distances[np.triu_indices(len(vectors), 1)].clip(0), "average")
    return list(fcluster(tree, _WIDEST_GROUP, "distance").tolist())


def merged(ranked: Sequence[tuple[Sense, float]], class_of: ClassOf) -> list[tuple[Sense, float]]:
    """Each class's best sense, with the sum of the class's chances, the likeliest first."""
    totals: dict[str, tuple[Sense, float]] = {}
    for sense, chance in ranked:
        best, total = totals.get(own := class_of(sense), (sense, 0.0))
        totals[own] = best, min(total + chance, 1.0)
    return sorted(totals.values(), key=lambda pair: -pair[1])
