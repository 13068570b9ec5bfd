"""A dictionary compiled into SQLite, so that one of any size opens at once."""

import json
import sqlite3
import threading
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

from polyseme.base.errors import InputError, ModelError
from polyseme.formats.dictionaries.grammar import bare_spellings
from polyseme.formats.dictionaries.records import (
    DictionaryRecord,
    DictionarySense,
    PassedOver,
    SenseExample,
    WordForm,
)
from polyseme.inventories.dictionary_sample import SenseSample
from polyseme.inventories.linked_tables import spelling
from polyseme.languages import language_named

# Raise it whenever the same file would be compiled differently.
VERSION = 8
MOST_SENSES, MOST_SENSES_OF_A_WORD = 3_000_000, 1000
LONGEST_HEADWORD, LONGEST_SENSE = 500, 100_000

SENSE_COLUMNS = "word, id, pos, definition, rest"
# A `key` is a `spelling`. An empty `language` or `pos` is one that the dictionary does not give.
_SCHEMA = f"""
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE senses (label INTEGER PRIMARY KEY, rank INTEGER, {SENSE_COLUMNS});
CREATE TABLE headwords (
    key TEXT, language TEXT, word TEXT, pos TEXT, id TEXT, label INTEGER, is_rare INTEGER
);
CREATE TABLE forms (key TEXT, language TEXT, form TEXT, lemma TEXT, pos TEXT);
CREATE TABLE summary (content TEXT);
CREATE TEMP TABLE pointers ({SENSE_COLUMNS}, is_resolved INTEGER);
"""
_UNSTATED = ("und", "zxx", "mis", "mul")
_LINKS_FOLLOWED = 3
# Of headwords, that may differ in case from the rest by a slip.
_STRAY_SHARE = 0.05
_OPTIONAL = [
    name
    for name in DictionarySense.__dataclass_fields__
    if name not in ("word", "id", "pos", "definition", "place")
]
_optional_values = attrgetter(*_OPTIONAL)
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode

Capitalisation = Literal["meant", "doubtful", "style", "ignored"]
"""A dictionary that also has lower case means its capitals. If every headword begins with one, that
is style where the file shows so, and else doubtful. Headwords ALL IN CAPITALS by style have none.
"""


@dataclass(frozen=True)
class DictionarySummary:
    """`languages` counts the senses of each, and `detected` is that of senses that state none.

    `passed_over` has a count and the first place for each reason.
    """

    n_senses: int
    n_headwords: int
    has_both_cases: bool
    capitals: Capitalisation
    languages: dict[str, int]
    detected: str | None
    passed_over: dict[str, tuple[int, str]]


