"""A user's dictionary as an inventory. Entries are read from its tables when they are asked for."""

from bisect import bisect_left
from functools import lru_cache
from typing import Any

from polyseme.base.lines import LAST_CHARACTER
from polyseme.base.text import UNTAGGED
from polyseme.base.words import folded
from polyseme.formats.dictionaries.records import DictionarySense
from polyseme.inventories import Description, Inventory, Sense
from polyseme.inventories.dictionary_tables import (
    SENSE_COLUMNS,
    DictionaryTables,
    sense_name,
    stored_sense,
)
from polyseme.inventories.linked_tables import spelling
from polyseme.inventories.sense_keys import LETTER_OF_POS
from polyseme.languages import language_named

FUNCTION_WORD = "f"

_REMEMBERED = 1 << 16
_RARE_SPELLING = -1.5
# A word's many possible lemmas begin alike, so keys that share so many letters are read at once.
_SHARED_LETTERS = 5
_IN_LANGUAGE = "language IN (:language, '')"
# An id that is this much longer than its word is a machine's, such as a GUID.
_LONGEST_ID = 16


def word_class(pos: str | None) -> str | None:
    """WordNet's letter, or one class for all function words, which dictionaries and taggers divide
    differently. None stands for any class.
    """
    return None if pos in (None, "", UNTAGGED) else LETTER_OF_POS.get(str(pos), FUNCTION_WORD)


def _agree(one: str | None, other: str | None) -> bool:
    return one is None or other is None or one == other


def _key(word: str) -> str:
    return spelling(" ".join(word.split()))


