import numpy as np
import pytest

import polyseme
from polyseme.base.products import unit_rows
from polyseme.classifiers.likeness import learn_likeness
from polyseme.classifiers.training_set import TrainingSet, WordExamples


def training_set(n, rng):
    """Of one word with two senses, in a space where all vectors lean the same way."""
    centres = rng.normal(size=(2, 64)) + 2
    labels = np.arange(n) % 2
    vectors = unit_rows((centres[labels] + 2 * rng.normal(size=(n, 64))).astype(np.float32))
    return TrainingSet(vectors, labels, 2, [WordExamples(np.arange(2), np.arange(n // 2))])


def test_the_scale_of_any_encoder_is_measured_on_its_examples():
    both = training_set(400, np.random.default_rng(0))
    seen = TrainingSet(both.features[:200], both.labels[:200], 2, both.words)
    likeness = learn_likeness(seen, np.ones(200, bool), None)
    unseen, labels = both.features[200:], both.labels[200:]
    odds = np.concatenate([likeness.scores(unseen, labels), likeness.scores(unseen, 1 - labels)])
    chances, is_own = 1 / (1 + np.exp(-odds)), np.arange(400) < 200
    is_right = (chances > 0.5) == is_own
    assert is_right.mean() > 0.7
    assert np.maximum(chances, 1 - chances).mean() == pytest.approx(is_right.mean(), abs=0.06)


def test_too_few_examples_of_an_unknown_encoder_give_no_fit():
    assert learn_likeness(training_set(8, np.random.default_rng(0)), np.ones(8, bool), None) is None


@pytest.mark.parametrize(
    "row",
    [
        {"definition": "A program that lets a computer control a device."},
        {"text": "Install the printer driver before you connect the cable."},
    ],
)
def test_an_own_model_with_one_sense_drops_other_uses(row, tmp_path):
    polyseme.train([{"word": "driver", "sense": "software"} | row]).save(tmp_path / "mine")
    text = "Update the graphics driver and reboot. The taxi driver was asleep."
    targets = polyseme.load(tmp_path / "mine")(text, min_fit=0.5).targets
    assert [target.sense for target in targets] == ["software", None]
