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
