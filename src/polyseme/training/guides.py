"""What the shared space can tell a classifier that learns a word from a few examples."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy

from polyseme.base.packing import SHIPPED
from polyseme.base.products import Matrix, unit_rows
from polyseme.classifiers.lessons import Guide
from polyseme.disambiguator.model import Disambiguator
from polyseme.disambiguator.space import shared_space
from polyseme.inventories import Inventory
from polyseme.inventories.shipped import shipped_languages, wordnet_of
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.training.fitness import held_out

_METRIC = "metric.safetensors"
# So that a few very common senses do not decide it.
_MOST_USES = 30


@cache
def _metric() -> Matrix:
    return safetensors.numpy.load_file(SHIPPED / "space" / _METRIC)["metric"].astype(np.float32)


def guide_for(word: str, senses: Sequence[str], language: str) -> Guide:
    """`senses` are the user's labels, of which some may be the wordnet's keys or names."""
    is_shipped = language != "en" and language in shipped_languages()
    inventory: Inventory = wordnet_of(language) if is_shipped else shipped_wordnet()
    listed = inventory.every_sense(word) if inventory.language == language else ()
    space = shared_space().classifier
    anchors = np.zeros((len(senses), space.weights.shape[1]), np.float32)
    for row, label in enumerate(senses):
        if found := inventory.named(word, label):
            anchors[row] = space.weights[found.label]
    labels, counts = np.array([[s.label for s in listed], [s.count for s in listed]], np.intp)
    return Guide(space.rows(labels), counts, unit_rows(anchors), _metric())


def build_metric(wsd: Disambiguator, corpus: str, folder: Path) -> None:
    """The inverse of one plus the covariance of a sense's uses, in units of its mean variance."""
    sentences = held_out(wsd, corpus)
    uses = defaultdict(list)
    targets = (target for sentence in sentences for target in sentence.targets or ())
    for target, point in zip(targets, wsd.points(sentences), strict=True):
        uses[target.gold[:1]].append(point)
    samples = (np.array(own[:_MOST_USES]) for own in uses.values() if len(own) > 2)
    covariance = np.cov(np.concatenate([own - own.mean(axis=0) for own in samples]).T)
    metric = np.linalg.inv(covariance / covariance.diagonal().mean() + np.eye(len(covariance)))
    folder.mkdir(parents=True, exist_ok=True)
    safetensors.numpy.save_file({"metric": metric.astype(np.float16)}, folder / _METRIC)
