import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from polyseme.base.metrics import calibration_error
from polyseme.base.products import unit_rows
from polyseme.classifiers.calibration import fit_calibration
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.logistic import INVERSE_PENALTY, fit_logistic
from polyseme.classifiers.methods import METHODS
from polyseme.classifiers.sums import LabelSums
from polyseme.classifiers.training_set import TrainingSet, WordExamples


def sums_of(codes, labels, n_labels=3):
    sums = LabelSums.empty(n_labels, len(codes[0]), is_sparse=True)
    sums.add(sparse.csr_array(np.array(codes, np.float32)), labels)
    return sums


def test_codes_are_scaled_to_one_and_go_whole_to_every_label():
    sums = sums_of([[1, 3], [2, 0], [0, 0]], [(0, 1), (1,), (2,)])
    assert sums.sums.toarray().tolist() == [[0.25, 0.75], [1.25, 0.75], [0, 0]]


def test_every_sparse_method_by_hand():
    # The sums are [[1.5, 0.5], [0, 1], [0, 0]]: 3 in all, and 1.5 for each atom.
    sums = sums_of([[4, 0], [1, 1], [0, 2]], [(0,), (0,), (1,)])
    pmi = np.log([[1.5, 0.5], [1, 2], [1, 1]])
    npmi = pmi / np.log([[2, 6], [math.e, 3], [math.e, math.e]])
    expected = {
        "pmi": pmi, "ppmi": pmi.clip(0), "npmi": npmi, "nppmi": npmi.clip(0),
        "sparse-centroid": [[0.75, 0.25], [0, 1], [0, 0]],
    }  # fmt: skip
    for name, weights in expected.items():
        np.testing.assert_allclose(METHODS[name].weights(sums).toarray(), weights, atol=1e-6)


def test_one_cell_that_is_all_the_evidence_is_finite():
    assert METHODS["nppmi"].weights(sums_of([[2, 0]], [(0,)])).toarray()[0].tolist() == [1, 0]


def test_dense_centroids_have_length_one():
    sums = LabelSums.empty(2, 2, is_sparse=False)
    sums.add(np.array([[3, 0], [0, -4]], np.float32), [(0,), (0,)])
    np.testing.assert_allclose(METHODS["dense-centroid"].weights(sums), [[0.6, -0.8], [0, 0]])


def test_dense_pmi_is_nppmi_of_the_positive_sums():
    sums = LabelSums.empty(3, 2, is_sparse=False)
    sums.add(np.array([[2, 0.5], [-0.5, 0], [-7, 1]], np.float32), [(0,), (0,), (1,)])
    expected = [[math.log(1.5) / math.log(2), 0], [0, math.log(2) / math.log(3)], [0, 0]]
    np.testing.assert_allclose(METHODS["dense-pmi"].weights(sums), expected, atol=1e-6)


def test_a_dense_pmi_model_trains_and_tells_senses_apart(cli, tiny):
    options = [*tiny.options[:4], "--treebank", "none", "--method", "dense-pmi"]
    assert cli("train", tiny.corpus, "-o", "model", *options).code == 0
    report = cli("evaluate", tiny.corpus, "--model", "model", "--json").json
    assert "method:dense-pmi" in report["signature"]
    assert report["f1"] > report["first_sense"]["f1"]


@given(st.integers(0, 99), st.integers(1, 19))
def test_merging_shards_equals_summing_the_whole(seed, cut):
    rng = np.random.default_rng(seed)
    codes, labels = rng.normal(size=(20, 6)).clip(0), rng.integers(3, size=(20, 1)).tolist()
    merged, whole = sums_of(codes[:cut], labels[:cut]), sums_of(codes, labels)
    merged.merge(sums_of(codes[cut:], labels[cut:]))
    np.testing.assert_allclose(merged.sums.toarray(), whole.sums.toarray(), atol=1e-5)
    assert merged.counts.tolist() == whole.counts.tolist()


def test_shrinking_keeps_large_weights_and_those_of_common_labels():
    weights = sparse.csr_array(np.array([[0.2, -0.8, 0.4], [0, 0, 0], [0.1, 0, 0]]))
    small = LinearClassifier.of(weights).pruned(3, np.array([1, 0, 100])).rounded()
    assert small.weights.dtype == np.int8
    scores = small.scores(sparse.csr_array(np.eye(3)[[0, 1, 2, 0, 0]]), np.array([0, 0, 0, 1, 2]))
    np.testing.assert_allclose(scores, [0, -0.8, 0.4, 0, 0.1], atol=0.007)


@pytest.mark.parametrize("n_senses", [2, 3])
def test_logistic_regression_matches_scikit_learn(n_senses):
    vectors = unit_rows(np.random.default_rng(0).normal(1, 1, (13, 50)))
    labels = np.arange(12) % n_senses
    classifier = fit_logistic(
        TrainingSet(vectors, labels, 4, [WordExamples(np.arange(4), np.arange(12))])
    )
    scores = classifier.scores(vectors[[12] * 4], np.arange(4))
    peer = LogisticRegression(C=INVERSE_PENALTY, tol=1e-8, max_iter=9999).fit(vectors[:12], labels)
    chances = np.exp(scores) / np.exp(scores).sum()
    np.testing.assert_allclose(chances[:n_senses], peer.predict_proba(vectors[12:])[0], atol=0.01)
    assert chances[n_senses:].max() < 1e-6


def test_calibration_gives_probabilities_on_unseen_targets_and_keeps_the_order():
    rng = np.random.default_rng(0)
    scores = [rng.random(rng.integers(2, 8)) * 0.1 for _ in range(5000)]
    right = [np.arange(len(s)) == np.argmax(60 * s + rng.gumbel(size=len(s))) for s in scores]
    calibration = fit_calibration(scores[:2000], right[:2000])
    chances = [calibration.probabilities(own) for own in scores[2000:]]
    hits = [own[p.argmax()] for p, own in zip(chances, right[2000:], strict=True)]
    assert calibration_error([p.max() for p in chances], hits) < 0.03
    assert all(
        (np.argsort(p) == np.argsort(s)).all() for p, s in zip(chances, scores[2000:], strict=True)
    )


def test_a_few_easy_targets_do_not_give_certainty():
    calibration = fit_calibration([np.array([2.0, -2.0])] * 10, [np.array([True, False])] * 10)
    assert 0.9 < calibration.probabilities(np.array([2.0, -2.0]))[0] < 0.97
