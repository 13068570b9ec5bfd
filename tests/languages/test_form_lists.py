from unittest.mock import patch

import simplemma
from hypothesis import given
from hypothesis import strategies as st

from polyseme.languages import form_lists

WORDS = st.text("ab \x01éя😀", min_size=1, max_size=5)


@given(st.dictionaries(WORDS, WORDS, min_size=1, max_size=40), st.lists(WORDS), st.booleans())
def test_a_list_is_the_mapping_that_it_was_made_of(tmp_path_factory, lemmas, others, is_reversed):
    folder = tmp_path_factory.mktemp("forms")
    step = -1 if is_reversed else 1
    pairs = sorted((form.encode()[::step], own.encode()[::step]) for form, own in lemmas.items())
    with patch.object(form_lists, "_LINES_IN_A_BLOCK", 3):
        form_lists.write_form_list(iter(pairs), is_reversed, folder)
    stored = form_lists.FormList(folder)
    assert dict(stored) == lemmas
    assert [stored.get(word) for word in others] == [lemmas.get(word) for word in others]


def test_lemmas_are_those_of_simplemma():
    words = ["mice", "Went", "AARDVARKS", "zygotes", "re-entered", "qwzx", "a"]
    assert [form_lists.lemmatize(word, "en") for word in words] == [
        simplemma.lemmatize(word, "en") for word in words
    ]
    assert [form_lists.is_known(word, "en") for word in ("Mice", "qwzx", "")] == [
        True,
        False,
        False,
    ]
