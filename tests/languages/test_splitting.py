import textwrap
from itertools import pairwise
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme import InputError
from polyseme.base.text import plain_forms
from polyseme.languages import sentences
from polyseme.languages.sentences import sentence_around, split_sentences
from polyseme.languages.tokens import tokenize

PIECES = [
    "bank",
    "Dr.",
    ". ",
    " ",
    "\r\n",
    "\n\n",
    "n't",
    "😀",
    "e\u0301",
    "\u00ad",
    '"',
    "\ud800",
    "字",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60).map("".join)
PROSE = 'Dr. Lee left the café (again). "It isn\'t the first office," she said. All agreed.'


def words(text):
    return [plain_forms(sentence.forms) for sentence in split_sentences([text])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't, can't or cannot.", "I do n't , ca n't or can not ."),
        ("O'Brien's well-known co-author", "O'Brien 's well - known co-author"),
        (
            "Mr. Lee paid $3,000.50 in the U.S. at 3:30",
            "Mr. Lee paid $ 3,000.50 in the U.S. at 3:30",
        ),
        ("See https://x.org/a?b=1, or a@b.org.", "See https://x.org/a?b=1 , or a@b.org ."),
        ("``R&B'' -LRB- 👍🏽...", "`` R&B '' -LRB- 👍🏽 ..."),
    ],
)
def test_tokens(text, expected):
    assert [token.form for token in tokenize(text)] == expected.split()


@given(texts)
def test_spans_slice_back_and_no_letter_is_lost(text):
    found = list(split_sentences([text]))
    tokens = [token for sentence in found for token in sentence.tokens]
    assert all(text[s.start : s.start + len(s.text)] == s.text for s in found)
    assert all(text[token.start : token.end] == token.form for token in tokens)
    assert all(a.end <= b.start for a, b in pairwise(tokens))
    assert sum(c.isalnum() for t in tokens for c in t.form) == sum(map(str.isalnum, text))


@given(texts, st.integers(1, 30))
def test_the_size_of_the_blocks_makes_no_difference(text, size):
    with mock.patch.object(sentences, "LONGEST_SENTENCE", 25):
        blocks = [text[i : i + size] for i in range(0, len(text), size)]
        assert list(split_sentences(blocks)) == list(split_sentences([text]))


@pytest.mark.parametrize(
    "variant",
    [
        textwrap.fill(PROSE, 12),
        textwrap.fill(PROSE, 12).replace("\n", "\r\n"),
        PROSE.replace(" ", "\u00a0 "),
        PROSE.replace("first", "\x1b[01;31m\x1b[Kfirst\x1b[m"),
        PROSE.replace("é", "e\u0301").replace("fi", "\ufb01").replace("agreed", "agr\u00adeed"),
        PROSE.replace('"It', "“It").replace(',"', ",”").replace("'", "’"),
        PROSE.replace('"It', "`` It")
        .replace(',"', ", ''")
        .replace("(", "-LRB- ")
        .replace(")", " -RRB-"),
    ],
)
def test_typography_and_wrapping_read_as_the_clean_text(variant):
    assert len(words(PROSE)) == 3
    assert words(variant) == words(PROSE)


def test_stress_marks_and_yo_read_as_plain_russian():
    assert words("Зелё\u0301ный за\u0301мок.") == [["Зеленый", "замок", "."]]


def test_a_line_without_punctuation_is_cut_between_words():
    found = list(split_sentences(["banker " * 5000]))
    assert max(len(sentence.text) for sentence in found) <= sentences.LONGEST_SENTENCE
    assert [form for sentence in found for form in sentence.forms] == ["banker"] * 5000


def test_a_span_cuts_the_token_that_it_is_in():
    sentence, tokens = sentence_around("No. The riverbank fell. Yes.", 13, 17)
    assert [sentence.forms[i] for i in tokens] == ["bank"]
    for span in [(3, 3), (-1, 2), (2, 99), (1, 2)]:
        with pytest.raises(InputError, match="span"):
            sentence_around("a b", *span)


@pytest.mark.parametrize(
    "expected",
    [
        ['The disk is 5" wide.', "It rained.", "We left.", 'The other is 3" wide.'],
        ['It rained."', "We left.", 'She said "no more" to us.'],
        ["We left (it rained.", "We ate.", "It (the fish) was good."],
        ["In the '90s it rained.", "We left.", "The dogs' bowls broke."],
        ["Он сказал «шёл дождь.", "Мы ушли.", "Она сказала «нет» нам."],
        ['"Mr. Smith left.', "We ate."],
        ["Er sagte „es regnet“.", "Dann kam er.", "Sie sagte „nein“ zu uns."],
        ['"Stop! Wait!" he said.', "We left."],
    ],
)
def test_a_stray_mark_ends_nothing_and_joins_nothing(expected):
    assert [sentence.text for sentence in split_sentences([" ".join(expected)])] == expected


def test_a_sieve_spares_all_but_its_sentences_and_their_neighbours():
    text = "It is one. It is two. Here is the bank. It is four.\n\nIt is five. A bank."
    whole = list(split_sentences([text]))
    sifted = list(split_sentences([text], sieve=lambda text, language: "the bank" in text))
    assert [(s.start, s.text) for s in sifted] == [(s.start, s.text) for s in whole]
    assert [s for s in sifted if s.tokens] == whole[1:4]


@given(
    st.lists(st.sampled_from([*PIECES, "It is one. ", "\n\n"]), max_size=60), st.integers(8, 200)
)
def test_a_sieve_gives_the_same_sentences_near_a_hit_and_loses_no_text(pieces, longest):
    text = "".join(pieces)
    with mock.patch.object(sentences, "LONGEST_SENTENCE", longest):
        whole = list(split_sentences([text]))
        sifted = list(split_sentences([text], sieve=lambda text, language: "bank" in text))
    tokenised = [s for s in sifted if s.tokens]
    assert [s for s in tokenised if "bank" in s.text] == [s for s in whole if "bank" in s.text]
    assert all(s in whole for s in tokenised)
    assert all(text[s.start :].startswith(s.text) for s in sifted)
    assert [c for s in sifted for c in s.text if c.isalnum()] == [c for c in text if c.isalnum()]


def test_paragraphs_far_from_a_hit_are_not_split():
    text = "It is one. It is two.\n\nIt is three. It is four.\n\nA bank.\n\nIt is five. It is six."
    sifted = split_sentences([text], sieve=lambda text, language: "bank" in text)
    assert [(s.text, bool(s.tokens)) for s in sifted] == [
        ("It is one. It is two.", False),
        ("It is three.", False),
        ("It is four.", True),
        ("A bank.", True),
        ("It is five.", True),
        ("It is six.", False),
    ]
