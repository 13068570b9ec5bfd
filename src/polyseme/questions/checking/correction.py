"""A group's shares and rates, corrected by the lines of it that a person has checked."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from polyseme.questions.profiles import Share
from polyseme.questions.sizes import FEWEST_LINES
from polyseme.questions.statistics.estimates import Estimate, corrected_shares
from polyseme.questions.statistics.intervals import combined, share_interval

# Below this, a sample cannot tell how poor the model is.
_LEAST_RELIABILITY = 0.2


def reliability(tagged: Sequence[int], checked: Mapping[int, int]) -> float:
    """The squared correlation of the tags with the true senses, pooled over the senses.

    Wrong tags are scattered over the documents, and hide by this factor how far each document
    keeps to one sense (Spearman's attenuation).
    """
    tags, truths = np.array([tagged[line] for line in checked]), np.array([*checked.values()])
    explained = total = 0.0
    for sense in np.unique(tags):
        has_tag, is_true = tags == sense, truths == sense
        covariance = (has_tag & is_true).mean() - has_tag.mean() * is_true.mean()
        explained += covariance**2 / is_true.var() if is_true.var() else 0
        total += has_tag.var()
    return max(float(explained / total), _LEAST_RELIABILITY) if total else 1.0


def estimates(
    tagged: Sequence[int], checked: Mapping[int, int], n_senses: int, seed: int
) -> dict[int, Estimate]:
    """Of one group, whose lines were `tagged` so. `checked` has the true sense of some of them.

    Each group is corrected by its own lines alone, as a model errs differently in each. It is
    empty if too few were checked.
    """
    if len(checked) < FEWEST_LINES:
        return {}
    pairs: list[tuple[int | None, int]] = [(tagged[line], own) for line, own in checked.items()]
    unchecked = Counter[int | None](own for line, own in enumerate(tagged) if line not in checked)
    return corrected_shares(range(n_senses), {}, pairs, unchecked, seed=seed)


def corrected(share: Share, estimate: Estimate | None, n_checked: int) -> Share:
    """Its interval allows both for the choice of documents and for the size of the check."""
    if estimate is None or share.share is None:
        return replace(share, share=None, interval=None, checked=n_checked)
    sampling = share_interval(estimate.value, share.effective_uses)
    low, high = combined(estimate.value, sampling, (estimate.low, estimate.high))
    return replace(share, share=estimate.value, interval=(low, min(high, 1)), checked=n_checked)
