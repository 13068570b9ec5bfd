import json
from itertools import pairwise
from pathlib import Path

import pytest

from polyseme.finders.english.morphology import Morphology

CASES = Path(__file__).parents[1] / "fixtures/cases.jsonl"


def test_the_cases(en_small):
    wrong_senses = []
    for case in map(json.loads, CASES.read_text("utf-8").splitlines()):
        targets = en_small(case["text"]).targets
        if case.get("no_sense"):
            assert not [
                t for t in targets if t.sense and t.start < case["end"] and t.end > case["start"]
            ]
            continue
        found = {(t.start, t.end): t for t in targets}.get((case["start"], case["end"]))
        assert found and found.sense, case
        assert (found.lemma, found.pos) == (case["lemma"], case.get("pos", found.pos))
        if not found.sense.startswith(tuple(case.get("sense_prefixes", [""]))):
            wrong_senses.append(found)
    assert len(wrong_senses) <= 1, wrong_senses


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("She has been running and will have finished by noon.", "run finish noon"),
        ("I have to go, but he isn't happy.", "go be happy"),
        ("Apple hired Tom Baker from Slack in San Francisco.", "hire san_francisco"),
        ("She joined the Pension Board.", "join board"),
        ("He turned the light off and looked it up.", "turn_off light look_up"),
        ("My mothers-in-law and two passers-by took part.", "mother-in-law passer-by take_part"),
        ("The geese saw the leaves.", "goose see leaf"),
        ("They want to found a firm, and found no money.", "want found firm find money"),
        (
            "It was a naïve ﬁction about Parkinson’s disease.",
            "be naive fiction parkinson's_disease",
        ),
        ("The dog is hot.", "dog be hot"),
    ],
)
def test_which_words_get_senses(en_small, text, lemmas):
    targets = en_small(text).targets
    assert [target.lemma for target in targets if target.sense] == lemmas.split()
    spans = sorted(span for target in targets for span in target.spans)
    assert all(a[1] <= b[0] for a, b in pairwise(spans))


def test_a_split_multiword_keeps_its_heads_offsets(en_small):
    (target,) = en_small("He gave it up.").targets
    assert (target.lemma, target.text, target.spans) == ("give_up", "gave", ((3, 7), (11, 13)))
    assert en_small.disambiguate("He gave it up.", 3, 7) == target


@pytest.mark.parametrize(
    ("word", "letter", "lemma"),
    [
        ("hoping", "v", "hope"), ("hopping", "v", "hop"), ("gutted", "v", "gut"),
        ("butted", "v", "butt"), ("passed", "v", "pass"), ("singing", "v", "sing"),
        ("boxes", "n", "box"), ("boss", "n", "boss"), ("women", "n", "woman"),
        ("wider", "a", "wide"),
    ],
)  # fmt: skip
def test_lemmas(wordnet, word, letter, lemma):
    assert Morphology(wordnet).senses(word, letter, True)[0].lemma == lemma
