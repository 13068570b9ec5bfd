"""Whether any listed sense fits, and classes that are coarser than senses."""

from pathlib import Path

import miniatures
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme.base.products import unit_rows
from polyseme.classifiers.fitness import LabelledCandidates, fitness, learn_fitness
from polyseme.classifiers.linear import LinearClassifier
from polyseme.disambiguator.coarse import classes
from polyseme.model import pipeline_of

RIVER = "She sat on the bank of the river."
STORY = "The old man gave the boy a hard look, made a call and ran the line through the field."


def test_fit_is_learned_by_hiding_the_right_sense():
    rng = np.random.default_rng(0)
    prototypes = unit_rows(rng.normal(size=(40, 16)))
    classifier = LinearClassifier(prototypes, np.full(40, 10, "f"), np.zeros(40, "f"))
    labels = np.array([rng.permutation(40)[:3] for _ in range(900)])
    points = unit_rows(prototypes[labels[:, 0]] + rng.normal(0, 0.15, (900, 16)))
    first = np.array([True, False, False])
    labelled_candidates = [LabelledCandidates(own, first, first) for own in labels[:600]]
    weights = learn_fitness(classifier, points[:600], labelled_candidates)

    def mean_fit(candidates):
        sizes = np.full(300, candidates.shape[1])
        scores = classifier.pair_scores(
            points, np.arange(600, 900).repeat(sizes), candidates.ravel()
        )
        return fitness(weights, classifier, points[600:], scores, candidates.ravel(), sizes).mean()

    assert mean_fit(labels[600:, :1]) > 0.9 > 0.5 > mean_fit(labels[600:, 1:])


def test_an_only_sense_may_not_fit_and_can_be_filtered_out(cli, en_small):
    def river(text):
        return en_small.disambiguate(text, 15, 19, lemma="river", pos="NOUN")

    right, wrong = river(RIVER), river("She paid in at bank branches for her loan.")
    assert (right.basis, wrong.basis) == ("only-sense", "only-sense")
    assert right.fit > wrong.fit and not wrong.fits
    fits = sorted(target.fit for target in en_small(STORY).targets)
    kept = cli("tag", "-t", STORY, "-f", "jsonl", "--min-fit", fits[2]).targets
    assert sorted(t["fit"] for t in kept if t["sense"] is None) == fits[:2]
    assert en_small("A xyzzyq fell.").targets[0].fit is None


@pytest.mark.parametrize("coarse", ["groups", "supersenses"])
def test_a_class_has_the_summed_chances_of_its_senses(en_small, coarse):
    class_of = classes(coarse, pipeline_of(en_small).lexicons.of())
    pairs = zip(en_small(STORY).targets, en_small(STORY, coarse=coarse).targets, strict=True)
    for fine, merged in pairs:
        totals = {}
        for own in (fine, *fine.alternatives):
            name = class_of(pipeline_of(en_small).parts.inventory.sense(own.sense))
            totals[name] = totals.get(name, 0) + own.confidence
        chances = [merged.confidence, *(other.confidence for other in merged.alternatives)]
        assert chances == pytest.approx(sorted(totals.values(), reverse=True))
        assert (merged.group, fine.group) == (max(totals, key=totals.get), None)


@pytest.mark.parametrize(
    ("word", "numbers"),
    [("bank", (1, 2)), ("bat", (1, 5)), ("mouse", (1, 4)), ("nail", (1, 2)), ("pupil", (1, 2))],
)
def test_homonyms_stay_apart(en_small, word, numbers):
    group_of = classes("groups", pipeline_of(en_small).lexicons.of())
    senses = pipeline_of(en_small).parts.inventory.senses(word, "NOUN")
    assert len({group_of(senses[number - 1]) for number in numbers}) == 2


@given(st.sampled_from(["run", "line", "make", "head", "light", "play", "hard", "well"]))
def test_groups_join_some_senses_and_are_named_after_their_first(en_small, word):
    group_of = classes("groups", pipeline_of(en_small).lexicons.of())
    senses, inventory = (
        pipeline_of(en_small).parts.inventory.every_sense(word),
        pipeline_of(en_small).parts.inventory,
    )
    firsts = {group_of(sense): sense for sense in reversed(senses)}
    assert 1 < len(firsts) < len(senses)
    assert all(name == inventory.describe(sense).own_name for name, sense in firsts.items())


def test_score_and_evaluate_forgive_a_sense_of_the_right_class(cli):
    xml = '<wf>She</wf><instance id="t0" lemma="sit" pos="VERB">sat</instance><wf>by the</wf>'
    xml += '<instance id="t1" lemma="bank" pos="NOUN">bank</instance><wf>of the river</wf>'
    Path("c.data.xml").write_text(f"<corpus><text><sentence>{xml}</sentence></text></corpus>")
    Path("c.gold.key.txt").write_text("t0 sit%2:36:00::\nt1 bank%1:17:00::\n")
    cli("tag", "c.data.xml", "-f", "keys", "-o", "answers.key")
    for command in (["evaluate", "c.data.xml"], ["score", "c.gold.key.txt", "answers.key"]):
        assert cli(*command, "--json").json["f1"] == 0
        report = cli(*command, "--coarse", "supersenses", "--json").json
        assert report["f1"] == 0.5 and "coarse:supersenses" in report["signature"]
        assert cli(*command, "--coarse", "topics").refused("supersenses or groups")


def test_gold_may_name_synsets(cli):
    xml = '<wf>the river</wf><instance id="t0" lemma="bank" pos="NOUN">bank</instance>'
    Path("c.data.xml").write_text(f"<corpus><text><sentence>{xml}</sentence></text></corpus>")
    Path("answers.key").write_text(f"t0 {miniatures.SHORE}\n")
    for gold, f1 in (("wn:09213565n", 1), ("wn:08420278n", 0)):
        Path("c.gold.key.txt").write_text(f"t0 {gold}\n")
        assert cli("evaluate", "c.data.xml", "--json").json["f1"] == f1
        assert cli("score", "c.gold.key.txt", "answers.key", "--json").json["f1"] == f1


def test_groups_need_prototypes(tiny):
    with pytest.raises(polyseme.InputError, match="prototypes"):
        polyseme.load(tiny.sheet_model)("we see the bank", coarse="groups")
