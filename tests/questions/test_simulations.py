"""A few trials of benchmarks/simulations.py."""

import numpy as np
import pytest

from benchmarks import simulations


@pytest.mark.parametrize("n", simulations.DOCUMENTS)
def test_intervals_hold_the_truth_however_few_the_documents(n):
    assert 0.93 <= np.mean([simulations.share_coverage(n, own, 300) for own in (0.1, 0.5)]) < 0.995
    assert 0.93 <= np.mean([simulations.rate_coverage(n, 20, own, 300) for own in (0.7, 1.4)]) < 1


def test_a_checked_sample_mends_the_intervals_of_a_biased_model():
    true, of_the_corpus, uncorrected = simulations.corrected_coverage(30, 50, 100)
    assert min(true.mean(), of_the_corpus.mean()) >= 0.93
    assert uncorrected[2] < 0.3


@pytest.mark.parametrize("n_groups", [2, 5, 20])
def test_a_steady_sense_seldom_moves_and_a_rising_one_mostly_does(n_groups):
    trend, more = simulations.claims(n_groups, 0.01, 120)
    assert max(trend[0], more[0]) <= 0.05
    assert trend[1] > 0.8
