import json
import re
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polyseme.finders.english.morphology import Morphology
from polyseme.languages.tokens import tokenize

FIXTURES = Path(__file__).parents[1] / "fixtures"
PIECES = [
    "bank", "Bank", "BANK", "gave", "up", "hot", "dog", "the", "Mr.", "3", "pm", "s", " ", " ", " ",
    ", ", ". ", "-", "-\n", "\u200b", "\x02", "\u00ad\n", "'s", "²", "<b>", "a.txt", "\u0301",
]  # fmt: skip


def is_met(case, targets):
    start, end = case["start"], case["end"]
    if case.get("no_sense"):
        return not any(t.sense and a < end and b > start for t in targets for a, b in t.spans)
    return any(
        (t.start, t.end, t.lemma, t.pos) == (start, end, case["lemma"], case.get("pos", t.pos))
        and (t.sense or "").startswith(tuple(case.get("sense_prefixes", [t.lemma])))
        for t in targets
    )


# The cases are model-written. These are the ones that the default model gets wrong.
KNOWN_MISSES = {
    "more-raw-text": [
        "He hit the [nail]",
        "I [threw]",
        "He [gave]",
        "They [pulled]",
        "A black [sheep]",
        "The fishmonger sold a red [herring]",
        "The exam was a [piece of cake]",
        "Council Plans To Cut [Bus]",
        "The child has good [manners]",
        "Lectures [bore]",
    ],
    "names": ["[Faith]", "{Brahms}", "{Storm}"],
}


@pytest.mark.parametrize("name", ["cases", "raw-text", "more-raw-text"])
def test_the_cases(en_small, name):
    lines = (FIXTURES / f"{name}.jsonl").read_text("utf-8").splitlines()
    cases = list(map(json.loads, lines))
    documents = en_small.stream(case["text"] for case in cases)
    missed = [
        f"{c['text'][: c['start']]}[{c['text'][c['start'] : c['end']]}]"
        for c, own in zip(cases, documents, strict=True)
        if not is_met(c, own.targets)
    ]
    assert missed == KNOWN_MISSES.get(name, [])


def test_names_are_told_from_the_words_that_they_look_like(en_small):
    lines = (FIXTURES / "names.txt").read_text("utf-8").splitlines()[1:]
    documents = en_small.stream(re.sub(r"[][{}]", "", line) for line in lines)
    missed = [
        found[0]
        for line, document in zip(lines, documents, strict=True)
        for n, found in enumerate(re.finditer(r"([\[{])\w+.", line))
        if (found[1] == "{")
        != any(
            own.sense and own.start <= found.start() - 2 * n < own.end for own in document.targets
        )
    ]
    assert missed == KNOWN_MISSES["names"]


def test_confidence_covers_the_span_and_the_name(en_small):
    text = "Small firms are drowning in red tape, says Lincoln."
    found = {target.lemma: target for target in en_small(text).targets}
    tape = found["red_tape"]
    assert tape.basis == "only-sense"
    assert 0.5 < tape.confidence < 0.99
    assert en_small.disambiguate(text, tape.start, tape.end, "red_tape", "NOUN").confidence == 1


def test_a_repeated_word_is_answered_alike_alone_and_in_a_batch(en_small):
    text = "The bat flew out of the cave just as the boy swung his bat at the ball."
    others = ["The mouse nibbled the cheese beside the wireless mouse of my computer."] * 3
    alone = en_small(text).targets
    assert list(en_small.stream([*others, text]))[-1].targets == alone
    bats = [target for target in alone if target.lemma == "bat"]
    assert [bat.supersense for bat in bats] == ["noun.animal", "noun.artifact"]
    assert [en_small.disambiguate(text, bat.start, bat.end) for bat in bats] == bats


@pytest.mark.parametrize(
    ("text", "lemma"),
    [
        ("He bought a new tooth brush.", "toothbrush"),
        ("The state-\nowned firm closed.", "own"),
        ("The chil-\ndren played.", "child"),
        ("They over charged me.", "overcharge"),
    ],
)
def test_a_search_finds_a_word_in_its_other_spellings(en_small, text, lemma):
    assert [target.lemma for target in en_small(text, words=[lemma]).targets] == [lemma]


@pytest.mark.parametrize(
    ("text", "with_senses"),
    [
        ("Our dog Biscuit chewed the sofa.", "dog chew sofa"),
        ("My cat Fish is asleep.", "cat be asleep"),
        ("She bought a dog biscuit.", "buy dog_biscuit"),
    ],
)
def test_a_name_is_no_part_of_a_compound_with_the_noun_before_it(en_small, text, with_senses):
    assert [own.lemma for own in en_small(text).targets if own.sense] == with_senses.split()


