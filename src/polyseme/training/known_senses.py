"""The wordnet's senses of a word, as a start for learning it from a few examples."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import safetensors.numpy

from polyseme.base.packing import SHIPPED
from polyseme.base.products import Matrix, unit_rows
from polyseme.classifiers.space import shared_space
from polyseme.classifiers.training_set import KnownSenses
from polyseme.inventories import Inventory
from polyseme.inventories.shipped import shipped_languages, wordnet_of
from polyseme.inventories.wordnet import shipped_wordnet

METRIC_FILE = "metric.safetensors"


@cache
def _metric() -> Matrix:
    return safetensors.numpy.load_file(SHIPPED / "space" / METRIC_FILE)["metric"].astype(np.float32)


def known_senses_of(word: str, senses: Sequence[str], language: str) -> KnownSenses:
    """What is known of a word. The user's labels, `senses`, may be wordnet keys or names."""
    is_shipped = language != "en" and language in shipped_languages()
    inventory: Inventory = wordnet_of(language) if is_shipped else shipped_wordnet()
    listed = inventory.every_sense(word) if inventory.language == language else ()
    space = shared_space().classifier
    anchors = np.zeros((len(senses), space.weights.shape[1]), np.float32)
    for row, label in enumerate(senses):
        if found := inventory.named(word, label):
            anchors[row] = space.weights[found.label]
    labels, counts = np.array([[s.label for s in listed], [s.count for s in listed]], np.intp)
    return KnownSenses(space.rows(labels), counts, unit_rows(anchors), _metric())
