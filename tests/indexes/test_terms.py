"""The queries that find a word's sentences in an index."""

import sqlite3
from contextlib import closing

import pytest

from polyseme.indexes.terms import NO_POINT, expressions
from polyseme.languages.word_matcher import WordMatcher


@pytest.mark.parametrize(("word", "step"), [("w*", 1), ("anti-*", 10), ("w*-w*", 1)])
def test_a_wildcard_for_many_words_is_looked_up_a_few_at_a_time(word, step):
    lines = [f"{NO_POINT * (n % 2)}w{n}" + " anti" * (n % 10 == 0) for n in range(500)]
    matcher = WordMatcher([], "en", {}, wildcards=[word])
    queries = [whole for whole, _ in expressions(matcher, " ".join(lines).split)]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE terms USING fts5 (words, tokenize=ascii)")
        db.executemany("INSERT INTO terms (rowid, words) VALUES (?, ?)", enumerate(lines))
        select = "SELECT rowid FROM terms WHERE terms MATCH ?"
        found = {id_ for query in queries for (id_,) in db.execute(select, [query])}
    assert found == set(range(0, 500, step))
    assert max(query.count(" OR ") for query in queries) < 200