class HeadwordIndex:
    """Looks up a dictionary's words of one language, whatever their case, as a finder needs to."""

    def __init__(self, tables: DictionaryTables, language: str) -> None:
        self._tables, self.language = tables, language
        self.capitals = tables.summary.capitals
        self._nouns_have_capitals = (
            language_named(language).capitalises_nouns and tables.summary.has_both_cases
        )
        self._own = lru_cache(_REMEMBERED)(self._read_senses)
        self._forms = lru_cache(_REMEMBERED)(self._read_forms)
        self._senses = lru_cache(_REMEMBERED)(self._find_senses)
        self._begins = lru_cache(_REMEMBERED)(self._begins_a_lemma)
        self._keys = lru_cache(_REMEMBERED >> 4)(self._read_keys)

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

    def _read_forms(self, key: str) -> list[tuple[str, str, str]]:
        return self._rows(
            f"SELECT DISTINCT form, lemma, pos FROM forms WHERE key = :key AND {_IN_LANGUAGE} "
            "ORDER BY lemma, pos, form",
            key=key,
        )

    def senses(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        """A sense with no part of speech is of any. A form that has no senses has its lemma's."""
        return self._senses(lemma, word_class(pos))

    def _find_senses(self, lemma: str, wanted: str | None) -> tuple[Sense, ...]:
        key = _key(lemma)
        if own := tuple(sense for sense in self._own(key) if self._is_of(sense, wanted)):
            return own
        inherited = (
            sense
            for _, other, pos in self._forms(key)
            for sense in self._own(other)
            if _agree(word_class(sense.pos), word_class(pos))
            and _agree(word_class(pos), wanted)
            and self._is_of(sense, wanted)
        )
        return tuple(dict.fromkeys(inherited))

    def _is_of(self, sense: Sense, wanted: str | None) -> bool:
        """In German the capital tells "Essen" from "essen", where the dictionary gives no tag."""
        if wanted and not sense.pos and self._nouns_have_capitals and " " not in sense.lemma:
            return sense.lemma[0].isupper() == (wanted == "n") or sense.lemma.isupper()
        return _agree(word_class(sense.pos), wanted)

    def has(self, lemma: str) -> bool:
        return bool(self._senses(lemma, None))

    def begins_a_lemma(self, prefix: str) -> bool:
        """Or a listed form, as a phrase may be listed in the plural."""
        return self._begins(prefix)

    def _begins_a_lemma(self, prefix: str) -> bool:
        keys = self._keys((key := spelling(prefix))[:_SHARED_LETTERS])
        place = bisect_left(keys, key)
        return place < len(keys) and keys[place].startswith(key)

    def _read_keys(self, start: str) -> list[str]:
        """Those that begin so, in order. For a shorter start, one of them is enough."""
        within = f"WHERE key >= :low AND key < :high AND {_IN_LANGUAGE}"
        rows = self._rows(
            f"SELECT key FROM headwords {within} UNION ALL SELECT key FROM forms {within} LIMIT :n",
            low=start,
            high=start + LAST_CHARACTER,
            n=-1 if len(start) == _SHARED_LETTERS else 1,
        )
        return sorted({key for (key,) in rows})

    def irregular_lemmas(self, form: str, letter: str) -> list[str]:
        """The lemmas that the dictionary lists this form under. An empty letter is any."""
        listed = self._forms(_key(form))
        lemmas = (lemma for _, lemma, pos in listed if _agree(word_class(pos), letter or None))
        return list(dict.fromkeys(lemmas))

    def as_listed(self, written: str, lemma: str) -> list[str]:
        """How the dictionary spells what a text has: "PRs" is the "PR" of "pull request"."""
        key, of_lemma = _key(written), _key(lemma)
        for end in range(len(key), 0, -1) if key != of_lemma else ():
            if forms := [form for form, other, _ in self._forms(key[:end]) if other == of_lemma]:
                return forms
        return [lemma]

    def is_name(self, sense: Sense) -> bool:
        return sense.pos == "PROPN" or sense.lemma[0].isupper()

    def is_person(self, sense: Sense) -> bool:
        """Dictionaries do not say."""
        return False


class Dictionary(Inventory):
    """The words of one language. A sense's label is its place among all the file's senses.

    `digest` changes whenever the labels or entries may.
    """

    def __init__(self, tables: DictionaryTables, name: str, language: str, digest: str) -> None:
        self._tables, self.summary = tables, tables.summary
        self.name, self.language, self.digest = name, language, digest
        self.n_labels = self.summary.n_senses
        self.headwords = HeadwordIndex(tables, language)
        self._stored = lru_cache(_REMEMBERED)(self._read_entry)
        self._described = lru_cache(_REMEMBERED)(self._describe)

    def _read_entry(self, label: int) -> tuple[int, DictionarySense]:
        query = f"SELECT rank, {SENSE_COLUMNS} FROM senses WHERE label = :label"
        ((rank, *row),) = self._tables.rows(query, label=int(label))
        return rank, stored_sense(*row)

    def entry(self, label: int) -> DictionarySense:
        """All that the dictionary says of a sense."""
        return self._stored(label)[1]

    def rank(self, label: int) -> int:
        """The sense's place among those of its headword and part of speech, from 0."""
        return self._stored(label)[0]

    def senses(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        """Of the headword that is spelled exactly so, or else of those in another case."""
        senses, exact = self.headwords.senses(lemma, pos), lemma.replace("_", " ")
        return tuple(sense for sense in senses if sense.lemma == exact) or senses

    def every_sense(self, lemma: str) -> tuple[Sense, ...]:
        return self.senses(lemma, UNTAGGED)

    def forms_of(self, lemma: str) -> list[str]:
        """Every listed form and other spelling of a headword."""
        rows = self._tables.rows(
            f"SELECT form FROM forms WHERE lemma = :key AND {_IN_LANGUAGE} UNION SELECT word FROM "
            "headwords WHERE label IN (SELECT label FROM headwords WHERE key = :key) "
            "AND NOT is_rare",
            key=_key(lemma),
            language=self.language,
        )
        return [form for (form,) in rows]

    def named(self, lemma: str, label: str) -> Sense | None:
        senses = (*self.every_sense(lemma), *self.headwords.senses(lemma, UNTAGGED))
        exact = (s for s in senses if label in (s.key, self.describe(s).own_name))
        return next(exact, None) or next(
            (s for s in senses if folded(s.key) == folded(label)), None
        )

    def describe(self, sense: Sense) -> Description:
        return self._described(sense.label)

    def _describe(self, label: int) -> Description:
        rank, entry = self._stored(label)
        name = _own_name(entry, rank)
        if not name and [it.key for it in self.every_sense(entry.word)].count(entry.id) > 1:
            # A noun and a verb share the id, and their names keep them apart.
            name = sense_name(entry.word, entry.pos, entry.id)
        return Description(synonyms=entry.synonyms, definition=entry.definition, own_name=name)

    def examples(self, sense: Sense) -> tuple[str, ...]:
        return tuple(example.text for example in self.entry(sense.label).examples)

    def sense_of_label(self, label: int) -> Sense:
        entry = self.entry(label)
        return Sense(entry.id, entry.word, entry.pos, label)


def _own_name(entry: DictionarySense, rank: int) -> str | None:
    """A name such as bank.noun.2, where the id is a bare number or means nothing to a reader."""
    if entry.reading or (len(entry.id) > len(entry.word) + _LONGEST_ID and " " not in entry.id):
        number = str(rank + 1)
    elif not any(map(str.isalpha, entry.id)):
        number = entry.id
    else:
        return None
    word = f"{entry.word}[{entry.reading}]" if entry.reading else entry.word
    return sense_name(word, entry.pos, number)
