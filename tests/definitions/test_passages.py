import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme.definitions.passages import example_passage, passages_of
from polyseme.formats.dictionaries.records import DictionarySense, SenseExample


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("bank", "The banker's bank failed.", "bank"),
        ("carry", "She carried it.", "carried"),
        ("give up", "Never Give up!", "Give up"),
        ("книга", "Он читал книгу.", "книгу"),
        ("銀行", "彼は銀行に行った", "銀行"),
        ("go", "She went to a gorge.", None),
        ("bank", "bank", None),
    ],
)
def test_an_unmarked_word_is_found_in_its_example(word, text, found):
    passage = example_passage(SenseExample(text), (word,))
    assert (passage and " ".join(passage.tokens[passage.start : passage.end])) == found


@given(st.text(min_size=1), st.text(), st.lists(st.text(), max_size=5))
def test_every_passage_holds_its_word(word, definition, examples):
    shown = tuple(SenseExample(f"{text} {word} {text}") for text in examples)
    for passage in passages_of(DictionarySense(word, "", None, definition, shown)):
        assert 0 <= passage.start < passage.end <= len(passage.tokens)
