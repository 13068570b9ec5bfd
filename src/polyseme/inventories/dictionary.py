"""A user's dictionary as an inventory. Entries are read from its tables when they are asked for."""

import json
import sqlite3
import threading
import weakref
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from polyseme.base.errors import ResourceError
from polyseme.base.text import UNTAGGED
from polyseme.base.words import folded
from polyseme.formats.dictionaries.records import DictionarySense
from polyseme.inventories import Description, Inventory, Sense
from polyseme.inventories.dictionary_tables import DictionarySummary, stored_sense
from polyseme.inventories.linked_tables import spelling
from polyseme.inventories.sense_keys import LETTER_OF_POS

FUNCTION_WORD = "f"

_REMEMBERED = 1 << 16
_RARE_SPELLING = -1.5
_LAST_CHARACTER = "\U0010ffff"
_IN_LANGUAGE = "language IN (:language, '')"


def word_class(pos: str | None) -> str | None:
    """WordNet's letter, or one class for all function words, which dictionaries and taggers divide
    differently. None stands for any class.
    """
    return None if pos in (None, "", UNTAGGED) else LETTER_OF_POS.get(str(pos), FUNCTION_WORD)


def _agree(one: str | None, other: str | None) -> bool:
    return one is None or other is None or one == other


class DictionaryTables:
    """A compiled dictionary's file, which threads may share."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        address = f"{path.resolve().as_uri()}?immutable=1&mode=ro"
        self._connection = sqlite3.connect(address, uri=True, check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        (content,) = self._connection.execute("SELECT content FROM summary").fetchone()
        self.summary = DictionarySummary(**json.loads(content))

    def rows(self, query: str, **values: object) -> list[Any]:
        try:
            with self._lock:
                return self._connection.execute(query, values).fetchall()
        except UnicodeEncodeError:
            return []  # No headword has a lone surrogate.
        except sqlite3.DatabaseError as error:
            raise ResourceError(f"{self._path} is damaged ({error}). Delete it.") from error


class Dictionary(Inventory):
    """The words of one language. A sense's label is its place among all the file's senses.

    Words are looked up whatever their case. `digest` changes whenever the labels or entries may.
    """

    def __init__(self, tables: DictionaryTables, name: str, language: str, digest: str) -> None:
        self._tables, self.summary = tables, tables.summary
        self.name, self.language, self.digest = name, language, digest
        self.n_labels = self.summary.n_senses
        self._own = lru_cache(_REMEMBERED)(self._read_senses)
        self._lemmas = lru_cache(_REMEMBERED)(self._read_lemmas)
        self._stored = lru_cache(_REMEMBERED)(self._read_entry)
        self._senses = lru_cache(_REMEMBERED)(self._find_senses)
        self._described = lru_cache(_REMEMBERED)(self._describe)
        self._begins = lru_cache(_REMEMBERED)(self._begins_a_lemma)

    def _rows(self, query: str, **values: object) -> list[Any]:
        return self._tables.rows(query, language=self.language, **values)

    def _read_senses(self, key: str) -> tuple[Sense, ...]:
        rows = self._rows(
            "SELECT id, word, pos, label, is_rare FROM headwords "
            f"WHERE key = :key AND {_IN_LANGUAGE} ORDER BY is_rare, label",
            key=key,
        )
        senses: dict[int, Sense] = {}
        for id, word, pos, label, is_rare in rows:
            prior = _RARE_SPELLING if is_rare and not rows[0][-1] else 0.0
            senses.setdefault(label, Sense(id, word, pos or None, label, prior=prior))
        return tuple(senses.values())

    def _read_lemmas(self, key: str) -> list[tuple[str, str]]:
        return self._rows(
            f"SELECT DISTINCT lemma, pos FROM forms WHERE key = :key AND {_IN_LANGUAGE} "
            "ORDER BY lemma, pos",
            key=key,
        )

    def _read_entry(self, label: int) -> tuple[int, DictionarySense]:
        query = "SELECT rank, content FROM senses WHERE label = :label"
        ((rank, content),) = self._rows(query, label=int(label))
        return rank, stored_sense(content)

    def entry(self, label: int) -> DictionarySense:
        """All that the dictionary says of a sense."""
        return self._stored(label)[1]

    def rank(self, label: int) -> int:
        """The sense's place among those of its headword and part of speech, from 0."""
        return self._stored(label)[0]

    def senses(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        """A sense with no part of speech is of any. A form that has no senses has its lemma's."""
        return self._senses(lemma, word_class(pos))

    def _find_senses(self, lemma: str, wanted: str | None) -> tuple[Sense, ...]:
        key = _key(lemma)
        if own := tuple(s for s in self._own(key) if _agree(word_class(s.pos), wanted)):
            return own
        inherited = (
            sense
            for other, pos in self._lemmas(key)
            for sense in self._own(other)
            if _agree(word_class(sense.pos), word_class(pos))
            and _agree(word_class(sense.pos or pos), wanted)
        )
        return tuple(dict.fromkeys(inherited))

    def every_sense(self, lemma: str) -> tuple[Sense, ...]:
        return self._senses(lemma, None)

    def has(self, lemma: str) -> bool:
        return bool(self.every_sense(lemma))

    def begins_a_lemma(self, prefix: str) -> bool:
        """Or a listed form, as a phrase may be listed in the plural."""
        return self._begins(prefix)

    def _begins_a_lemma(self, prefix: str) -> bool:
        within = f"WHERE key >= :low AND key < :high AND {_IN_LANGUAGE}"
        query = f"SELECT 1 FROM headwords {within} UNION ALL SELECT 1 FROM forms {within} LIMIT 1"
        low = spelling(prefix)
        return bool(self._rows(query, low=low, high=low + _LAST_CHARACTER))

    def irregular_lemmas(self, form: str, letter: str) -> list[str]:
        """The lemmas that the dictionary lists this form under. An empty letter is any."""
        pairs = self._lemmas(_key(form))
        return [lemma for lemma, pos in pairs if _agree(word_class(pos), letter or None)]

    def spellings_of(self, lemma: str) -> list[str]:
        """Every listed form and other spelling of a headword. This reads the whole table."""
        rows = self._rows(
            f"SELECT key FROM forms WHERE lemma = :key AND {_IN_LANGUAGE} UNION SELECT word FROM "
            "headwords WHERE label IN (SELECT label FROM headwords WHERE key = :key)",
            key=_key(lemma),
        )
        return [form for (form,) in rows]

    def headwords(self) -> Iterable[str]:
        rows = self._rows(f"SELECT DISTINCT word FROM headwords WHERE {_IN_LANGUAGE}")
        return [word for (word,) in rows]

    def is_name(self, sense: Sense) -> bool:
        """Whether a word that is tagged as a name can have this sense."""
        return not sense.lemma.islower()

    def named(self, lemma: str, label: str) -> Sense | None:
        senses = self.every_sense(lemma)
        same = [sense for sense in senses if sense.key == label]
        same = same or [sense for sense in senses if folded(sense.key) == folded(label)]
        return next((sense for sense in same if sense.lemma == lemma), same[0] if same else None)

    def describe(self, sense: Sense) -> Description:
        return self._described(sense.label)

    def _describe(self, label: int) -> Description:
        rank, entry = self._stored(label)
        own_name = f"{entry.word}[{entry.reading}].{rank + 1}" if entry.reading else None
        return Description(synonyms=entry.synonyms, definition=entry.definition, own_name=own_name)

    def examples(self, sense: Sense) -> tuple[str, ...]:
        return tuple(example.text for example in self.entry(sense.label).examples)

    def sense_of_label(self, label: int) -> Sense:
        entry = self.entry(label)
        return Sense(entry.id, entry.word, entry.pos, label)


def _key(word: str) -> str:
    return spelling(" ".join(word.split()))