def test_sentences_get_the_same_mentions_together_as_alone(en_small):
    texts = ["Bill", "She gave the Red Cross up.", "He saw", "Will Smith bank it?", "the", "Go!"]
    assert [own.targets for own in en_small.stream(texts)] == [en_small(t).targets for t in texts]


def test_a_word_that_wordnet_lacks_still_gets_its_lemma(en_small):
    targets = en_small("She was texting about the podcasts.").targets
    assert [(t.lemma, t.sense) for t in targets] == [("text", None), ("podcast", None)]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_targets_that_slice_back_and_never_overlap(en_small, text):
    targets = en_small(text).targets
    assert all(text[target.start : target.end] == target.text for target in targets)
    assert all(0 < target.confidence <= 1 for target in targets if target.sense)
    spans = sorted(span for target in targets for span in target.spans)
    assert all(a[1] <= b[0] for a, b in pairwise(spans))


PLAIN = [
    "She sat on the bank. It was a state-owned firm, wasn't it?",
    "We each ate a hot dog in New York, and he gave it up.",
    "The bat flew out of the cave just as the boy swung his bat at the ball.",
    "Storm Forces Car Plant To Close",
    '"Anarchism is dead," said my niece April. Parkinson\'s disease is not.',
]
INLINE = ["<b>", "</b>", "<em>", "</span>", '<a href="x.html" title="A bank. So?">', "[i]", "[/i]"]


@settings(max_examples=40)
@given(st.sampled_from(PLAIN), st.data())
def test_inline_tags_never_change_a_words_span_or_sense(en_small, text, data):
    edges = [at for token in tokenize(text) for at in (token.start, token.end)]
    tags = data.draw(st.lists(st.tuples(st.sampled_from(edges), st.sampled_from(INLINE))))
    marked, origins = text, list(range(len(text)))
    for at, tag in sorted(tags, reverse=True):
        marked = marked[:at] + tag + marked[at:]
        origins[at:at] = [None] * len(tag)

    def answers(text, origins):
        return [
            (
                [origins[at] for span in own.spans for at in range(*span) if text[at] != " "],
                (own.lemma, own.pos, own.sense, own.confidence),
            )
            for own in en_small(text).targets
        ]

    assert answers(marked, origins) == answers(text, range(len(text)))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("<p>She sat on the <b>bank</b>.</p>", "sat:VERB bank:NOUN"),
        ("<li>Prices rose</li><li>Oil fell</li>", "Prices:NOUN rose:VERB Oil:NOUN fell:VERB"),
        ("<td>hot</td><td>dog</td>", "hot:ADJ dog:NOUN"),
        ("The <b>r</b>iver is<br>wide&nbsp;", "r</b>iver:NOUN is:VERB wide:ADJ"),
    ],
)
def test_tags_part_words_and_sentences_as_in_a_browser(en_small, text, found):
    assert [f"{own.text}:{own.pos}" for own in en_small(text).targets if own.sense] == found.split()


def test_a_word_among_tags_can_be_asked_for(en_small):
    text = "<p>She fished from the <b>bank</b>.</p>"
    (bank,) = en_small(text, words=["bank"]).targets
    assert (bank.text, bank.sense) == ("bank", "bank%1:17:01::")
    assert en_small.disambiguate(text, bank.start, bank.end, pos="NOUN").sense == bank.sense
    assert en_small.disambiguate(text, 0, 3).sense is None


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("She has been running and will have finished by noon.", "run finish noon"),
        ("I have to go, but he isn't happy.", "go be happy"),
        ("Apple hired Tom Baker from Slack in San Francisco.", "hire san_francisco"),
        ("She joined the Pension Board.", "join pension board"),
        ("He turned the light off and looked it up.", "turn_off light look_up"),
        ("My mothers-in-law and two passers-by took part.", "mother-in-law passer-by take_part"),
        ("One of them did not buy all 12 eggs, but one egg.", "buy egg egg"),
        ("They installed it and fulfilled the order.", "install fulfill order"),
        ("The geese saw the leaves.", "goose see leaf"),
        ("They want to found a firm, and found no money.", "want found firm find money"),
        (
            "It was a naïve ﬁction about Parkinson’s disease.",
            "be naive fiction parkinson's_disease",
        ),
        ("The dog is hot.", "dog be hot"),
        ("We saw harbour seals and a grey whale.", "see harbor_seal grey_whale"),
        ("She lost her cheque register.", "lose check_register"),
        ("They over estimated the cost, and it is over priced.", "overestimate cost be overpriced"),
        ("They argued over cooked meals.", "argue cook meal"),
        ("I like it alot, infact.", "like a_lot in_fact"),
        ("So long, my friend.", "so_long friend"),
        ("Thank you for the gift.", "thank_you gift"),
        ("I want to thank you.", "want thank"),
        ("It was a good morning for fishing.", "be good morning fishing"),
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
