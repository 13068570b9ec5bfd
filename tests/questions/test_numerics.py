import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from polyseme.base.products import unit_rows
from polyseme.questions.statistics.change import change, p_value
from polyseme.questions.statistics.clustering import cluster
from polyseme.questions.statistics.intervals import (
    dispersion,
    effective_size,
    intraclass_correlation,
    rate_interval,
    share_interval,
)
from polyseme.questions.statistics.maps import flatten


def around(senses, rng, noise=0.1):
    return unit_rows(np.eye(32)[senses] + noise * rng.normal(size=(len(senses), 32)))


@pytest.mark.parametrize(("n_senses", "n"), [(1, 50), (2, 50), (5, 200), (3, 5000)])
def test_clustering_chooses_the_number_and_assigns_beyond_its_sample(n_senses, n):
    rng = np.random.default_rng(0)
    senses = rng.integers(n_senses, size=n)
    labels = cluster(around(senses, rng))
    assert adjusted_rand_score(senses, labels) == 1
    assert list(np.bincount(labels)) == sorted(np.bincount(labels), reverse=True)


@pytest.mark.parametrize("sizes", [(1, 1), (40, 40), (90, 10)])
def test_noisy_topics_part_senses_whose_points_are_alike(sizes):
    rng = np.random.default_rng(0)
    senses = np.repeat([0, 1], sizes)
    points, topics = around(np.zeros_like(senses), rng), around(senses, rng, noise=0.15)
    labels = cluster(points, n_clusters=2, topics=topics.__getitem__)
    assert adjusted_rand_score(senses, labels) == 1


@given(st.lists(st.integers(0, 3), max_size=12), st.sampled_from([0, 0.3]), st.integers(0, 4))
def test_any_points_get_labels_with_no_gaps_and_places_on_the_map(senses, noise, wanted):
    points = around(np.array(senses, int), np.random.default_rng(0), noise)
    labels, places = cluster(points, n_clusters=wanted or None), flatten(points)
    assert len(labels) == len(senses)
    assert set(labels) == set(range(len(set(labels))))
    assert places.shape == (len(senses), 2)
    assert ((places >= 0) & (places <= 1)).all()


def test_the_map_keeps_senses_apart_beyond_its_sample():
    rng = np.random.default_rng(0)
    senses = rng.integers(3, size=600)
    places = flatten(around(senses, rng))
    middles = np.array([places[senses == sense].mean(0) for sense in range(3)])
    assert (np.linalg.norm(places[:, None] - middles, axis=2).argmin(1) == senses).all()


def test_documents_that_keep_to_a_sense_raise_no_false_alarms_unless_lines_are_shuffled():
    rng = np.random.default_rng(0)
    documents = np.repeat(np.arange(16), 5)
    alarms = np.zeros(2)
    for seed in range(200):
        points = around(rng.integers(3, size=16)[documents], rng)
        for kind, units in enumerate((documents, np.arange(80))):
            alarms[kind] += p_value(points, documents // 8, units, shuffles=500, seed=seed) < 0.05
    assert 3 <= alarms[0] <= 18
    assert alarms[1] > 60


def test_the_p_value_is_that_of_scipys_exact_test_of_the_energy_distance():
    points = around(np.array([0, 0, 0, 0, 1, 0, 1, 1, 1, 1]), np.random.default_rng(1), 0.2)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    exact = stats.permutation_test(
        (np.arange(5), np.arange(5, 10)),
        lambda a, b: distances[np.ix_(a, b)].mean(),
        alternative="greater",
    )
    found = [
        p_value(points, np.arange(10) // 5, np.arange(10), shuffles=9999, seed=seed)
        for seed in range(20)
    ]
    assert np.mean(found) == pytest.approx(exact.pvalue, rel=0.15)


def test_many_senses_are_less_change_than_one_new_one():
    rng = np.random.default_rng(0)
    groups = np.arange(120) // 60
    steady = around(np.arange(120) % 6, rng)
    changed = around(groups * (np.arange(120) % 2), rng)
    assert change(changed, groups) > 2 * change(steady, groups)


@given(st.integers(1, 60), st.floats(0, 1))
def test_with_one_document_the_intervals_are_scipys(n, part):
    hits = round(n * part)
    size = effective_size(np.array([hits]), np.array([n]), n)
    exact = stats.binomtest(hits, n).proportion_ci()
    assert share_interval(hits / n, size) == pytest.approx(exact, abs=1e-6)
    poisson = stats.chi2.ppf([0.025, 0.975], [2 * hits or 1e-9, 2 * hits + 2]) / 2000
    assert rate_interval(np.array([hits]), np.array([1000])) == pytest.approx(poisson, abs=1e-6)


def test_dispersion_is_gries_dp():
    words = np.array([100, 100, 200])
    assert dispersion(np.array([1, 1, 2]), words) == 0
    assert dispersion(np.array([4, 0, 0]), words) == 0.75


def test_a_sense_that_is_absent_is_ruled_out_only_as_far_as_documents_are_independent():
    uses, none = np.full(10, 20), np.zeros(10, int)
    mixed, clustered = np.full(10, 10), np.array([20, 0] * 5)
    correlations = [intraclass_correlation([(hits, uses)]) for hits in (mixed, clustered)]
    assert correlations == [0, 1]
    student = (stats.t.ppf(0.975, 9) / stats.norm.ppf(0.975)) ** 2
    sizes = [effective_size(none, uses, 200, correlation) for correlation in correlations]
    assert sizes == pytest.approx([200 / student, 10])
