"""How the uses of one sense vary in the shared space, for learning from few examples."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import safetensors.numpy

from polyseme.model import Disambiguator, pipeline_of
from polyseme.training.fitness import held_out
from polyseme.training.known_senses import METRIC_FILE

# So that a few very common senses do not decide it.
_MOST_USES = 30


def build_metric(wsd: Disambiguator, corpus: str, folder: Path) -> None:
    """The inverse of one plus the covariance of a sense's uses, in units of its mean variance."""
    sentences = held_out(wsd, corpus)
    uses = defaultdict(list)
    targets = (target for sentence in sentences for target in sentence.targets or ())
    for target, point in zip(targets, pipeline_of(wsd).points(sentences), strict=True):
        uses[target.gold[:1]].append(point)
    samples = (np.array(own[:_MOST_USES]) for own in uses.values() if len(own) > 2)
    covariance = np.cov(np.concatenate([own - own.mean(axis=0) for own in samples]).T)
    metric = np.linalg.inv(covariance / covariance.diagonal().mean() + np.eye(len(covariance)))
    folder.mkdir(parents=True, exist_ok=True)
    safetensors.numpy.save_file({"metric": metric.astype(np.float16)}, folder / METRIC_FILE)
