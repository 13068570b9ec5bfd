from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

import polyseme
from polyseme.base.text import Sentence, Target, spaced_tokens
from polyseme.classifiers.calibration import Calibration
from polyseme.classifiers.linear import LinearClassifier
from polyseme.disambiguator.lexicons import Lexicon
from polyseme.disambiguator.predictions import predict
from polyseme.disambiguator.settings import EVERY_ANSWER
from polyseme.finders import Mention
from polyseme.finders.scorer import Scorer

TEXTS = [
    "She sat on the bank of the river. The plant was in flower.",
    "",
    "😀 The bank raised its interest rates.\r\n\r\nHe gave it up.",
    "The bank raised its interest rates.",
]


@pytest.fixture(scope="module")
def models(tiny):
    return [polyseme.load(tiny.model), polyseme.load(tiny.sheet_model)]


def test_a_target_has_the_contracts_fields(en_small):
    target = en_small("She sat on the bank of the river.").targets[1]
    expected = {
        "start": 15, "end": 19, "text": "bank", "lemma": "bank", "pos": "NOUN",
        "sense": "bank%1:17:01::", "synset": "09213565-n", "name": "bank.n.01",
        "supersense": "noun.object", "synonyms": [], "basis": "model", "spans": [[15, 19]],
    }  # fmt: skip
    assert target.to_dict().items() >= expected.items()
    assert target.definition.startswith("sloping land")
    chances = [target.confidence, *(other.confidence for other in target.alternatives)]
    assert chances == sorted(chances, reverse=True)
    assert (len(chances), sum(chances)) == (10, pytest.approx(1))


def test_answers_are_the_same_alone_in_a_stream_and_from_threads(en_small):
    alone = [en_small(text) for text in TEXTS]
    assert list(en_small.stream(TEXTS)) == alone
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(polyseme.load(threads=1), TEXTS * 3)) == alone * 3


def test_one_target_is_chosen_by_position(en_small):
    text = "After fishing from the muddy river bank, she went to the bank to ask for a loan."
    for target in en_small(text).targets:
        assert en_small.disambiguate(text, target.start, target.end) == target
    assert en_small.disambiguate(text, 35, 39, pos="v").sense.startswith("bank%2")
    assert en_small.disambiguate(text, 35, 39, lemma="shore").lemma == "shore"
    assert en_small.disambiguate(text, 19, 22).basis == "unknown-word"


def test_a_word_has_no_sense_under_the_wrong_part_of_speech(en_small):
    target = en_small.disambiguate("We hired a creative.", 11, 19, lemma="creative", pos="NOUN")
    assert (target.basis, target.sense, target.confidence) == ("unknown-word", None, None)


@pytest.mark.parametrize(
    ("scores", "number", "basis"), [([0, 0, 0, 0], 0, "first-sense"), ([0, 2, 2, 2], 1, "model")]
)
def test_ties_go_to_the_lowest_sense_number(wordnet, scores, number, basis):
    senses, weights = wordnet.senses("able", "ADJ"), np.zeros((wordnet.n_labels, 1))
    weights[[sense.label for sense in senses], 0] = scores
    lexicon = Lexicon(wordnet, Scorer(None, LinearClassifier.of(weights), Calibration()), None)
    mention = Mention(Target((0,), "able", "ADJ"), senses)
    case = Sentence("able", spaced_tokens(["able"])), mention, np.ones((1, 1))
    (found,) = predict([case], lexicon, EVERY_ANSWER)
    assert (found.sense, found.basis) == (senses[number].key, basis)


@given(
    st.lists(
        st.sampled_from(["bank", "banks", "the ", " ", ". ", "\r\n", "😀", "ba\u00adnk", "'", "-"])
        | st.text(max_size=2)
    )
)
def test_every_target_slices_back_to_its_text(models, pieces):
    text = "".join(pieces)
    for model in models:
        targets = model(text).targets
        assert [text[t.start : t.end] for t in targets] == [t.text for t in targets]
        assert [t.start for t in targets] == sorted({t.start for t in targets})


@pytest.mark.parametrize("text", ["we see the bank", ""])
def test_an_endless_stream_is_read_lazily(models, text):
    assert [doc.text for doc in islice(models[0].stream(text for _ in count()), 2)] == [text] * 2


def test_wrong_arguments_are_explained(models):
    for call, message in [
        (lambda: models[0].stream("one text"), "many texts"),
        (lambda: models[0](b"bytes"), "not bytes"),
        (lambda: models[0].disambiguate("bank", 0, 4, pos="NN"), "UPOS"),
    ]:
        with pytest.raises(polyseme.InputError, match=message):
            call()


def test_a_notebook_shows_senses_and_no_markup(models):
    page = html.fromstring(models[1]("<img src=x>\n\nwe see the money loan bank")._repr_html_())
    assert page.text_content() == "<img src=x>\n\nwe see the money loan bankfirm"
    assert not page.findall(".//img")
