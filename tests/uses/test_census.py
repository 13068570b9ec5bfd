"""The census that `tag --words` adds to its last line."""

import pytest

from polyseme.base.text import Sentence
from polyseme.uses.census import FIELD, Census, Frequencies


@pytest.mark.parametrize(("n_rows", "is_kept"), [(3, True), (340, False)])
def test_a_census_too_long_to_read_back_is_left_out(n_rows, is_kept):
    metadata = {"abstract": "word " * 20_000}
    rows = [Sentence("A bank.", (), (), 0, f"a.csv:{n}", metadata=metadata) for n in range(n_rows)]
    census = Census(["bank"], [], Frequencies())
    assert list(census.counting(rows)) == rows
    assert (FIELD in census.fields(n_rows)) == is_kept


def test_a_word_of_an_unspaced_script_has_its_own_frequency():
    frequencies = Frequencies()
    frequencies.add("我们去银行。我们不行。 A bank, banks.")
    assert [frequencies.of(word) for word in ("我们", "银行", "行", "他们", "bank")] == [
        2,
        1,
        2,
        0,
        1,
    ]