class DictionaryTables:
    """A compiled dictionary's file, which threads may share."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        address = f"{path.resolve().as_uri()}?immutable=1&mode=ro"
        try:
            self._connection = sqlite3.connect(address, uri=True, check_same_thread=False)
            weakref.finalize(self, self._connection.close)
            (content,) = self._connection.execute("SELECT content FROM summary").fetchone()
            self.summary = DictionarySummary(**json.loads(content))
        except (sqlite3.DatabaseError, ValueError, TypeError) as error:
            raise ModelError(f"{path} is damaged ({error}). Delete it.") from error

    def rows(self, query: str, **values: object) -> list[Any]:
        try:
            with self._lock:
                return self._connection.execute(query, values).fetchall()
        except UnicodeEncodeError:
            return []  # No headword has a lone surrogate.
        except sqlite3.DatabaseError as error:
            raise ModelError(f"{self._path} is damaged ({error}). Delete it.") from error


def compile_dictionary(
    records: Iterable[DictionaryRecord], name: str, database: Path
) -> DictionarySummary:
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(_SCHEMA)
        compiler = _Compiler(connection, name)
        for record in records:
            compiler.add(record)
        summary = compiler.finish()
        connection.commit()
    return summary


def sense_name(word: str, pos: str | None, number: object) -> str:
    """As in bank.noun.2."""
    return ".".join(filter(None, [word.replace(" ", "_"), (pos or "").lower(), str(number)]))


def stored_sense(word: str, id: str, pos: str, definition: str, rest: str) -> DictionarySense:
    """From the `SENSE_COLUMNS`."""
    fields: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in json.loads(rest or "{}").items()
    }
    fields["examples"] = tuple(
        SenseExample(text, span and tuple(span)) for text, span in fields.get("examples", ())
    )
    return DictionarySense(word, id, pos or None, definition, **fields)


def _rest(sense: DictionarySense) -> str:
    """As JSON, the fields that most senses lack."""
    if not any(values := _optional_values(sense)):
        return ""
    fields = {name: value for name, value in zip(_OPTIONAL, values, strict=True) if value}
    if sense.examples:
        fields["examples"] = [(example.text, example.span) for example in sense.examples]
    return _to_json(fields)


@lru_cache(1 << 13)
def _code(language: str | None) -> str:
    try:
        code = language_named(language).code if language else ""
    except InputError:
        return ""
    return "" if code in _UNSTATED else code


class _Compiler:
    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        self._execute, self._name = connection.execute, name
        self._n_senses = self._n_pointers = 0
        self._ranks: Counter[tuple[str, str, str]] = Counter()
        self._languages: Counter[str] = Counter()
        self._sample = SenseSample()
        self._passed_over: dict[str, tuple[int, str]] = {}

    def add(self, record: DictionaryRecord) -> None:
        try:
            if isinstance(record, PassedOver):
                within = record.place.removeprefix(self._name).lstrip(", ")
                count, first = self._passed_over.get(record.reason, (0, within))
                self._passed_over[record.reason] = count + 1, first
            elif isinstance(record, WordForm):
                self._add_form(record)
            elif record.form_of:
                self._n_pointers += 1
                self._execute("INSERT INTO pointers VALUES (?, ?, ?, ?, ?, 0)", self._row(record))
            else:
                self._add_sense(record)
        except UnicodeEncodeError:
            raise InputError(f"{record.place}: half of a character (a lone surrogate).") from None

    def _row(self, sense: DictionarySense, id: str = "") -> tuple[str, ...]:
        """The `SENSE_COLUMNS`, if the sense is within the limits."""
        rest = _rest(sense)
        if len(sense.word) > LONGEST_HEADWORD:
            fault = f"a headword has more than {LONGEST_HEADWORD} characters"
        elif len(sense.id) + len(sense.definition) + len(rest) > LONGEST_SENSE:
            fault = f"a sense has more than {LONGEST_SENSE:,} characters"
        elif self._n_senses + self._n_pointers > MOST_SENSES:
            fault = f"the dictionary has more than {MOST_SENSES:,} senses"
        else:
            return sense.word, id or sense.id, sense.pos or "", sense.definition, rest
        raise InputError(f"{sense.place or self._name}: {fault}, the limit.")

    def _add_form(self, form: WordForm) -> None:
        key, lemma = spelling(form.form), spelling(form.lemma)
        if key != lemma:
            row = (key, _code(form.language), form.form, lemma, form.pos or "")
            self._execute("INSERT INTO forms VALUES (?, ?, ?, ?, ?)", row)

    def _add_sense(self, sense: DictionarySense) -> None:
        label, language, pos = self._n_senses, _code(sense.language), sense.pos or ""
        rank = self._ranks[language, sense.word, pos]
        if rank == MOST_SENSES_OF_A_WORD:
            raise InputError(
                f"{sense.place or self._name}: '{sense.word}' has more than "
                f"{MOST_SENSES_OF_A_WORD:,} senses, the limit."
            )
        id = sense.id or sense_name(sense.word, pos, rank + 1)
        row = (label, rank, *self._row(sense, id))
        self._execute("INSERT INTO senses VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        for word in (sense.word, *sense.spellings):
            head = (spelling(word), language, word, pos, id, label, word in sense.rare_spellings)
            self._execute("INSERT INTO headwords VALUES (?, ?, ?, ?, ?, ?, ?)", head)
        self._n_senses += 1
        self._ranks[language, sense.word, pos] = rank + 1
        self._languages[language] += 1
        self._sample.add(sense)

    def finish(self) -> DictionarySummary:
        self._execute("CREATE INDEX headwords_by_key ON headwords (key, language)")
        self._execute("CREATE INDEX forms_by_key ON forms (key, language)")
        self._resolve_pointers()
        self._add_bare_spellings()
        self._execute("CREATE INDEX headwords_by_label ON headwords (label)")
        self._execute("CREATE INDEX forms_by_lemma ON forms (lemma)")
        if not self._n_senses:
            counts = "".join(f", only {n} {why}" for why, (n, _) in self._passed_over.items())
            raise InputError(f"{self._name}: it has no entry with a definition{counts}.")
        words = {word for _, word, _ in self._ranks}
        n_lower = sum(word[0].islower() for word in words)
        is_capitalised = n_lower <= len(words) * _STRAY_SHARE
        summary = DictionarySummary(
            self._n_senses,
            len(words),
            not is_capitalised and n_lower < len(words) * (1 - _STRAY_SHARE),
            self._capitalisation(words) if is_capitalised else "meant",
            dict(self._languages.most_common()),
            self._sample.language() if "" in self._languages else None,
            self._passed_over,
        )
        self._execute("INSERT INTO summary VALUES (?)", [json.dumps(asdict(summary))])
        return summary

    def _capitalisation(self, words: set[str]) -> Capitalisation:
        if not self._sample.capitals_are_style():
            return "doubtful"
        n_upper = sum(map(str.isupper, words))
        return "ignored" if n_upper >= len(words) * (1 - _STRAY_SHARE) else "style"

    def _add_bare_spellings(self) -> None:
        """ "Borrow" leads to "to borrow". "Date" does not to "to date", if it is a headword too."""
        for language, word, pos in self._ranks:
            for bare in bare_spellings(word) if not word.isalpha() else ():
                query = "SELECT pos FROM headwords WHERE key = ? AND language = ?"
                listed = {own for (own,) in self._execute(query, (spelling(bare), language))}
                if not listed or (pos == "VERB" and pos not in listed):
                    own = pos or ("VERB" if word.startswith("to ") else None)
                    self._add_form(WordForm(bare, word, own, language))

    def _resolve_pointers(self) -> None:
        """ "Plural of mouse" becomes a form of "mouse". If there is no "mouse", it stays a sense.

        A pointer may lead to another, as a participle's plural does.
        """
        for _ in range(_LINKS_FOLLOWED):
            for number, sense in self._pointers():
                if lemmas := self._lemmas(sense):
                    for word in (sense.word, *sense.spellings):
                        for lemma, pos in lemmas:
                            self._add_form(WordForm(word, lemma, pos, sense.language))
                    self._execute("UPDATE pointers SET is_resolved = 1 WHERE rowid = ?", [number])
        for _, sense in self._pointers():
            self._n_pointers -= 1
            self._add_sense(sense)

    def _pointers(self) -> Iterator[tuple[int, DictionarySense]]:
        rows = self._execute(f"SELECT rowid, {SENSE_COLUMNS} FROM pointers WHERE NOT is_resolved")
        return ((number, stored_sense(*row)) for number, *row in rows)

    def _lemmas(self, pointer: DictionarySense) -> set[tuple[str, str]]:
        """The headwords that it leads to, each with the part of speech that the form is of."""
        where = (spelling(pointer.form_of or ""), _code(pointer.language))
        if where[0] == spelling(pointer.word):
            return set()
        for query in (
            "SELECT key, pos FROM headwords WHERE key = ? AND language = ?",
            "SELECT lemma, pos FROM forms WHERE key = ? AND language = ?",
        ):
            if found := set(self._execute(query, where)):
                # A participle that is filed as an adjective still leads to its verb.
                return {pair for pair in found if pair[1] == pointer.pos} or found
        return set()
