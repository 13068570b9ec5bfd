import pickle

from hypothesis import given
from hypothesis import strategies as st

from polyseme.base.lines import Lines

words = st.text("abé_ ", min_size=1, max_size=4)


@given(st.lists(words, max_size=70).map(sorted), words | st.just("a\nb"))
def test_it_answers_as_a_list_would(listed, prefix):
    lines = pickle.loads(pickle.dumps(Lines.of(listed)))
    assert list(lines) == [lines[i] for i in range(-len(lines), 0)] == listed
    expected = [line for line in listed if line.startswith(prefix)]
    assert lines.starting_with(prefix) == expected
    assert lines.has_prefix(prefix) == bool(expected)
