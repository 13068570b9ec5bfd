"""Identities that are the same in every copy of a project.

An action's is random. That of a file, word, sense or line is computed from its content, so two
people who add the same thing to their copies have added one thing. These rules are part of the
project format: they must not change with the rest of polyseme's handling of text.
"""

import hashlib
import json
import re
import secrets
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count


def random_uid() -> str:
    return secrets.token_hex(16)


def uid_of(*content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def _candidates(*content: object) -> Iterator[str]:
    """A thing that is added again while the first must be kept apart takes the next of these."""
    return (uid_of(*content, generation) for generation in count())


def _folded(text: str) -> str:
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", text).casefold()).strip()


def file_uids(digest: str, options: str, is_sheet: bool) -> Iterator[str]:
    """`options` is JSON. A file that is read in another way has other lines, and so is another."""
    given = {name: value for name, value in json.loads(options).items() if value}
    return _candidates("sheet" if is_sheet else "file", digest, given)


def word_uids(word: str) -> Iterator[str]:
    return _candidates("word", _folded(word))


def sense_uids(word_uid: str, key: str | None, name: str, seeds: Sequence[str]) -> Iterator[str]:
    """Clusters are numbered, not named, so they are told apart by their lines' uids, `seeds`."""
    content = ("key", key) if key else ("name", _folded(name), sorted(seeds))
    return _candidates("sense", word_uid, *content)


class LineUids:
    """Gives the uids of one word's lines in one file, in order. A repeated line gets another."""

    def __init__(self, word_uid: str, file_uid: str) -> None:
        self._place = word_uid, file_uid
        self._repeats: Counter[str] = Counter()

    def next(self, text: str, start: int, end: int) -> str:
        first = uid_of("line", *self._place, text, start, end)
        self._repeats[first] += 1
        return first if self._repeats[first] == 1 else uid_of(first, self._repeats[first])
