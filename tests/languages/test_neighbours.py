from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from polyseme.base.text import Context
from polyseme.languages.neighbours import with_neighbours
from polyseme.languages.sentences import sentence_around, split_sentences

TEXT = "One two three. Four five. Six seven eight nine."


def test_a_sentence_gets_the_nearest_words_of_its_neighbours():
    contexts = [sentence.context for sentence in with_neighbours(split_sentences([TEXT]), 2)]
    assert contexts == [
        Context((), ("Four", "five")),
        Context(("three", "."), ("Six", "seven")),
        Context(("five", "."), ()),
    ]


def test_other_documents_and_separate_examples_are_no_neighbours():
    first, second, _ = split_sentences([TEXT])
    for pair in ([first, replace(second, source="other")], [first, first]):
        assert [sentence.context for sentence in with_neighbours(pair, 5)] == [Context()] * 2


@given(st.integers(0, 3), st.integers(1, 6))
def test_a_shard_and_a_single_target_see_what_the_whole_text_does(cut, n_words):
    whole = list(with_neighbours(split_sentences([TEXT]), n_words))
    assert list(with_neighbours(whole[cut:], n_words)) == whole[cut:]
    for sentence in whole:
        word = sentence.tokens[0]
        assert sentence_around(TEXT, word.start, word.end, "en", n_words)[0] == sentence
