from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from polyseme.annotation.agreement import kappa
from polyseme.annotation.queue import doubts, queue
from polyseme.base.products import unit_rows
from polyseme.questions.statistics.estimates import corrected_shares, proportion

LABELS = st.integers(0, 3)


def test_wilsons_interval_is_newcombes_example():
    estimate = proportion(81, 263)
    assert (estimate.low, estimate.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@given(st.lists(st.tuples(LABELS, LABELS), min_size=2, max_size=30))
def test_kappa_is_scikit_learns(pairs):
    found = kappa(pairs)
    if len({label for pair in pairs for label in pair}) == 1:
        assert found is None
    else:
        assert found.value == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)), abs=1e-9)


def test_one_line_has_no_kappa():
    assert (kappa([(1, 2)]), kappa([(1, 1)])) == (None, None)


def test_four_agreeing_lines_leave_kappa_in_doubt():
    found = kappa([(1, 1), (2, 2)] * 2)
    assert (found.value, found.high, found.low) == pytest.approx((1, 1, 2 * 0.025**0.25 - 1))


@pytest.mark.parametrize(("n", "true_kappa"), [(8, 0.9), (30, 0.5), (30, 0.9), (200, 0.7)])
def test_kappas_interval_covers_the_truth(n, true_kappa):
    rng, shares, covered = np.random.default_rng(0), [0.6, 0.3, 0.1], []
    for _ in range(200):
        first, by_chance = rng.choice(3, (2, n), p=shares)
        second = np.where(rng.random(n) < true_kappa, first, by_chance)
        if found := kappa(list(zip(first.tolist(), second.tolist(), strict=True))):
            covered.append(found.low <= true_kappa <= found.high)
    assert np.mean(covered) > 0.92


@given(
    st.lists(st.tuples(st.none() | LABELS, LABELS), min_size=1, max_size=20),
    st.dictionaries(st.none() | LABELS, st.integers(1, 50)),
)
def test_shares_add_up_and_lie_in_their_intervals(checked, unchecked):
    shares = corrected_shares([0, 1, 2], {0: 1}, checked, unchecked).values()
    assert sum(share.value for share in shares) == pytest.approx(1)
    assert all(0 <= share.low <= share.value <= share.high <= 1 for share in shares)


def test_a_census_is_exact_and_leaves_out_what_is_not_the_word():
    shares = corrected_shares("ab", {"a": 2, "x": 7}, [("a", "a"), ("a", "b")], {})
    assert (shares["a"].low, shares["a"].value, shares["a"].high) == (0.75, 0.75, 0.75)


def test_a_faultless_sample_still_leaves_doubt():
    share = corrected_shares("ab", {}, [("a", "a"), ("b", "b")] * 20, {"a": 500, "b": 500})["a"]
    assert share.low < 0.48 < 0.52 < share.high


def test_intervals_cover_the_truth_though_the_model_is_biased():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 2000, p=[0.6, 0.3, 0.1])
    suggested = np.where(rng.random(2000) < 0.3, 0, truth)
    covered, errors = [], []
    for seed in range(150):
        drawn, rest = np.split(rng.permutation(2000), [100])
        checked = list(zip(suggested[drawn].tolist(), truth[drawn].tolist(), strict=True))
        shares = corrected_shares(
            range(3), {}, checked, Counter(suggested[rest].tolist()), seed=seed
        )
        covered += [e.low <= (truth == c).mean() <= e.high for c, e in shares.items()]
        errors.append(shares[0].value - (truth == 0).mean())
    assert 0.92 < np.mean(covered) < 0.985
    assert abs(np.mean(errors)) < 0.01 < 0.1 < (suggested == 0).mean() - (truth == 0).mean()


def test_the_queue_visits_every_cluster_first_and_then_the_doubtful():
    rng = np.random.default_rng(0)
    groups = np.repeat([0, 1, 2], [60, 30, 10])
    points = unit_rows(np.eye(16)[groups] + 0.05 * rng.normal(size=(100, 16)))
    rows, nothing = np.arange(100), np.zeros(0, np.intp)
    first = queue(points, doubts(np.zeros((100, 0))), rows, nothing)
    assert groups[first[:3]].tolist() == [0, 1, 2]
    assert sorted(first) == rows.tolist()
    chances = np.tile([0.99, 0.01], (100, 1))
    chances[groups == 1] = 0.5
    second = queue(points, doubts(chances), np.setdiff1d(rows, first[:3]), first[:3])
    assert groups[second[0]] == 1
