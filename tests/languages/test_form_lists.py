import simplemma
from hypothesis import given
from hypothesis import strategies as st

from polyseme.languages import form_lists

WORDS = st.text("ab \x01éя😀", min_size=1, max_size=5)


@given(st.dictionaries(WORDS, WORDS, min_size=1, max_size=400), st.lists(WORDS))
def test_a_written_list_is_the_mapping_that_it_was_made_of(tmp_path_factory, lemmas, others):
    folder = tmp_path_factory.mktemp("forms")
    form_lists.write_form_list(lemmas, folder)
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
