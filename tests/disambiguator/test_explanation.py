import miniatures
import numpy as np
import pytest

import polyseme

RIVER = "Yesterday the old man sat on the bank of the river."


def test_the_atoms_of_nppmi_add_up_to_the_whole_score(tiny):
    result = polyseme.load(tiny.model).explain("we see the river mud bank", 21, 25)
    totals = np.sum([atom.contributions for atom in result.atoms], axis=0)
    assert totals == pytest.approx([sense.score for sense in result.senses], abs=1e-6)
    assert totals[0] > totals[1] >= 0
    assert {(sense.prior, sense.remainder) for sense in result.senses} == {(0, 0)}


def test_atoms_describe_a_built_in_models_decision(en_small):
    result = en_small.explain("She sat on the bank of the river.", 15, 19)
    assert [sense.sense for sense in result.senses] == [
        result.target.sense,
        result.target.alternatives[0].sense,
    ]
    leads = [abs(np.subtract(*atom.contributions)) for atom in result.atoms]
    assert leads == sorted(leads, reverse=True)
    names = " ".join(name for atom in result.atoms[:8] for name in atom.stands_for)
    assert any(word in names for word in ("river", "stream", "watercourse", "shore"))


def test_the_words_that_mattered_and_the_nearest_examples(en_small):
    result = en_small.explain(RIVER, 33, 37, atoms=False)
    cue = result.cues[0]
    assert (cue.text, RIVER[cue.start : cue.end], cue.weight > 0) == ("river", "river", True)
    assert result.atoms == ()
    best = [example for example in result.examples if example.sense == result.target.sense]
    assert "bank of the river" in best[0].text
    assert best[0].similarity == max(example.similarity for example in result.examples)


def test_a_model_with_no_atoms_is_explained_by_its_cues(tiny):
    result = polyseme.load(tiny.sheet_model).explain("we see the river mud bank", 21, 25)
    assert result.atoms == ()
    assert {cue.text for cue in result.cues} <= {"we", "see", "the", "river", "mud"}
    assert result.cues


def test_there_is_nothing_to_explain_without_a_choice(tiny):
    result = polyseme.load(tiny.model).explain("we see the river", 11, 16)
    assert (result.senses, result.atoms, result.cues) == ((), (), ())


def test_explain_prints_the_marked_word(cli, tiny):
    (result,) = cli("explain", "we see the river mud [bank]", "-m", tiny.model, "--json").json
    assert result["target"]["sense"] == miniatures.SHORE
    table = cli("explain", "-t", "we see the river mud bank", "-w", "Bank", "-m", tiny.model).out
    assert f"{result['senses'][0]['score']:.3f}" in table.splitlines()[-1]
    assert cli("explain", "we see", "-w", "bank", "-m", tiny.model).refused("'bank' is not among")
    plain = cli("explain", "-t", RIVER, "-w", "bank", "--atoms", 0).out
    assert "Words that speak for it: river" in plain
    assert "atom" not in plain
