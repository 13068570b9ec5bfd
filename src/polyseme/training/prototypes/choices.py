"""A softmax over each target's own candidates, whose scores are concatenated."""

from torch import Tensor

from polyseme.training.prototypes.batches import Batch


def pair_products(points: Tensor, senses: Tensor, batch: Batch) -> Tensor:
    """Each target's point times each of its candidates' vectors, given pair by pair."""
    return (points.index_select(0, batch.pair_targets) * senses).sum(1)


def sum_by_target(values: Tensor, batch: Batch) -> Tensor:
    return values.new_zeros(len(batch.targets)).index_add(0, batch.pair_targets, values)


def log_chances(scores: Tensor, batch: Batch) -> Tensor:
    owners = batch.pair_targets.long()
    peaks = scores.new_zeros(len(batch.targets))
    peaks.scatter_reduce_(0, owners, scores.detach(), "amax", include_self=False)
    shifted = scores - peaks[owners]
    return shifted - sum_by_target(shifted.exp(), batch).log().index_select(0, owners)


def gold_losses(scores: Tensor, batch: Batch) -> Tensor:
    """For each target, minus the log of the chance of a right answer; 0 if none is known."""
    right = sum_by_target(log_chances(scores, batch).exp() * batch.pair_is_gold, batch)
    return -(right + 1e-9).log() * (batch.gold >= 0)
