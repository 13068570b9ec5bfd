"""A vector for each example of a word."""

from collections.abc import Sequence

import numpy as np

from polyseme.base.products import unit_rows
from polyseme.encoders import Encoder, Vectors
from polyseme.encoders.pooling import span_vector
from polyseme.encoders.static import StaticEncoder
from polyseme.evaluation.crossval.sample import SamplePassage

TARGET, MEAN = "target", "mean"


def passage_vectors(encoder: Encoder, passages: Sequence[SamplePassage]) -> dict[str, Vectors]:
    """(n_passages, dim) for the `target` and for the `mean` of the passage, at length 1.

    Static vectors have only a mean, which follows Kutuzov and Kuzmenko: of the unit vectors of the
    distinct known words besides the target, and not scaled again.
    """
    if isinstance(encoder, StaticEncoder):
        encoded = encoder.encode([_other_words(passage) for passage in passages])
        known = [unit_rows(vectors[vectors.any(axis=1)]) for vectors in encoded]
        return {MEAN: np.stack([units.sum(axis=0) / max(len(units), 1) for units in known])}
    encoded = encoder.encode([passage.words for passage in passages])
    targets = [span_vector(own, one.target) for one, own in zip(passages, encoded, strict=True)]
    means = [own.mean(axis=0) for own in encoded]
    return {TARGET: unit_rows(np.stack(targets)), MEAN: unit_rows(np.stack(means))}


def _other_words(passage: SamplePassage) -> list[str]:
    target = {passage.words[i] for i in passage.target}
    return [word for word in dict.fromkeys(passage.words) if word not in target]
