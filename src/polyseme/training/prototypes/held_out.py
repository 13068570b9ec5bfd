"""Score the documents that training never sees."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polyseme.classifiers.calibration import Scores
from polyseme.classifiers.linear import LinearClassifier
from polyseme.training.prototypes.batches import Batch
from polyseme.training.prototypes.network import SenseNetwork, as_array


def held_out_scores(
    network: SenseNetwork, classifier: LinearClassifier, batches: Sequence[Batch]
) -> tuple[list[Scores], list[NDArray[np.bool_]]]:
    """For each held-out ambiguous target, its candidates' scores and which of them are right."""
    scores, right = [], []
    for batch in (batch for batch in batches if batch.is_held_out):
        owners, labels, is_gold = (
            part.cpu().numpy()
            for part in (batch.pair_targets, batch.pair_labels, batch.pair_is_gold)
        )
        cuts = np.flatnonzero(np.diff(owners)) + 1
        scores += np.split(classifier.scores(as_array(network.points(batch))[owners], labels), cuts)
        right += np.split(is_gold, cuts)
    return [own for own in scores if len(own) > 1], [own for own in right if len(own) > 1]
