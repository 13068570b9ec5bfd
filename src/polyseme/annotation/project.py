"""A project at work: its words as they now stand, and the decisions that people make on them."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property

from polyseme.annotation.actions import Author, counted, record, revision, tidy_name
from polyseme.annotation.labels import (
    SETTLED,
    Label,
    Labels,
    label_name,
    refuse_if_changed,
    settled_among,
    write_decisions,
)
from polyseme.annotation.lines import Line, Lines, read_lines, words
from polyseme.annotation.samples import draw_sample, enlarge_sample, read_sample
from polyseme.annotation.senses import ProjectSense, Senses, add_senses
from polyseme.annotation.store import Database, Store
from polyseme.annotation.suggestions import Suggester
from polyseme.annotation.word import Word
from polyseme.base.errors import InputError
from polyseme.model import Disambiguator

_WORDS_IN_MEMORY = 3
_QUOTED_CHARACTERS = 20


class Project:
    """Threads may share one. Each method that changes it gives the id of its action."""

    def __init__(self, store: Store, wsd: Disambiguator) -> None:
        self.store, self.wsd = store, wsd
        self._suggester = Suggester(wsd)
        # Used only inside a transaction, which one thread holds at a time.
        self._recent: dict[int, Word] = {}

    @property
    def name(self) -> str:
        return self.store.path.stem

    @cached_property
    def identity(self) -> str:
        return hashlib.sha256(bytes(self.store.path.resolve())).hexdigest()[:16]

    def word(self, id_: int) -> Word:
        with self.store.reading() as db:
            return self.read_word(db, id_)

    def every_word(self) -> list[int]:
        with self.store.reading() as db:
            return list(words(db))

    def read_word(self, db: Database, id_: int) -> Word:
        """Call it before the transaction writes: what it reads is kept for the revision."""
        lines, now = self._lines(db, id_), revision(db)
        word = self._recent.pop(id_, None)
        senses = Senses(db, id_)
        if not (word and word.revision == now and word.lines is lines and word.senses == senses):
            labels, sample = Labels(db, senses, lines.rows), read_sample(db, id_, lines.rows)
            word = Word(id_, words(db)[id_], now, senses, lines, labels, sample, self._suggester)
        self._recent[id_] = word
        if len(self._recent) > _WORDS_IN_MEMORY:
            del self._recent[next(iter(self._recent))]
        return word

    def _lines(self, db: Database, word: int) -> Lines:
        if word not in words(db):
            raise InputError("That word is no longer in the project.")
        return read_lines(db, word, self._recent[word].lines if word in self._recent else None)

    def label(
        self,
        author: Author,
        word: int,
        lines: Sequence[int],
        label: Label | None,
        *,
        settles: bool = False,
    ) -> int:
        """None clears the label. If it `settles` the lines, it holds for everyone."""
        with self.store.writing() as db:
            what = self._described(db, word, lines)
            if label is None:
                summary = f"Cleared the label of {what}"
            else:
                verb = "Settled" if settles else "Labelled"
                summary = f"{verb} {what} as “{label_name(label, Senses(db, word))}”"
            action = record(db, author, "label", word, summary)
            _decide(db, author, action, word, dict.fromkeys(lines, label), settles)
            return action

    def accept(self, author: Author, id_: int, lines: Sequence[int]) -> int:
        """Makes labels of the suggestions for those of the lines that have no label."""
        word = self.word(id_)
        word.lines.require(lines)
        closed = word.labels_of(author.annotator).keys() | word.sample.members
        suggested = word.suggested(author.annotator)
        labels = {line: suggested[line] for line in lines if suggested[line] and line not in closed}
        if not labels:
            raise InputError("None of those lines has a suggestion that waits to be accepted.")
        with self.store.writing() as db:
            if Senses(db, id_) != word.senses:
                raise InputError("The senses have just changed. Look at the suggestions again.")
            summary = f"Accepted {counted(len(labels), 'suggestion')}"
            action = record(db, author, "label", id_, summary)
            _decide(db, author, action, id_, labels)
            return action

    def add_sense(
        self,
        author: Author,
        word: int,
        sense: ProjectSense,
        lines: Sequence[int],
        split_from: int | None = None,
        staying: Sequence[int] = (),
    ) -> int:
        """The `lines` get it as their label, and those that are `staying` get `split_from`."""
        with self.store.writing() as db:
            self._lines(db, word).require([*lines, *staying])
            name = tidy_name(sense.name, "A sense's name")
            origin = f" from “{Senses(db, word)[split_from].name}”" if split_from else ""
            labelled = f" and labelled {counted(len(lines), 'line')} with it" if lines else ""
            summary = f"{'Split' if split_from else 'Added'} “{name}”{origin}{labelled}"
            action = record(db, author, "senses", word, summary)
            (new,) = add_senses(db, action, word, [sense])
            labels = dict.fromkeys(staying if split_from else (), split_from)
            _decide(db, author, action, word, labels | dict.fromkeys(lines, new))
            return action

    def draw(self, author: Author, id_: int, size: int, *, enlarges: bool = False) -> int:
        suggested = self.word(id_).suggested(None)
        with self.store.writing() as db:
            word = self.read_word(db, id_)
            labelled = word.labels.touched
            if enlarges:
                return enlarge_sample(db, author, id_, word.sample, size, labelled)
            frame = {line: suggested.get(line) for line in word.lines.rows if line not in labelled}
            return draw_sample(db, author, id_, size, frame)

    def _described(self, db: Database, word: int, ids: Sequence[int]) -> str:
        lines = self._lines(db, word)
        lines.require(ids)
        return _quoted(lines[ids[0]]) if len(ids) == 1 else counted(len(set(ids)), "line")


def _decide(
    db: Database,
    author: Author,
    action: int,
    word: int,
    labels: Mapping[int, Label | None],
    settles: bool = False,
) -> None:
    """A settled line shows its settled label to everyone, so that is the one to change."""
    refuse_if_changed(db, author, labels)
    settled = labels if settles else settled_among(db, labels)
    write_decisions(
        db,
        action,
        word,
        ((line, SETTLED if line in settled else author.annotator, x) for line, x in labels.items()),
    )


def _quoted(line: Line) -> str:
    around = line.text[max(line.start - _QUOTED_CHARACTERS, 0) : line.end + _QUOTED_CHARACTERS]
    return f"“…{' '.join(around.split())}…”"
