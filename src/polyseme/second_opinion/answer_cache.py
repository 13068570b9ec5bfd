"""Keep a language model's choices, so that no question is paid for twice."""

import hashlib
from typing import Any

from polyseme.base.cache_file import CacheFile
from polyseme.second_opinion.prompt import Question

_SCHEMA = "CREATE TABLE IF NOT EXISTS answers (question BLOB PRIMARY KEY, choice TEXT)"


class AnswerCache:
    """Cached choices, in a file for each model and address. It stores digests, and no text.

    Each choice is committed as it comes, and threads and processes may share the file.
    """

    def __init__(self, model: str, url: str) -> None:
        name = hashlib.blake2b(ascii([model, url.rstrip("/")]).encode(), digest_size=8).hexdigest()
        self._file = CacheFile("answers", name, _SCHEMA, ", so nothing more is asked")
        self._run("SELECT 1")  # A file that cannot be used is found before anything is paid for.

    def get(self, question: Question) -> str | None:
        row = self._run("SELECT choice FROM answers WHERE question = ?", question.digest)
        return row[0] if row and row[0] in question.choices else None

    def put(self, question: Question, choice: str) -> None:
        self._run("INSERT OR REPLACE INTO answers VALUES (?, ?)", question.digest, choice)

    def is_empty(self) -> bool:
        return self._run("SELECT 1 FROM answers") is None

    def _run(self, statement: str, *values: object) -> Any:
        with self._file.transaction() as database:
            return database.execute(statement, values).fetchone()
