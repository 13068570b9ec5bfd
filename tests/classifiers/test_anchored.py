import numpy as np

from polyseme.base.products import unit_rows
from polyseme.classifiers.anchored import fit_anchored

RNG = np.random.default_rng(0)
CENTRES = unit_rows(RNG.normal(size=(3, 32)) + RNG.normal(size=32))
GOLD = np.arange(300) % 3
POINTS = unit_rows(CENTRES[GOLD] + 0.1 * RNG.normal(size=(300, 32)))


def answers(rows, anchors, labels=GOLD):
    fitted = fit_anchored(POINTS[rows], labels[rows], anchors, np.zeros(3))
    return (POINTS @ fitted.weights.T + fitted.biases).argmax(axis=1)


def test_anchors_alone_decide_and_one_example_does_not_undo_them():
    assert (answers(slice(0), CENTRES) == GOLD).mean() > 0.95
    assert (answers(slice(1), CENTRES) == GOLD).mean() > 0.95


def test_a_sense_with_no_anchor_is_never_chosen_until_it_has_an_example():
    anchors = CENTRES * [[1], [1], [0]]
    assert 2 not in answers(slice(2), anchors)
    assert (answers(slice(3), anchors) == GOLD).mean() > 0.9


def test_enough_examples_overrule_wrong_anchors():
    swapped = np.array([1, 0, 2])[GOLD]
    assert (answers(slice(90), CENTRES, swapped) == swapped).mean() > 0.95
