"""Keep a language model's choices, so that no question is paid for twice."""

import hashlib
import sqlite3
from contextlib import closing
from typing import Any

from polyseme.base.errors import ResourceError
from polyseme.base.locations import cache_folder
from polyseme.second_opinion.prompt import Question

_LOCK_WAIT_SECONDS = 60


class AnswerCache:
    """Cached choices, in a file for each model and address. It stores digests, and no text.

    Each choice is committed as it comes, and threads and processes may share the file.
    """

    def __init__(self, model: str, url: str) -> None:
        name = hashlib.blake2b(ascii([model, url.rstrip("/")]).encode(), digest_size=8).hexdigest()
        self._path = cache_folder("answers") / f"{name}.sqlite"
        self._run("CREATE TABLE IF NOT EXISTS answers (question BLOB PRIMARY KEY, choice TEXT)")

    def get(self, question: Question) -> str | None:
        row = self._run("SELECT choice FROM answers WHERE question = ?", question.digest)
        return row[0] if row and row[0] in question.choices else None

    def put(self, question: Question, choice: str) -> None:
        self._run("INSERT OR REPLACE INTO answers VALUES (?, ?)", question.digest, choice)

    def is_empty(self) -> bool:
        return self._run("SELECT 1 FROM answers") is None

    def _run(self, statement: str, *values: object) -> Any:
        try:
            with closing(sqlite3.connect(self._path, _LOCK_WAIT_SECONDS)) as database, database:
                return database.execute(statement, values).fetchone()
        except sqlite3.Error as error:
            raise ResourceError(
                f"{self._path}: the cache of answers failed ({error}), so nothing more is asked. "
                "Free some disk space, or delete this file, or move the cache with POLYSEME_CACHE."
            ) from error
