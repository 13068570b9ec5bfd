"""A user's own categories, each of which gathers some senses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from polyseme.base.errors import InputError
from polyseme.base.results import Alternative, Prediction
from polyseme.base.words import folded, word_key
from polyseme.corpora.given import Data, paths_and_rows, table_rows
from polyseme.disambiguator.settings import Answering
from polyseme.formats.columns import ReadOptions
from polyseme.formats.tables import Wanted
from polyseme.inventories import Description, Inventory, Sense
from polyseme.inventories.sense_keys import SUPERSENSES
from polyseme.word_search.queries import listed_senses, query_of

OTHER = "other"

_COLUMNS = ReadOptions(columns={"sense": "sense", "category": "category"})
_HEADER = Wanted(lambda roles: True, "A scheme has the columns sense and category.")
_NAMES_ITS_WORD = re.compile(r"%|\.[nvars]\.\d+$")
_NUMBERED = re.compile(r"\.[nvars](\.\d+)?$")


def label_key(label: str) -> str:
    """The same for labels that differ only in case, Unicode form, spaces or a final stop."""
    return " ".join(folded(label).split()).rstrip(".")


def names_of(key: str | None, about: Prediction | Alternative | Description) -> list[str]:
    """All that a sense may be called, the most specific first."""
    names = (key, about.own_name, about.name, about.synset, about.supersense)
    return [name for name in names if name]


@dataclass(frozen=True)
class _Entry:
    sense: str
    category: str
    word: str
    place: str

    def is_for(self, lemma: str) -> bool:
        """A supersense, or a dictionary's id such as "1", may be meant for one word only."""
        if _NAMES_ITS_WORD.search(self.sense):
            return True
        return set(word_key(self.word)) <= set(word_key(lemma))


class Scheme:
    """A sense that it does not name, or gives no category, is in `OTHER`."""

    def __init__(self, table: Data) -> None:
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        self._categories = {OTHER: OTHER}
        self._met: set[_Entry] = set()
        self.files, given = paths_and_rows(table)
        rows = table_rows([*self.files, *(given.records if given else ())], _COLUMNS, _HEADER)
        self.name = rows[0].file
        for row in rows:
            sense, category = (" ".join(row[role].split()) for role in ("sense", "category"))
            if category and not sense:
                raise InputError(f"{row.place}: the category '{category}' has no sense.")
            category = self._categories.setdefault(label_key(category) or OTHER, category)
            word = _NUMBERED.sub("", (row["lemma"] or row["word"]).strip())
            if sense:
                self._add(_Entry(sense, category, word, row.place))

    def __repr__(self) -> str:
        """A folder run compares this, to know whether its outputs are stale."""
        return f"Scheme({[(entry.word, entry.sense, entry.category) for entry in self._every()]})"

    @property
    def categories(self) -> list[str]:
        """In the table's order, with `OTHER` last."""
        return [*list(self._categories.values())[1:], OTHER]

    def _every(self) -> Iterator[_Entry]:
        return (entry for own in self._entries.values() for entry in own)

    def _add(self, new: _Entry) -> None:
        for old in self._entries[new.sense.casefold()]:
            if old.category != new.category and word_key(old.word) == word_key(new.word):
                raise InputError(
                    f"{new.place}: '{new.sense}' is put in '{new.category}', but {old.place} "
                    f"has put it in '{old.category}'. Keep one."
                )
        same = self._entries[new.sense.casefold()]
        same.append(new)
        # A row for one word comes before a row for all, wherever they are in the table.
        same.sort(key=lambda entry: -len(word_key(entry.word)))

    def _named(self, lemma: str, names: Sequence[str]) -> str | None:
        entries = [e for name in names for e in self._entries.get(name.casefold(), ())]
        self._met.update(entries)
        if entry := next((entry for entry in entries if entry.is_for(lemma)), None):
            return entry.category
        # Stored tags and a sheet's labels may be categories already.
        return self._categories.get(label_key(names[0]))

    def category(self, lemma: str, names: Sequence[str]) -> str:
        """Of a sense, by its `names_of`."""
        return self._named(lemma, names) or OTHER

    def has_row_for(self, p: Prediction) -> bool:
        return self._named(p.lemma, names_of(p.sense, p)) is not None

    def categorised(self, p: Prediction, answering: Answering) -> Prediction:
        """With the category whose senses have the most probability between them for its sense.

        A word that was not asked for, and of which the scheme says nothing, keeps its sense.
        """
        senses: list[Prediction | Alternative] = [*[p] * bool(p.sense), *p.alternatives]
        named = [self._named(p.lemma, names_of(own.sense, own)) for own in senses]
        if not (senses and (p.query or any(named))):
            return p
        summed: dict[str, float] = defaultdict(float)
        for own, category in zip(senses, named, strict=True):
            summed[category or OTHER] += own.confidence or 0
        ranked = sorted(summed, key=lambda category: -summed[category])
        best: str | None = ranked[0]
        if p.decided_by:
            best = (named[0] or OTHER) if p.sense else None
        elif summed[ranked[0]] < answering.min_confidence or (
            p.fit is not None and p.fit < answering.min_fit
        ):
            best = None
        others = (Alternative(c, None, c, None, summed[c], own_name=c) for c in ranked if c != best)
        return replace(
            p,
            sense=best,
            name=best,
            own_name=best,
            group=best,
            confidence=min(summed[best or ranked[0]], 1.0),
            alternatives=tuple(others),
            synset=None,
            supersense=None,
            synonyms=(),
            definition=None,
            ili=None,
            oewn=None,
        )

    def check(self, inventory: Inventory, words: Iterable[str]) -> None:
        """Refuses a sense that is neither in the inventory nor in what has been read."""
        asked = list(words)
        for entry in self._every():
            if entry in self._met or entry.sense in SUPERSENSES:
                continue
            lemmas = [entry.word, re.split("%", _NUMBERED.sub("", entry.sense))[0], *asked]
            senses = [
                sense for lemma in filter(None, lemmas) for sense in _senses(lemma, inventory)
            ]
            names = [name for s in senses for name in names_of(s.key, inventory.describe(s))]
            if entry.sense.casefold() not in map(str.casefold, names):
                near = "".join(
                    f" Is it {n}?" for n in get_close_matches(entry.sense, names, 1, 0.8)
                )
                raise InputError(
                    f"{entry.place}: {inventory.name} has no sense '{entry.sense}'.{near} "
                    "`polyseme senses WORD` lists a word's."
                )


def _senses(typed: str, inventory: Inventory) -> tuple[Sense, ...]:
    query = query_of(typed.replace("_", " "), inventory, inventory.language)
    return listed_senses(query.word, None, inventory)
