"""A project at work: its words as they now stand, and the decisions that people make on them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from polyseme.annotation.actions import Author, read_actions, record, revision
from polyseme.annotation.database import Database
from polyseme.annotation.deciding import Decided, decide
from polyseme.annotation.labels import Label, Labels, label_name, write_decisions
from polyseme.annotation.lines import WordLines, read_lines, words
from polyseme.annotation.people import finishers
from polyseme.annotation.samples import draw_sample, enlarge_sample, read_sample
from polyseme.annotation.sense_changes import add_senses, checked_name
from polyseme.annotation.senses import ProjectSense, Senses
from polyseme.annotation.store import Store
from polyseme.annotation.suggestions import Suggester
from polyseme.annotation.word import ProjectWord
from polyseme.base.errors import InputError
from polyseme.base.plurals import counted
from polyseme.model import Disambiguator
from polyseme.uses.use import Use

_WORDS_IN_MEMORY = 3
_QUOTED_CHARACTERS = 20


@dataclass(frozen=True)
class Done:
    """The outcome of labelling. There is no `action` if the lines had those labels already."""

    action: int | None
    summary: str
    revision: int


class Project:
    """Threads may share one."""

    def __init__(self, store: Store, wsd: Disambiguator) -> None:
        self.store, self.wsd = store, wsd
        self._suggester = Suggester(wsd)
        # Used only inside a transaction, which one thread holds at a time.
        self._recent: dict[int, ProjectWord] = {}

    @property
    def name(self) -> str:
        return self.store.path.stem

    @cached_property
    def identity(self) -> str:
        """Of this file, as opposed to another project or another copy."""
        place = bytes(self.store.path.resolve()) + self.store.settings["project"].encode()
        return hashlib.sha256(place).hexdigest()[:16]

    def word(self, id_: int) -> ProjectWord:
        with self.store.reading() as db:
            return self.read_word(db, id_)

    def every_word(self) -> list[int]:
        with self.store.reading() as db:
            return list(words(db))

    def read_word(self, db: Database, id_: int) -> ProjectWord:
        """Call it before the transaction writes: what it reads is kept for the revision."""
        lines, now = self._lines(db, id_), revision(db)
        word = self._recent.pop(id_, None)
        senses = Senses(db, id_)
        if not (word and word.revision == now and word.lines is lines and word.senses == senses):
            earlier = word.sample if word and word.lines is lines else None
            labels, sample = (
                Labels(db, senses, lines.rows),
                read_sample(db, id_, lines.rows, earlier),
            )
            state = senses, lines, labels, sample, finishers(db, id_)
            word = ProjectWord(id_, words(db)[id_], now, *state, self._suggester)
        self._recent[id_] = word
        if len(self._recent) > _WORDS_IN_MEMORY:
            del self._recent[next(iter(self._recent))]
        return word

    def _lines(self, db: Database, word: int) -> WordLines:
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
        blind: bool | None = None,
    ) -> Done:
        """None clears the label. If it `settles` the lines, it holds for everyone."""
        with self.store.writing() as db:
            if done := _done_before(db, author):
                return done
            every, senses = self._lines(db, word), Senses(db, word)
            every.require(lines)
            # A label that has waited to be sent follows its sense through a merge.
            meant = senses.heirs.get(label) or label if isinstance(label, int) else label
            name = meant and label_name(meant, senses)
            labels = dict.fromkeys(lines, meant)
            decided = decide(db, author, senses, labels, settles=settles, blind=blind)
            n = len(decided.decisions)
            what = _quoted(every[lines[0]]) if len(labels) == 1 else counted(n, "line")
            if meant is None:
                return _write(db, author, word, decided, f"Cleared the label of {what}")
            summary = f"{'Settled' if settles else 'Labelled'} {what} as “{name}”"
            return _write(db, author, word, decided, summary + _replacing(decided))

    def accept(
        self, author: Author, id_: int, lines: Sequence[int], shown: Mapping[int, int] | None = None
    ) -> Done:
        """Makes labels of the suggestions for those of the lines that have no label.

        `shown` has the suggestions that were on the screen, which may since have changed.
        """
        word = self.word(id_)
        suggested = word.suggested(author.annotator) | dict(shown or {})
        with self.store.writing() as db:
            if done := _done_before(db, author):
                return done
            word = self.read_word(db, id_)
            word.lines.require(lines)
            closed = word.labels_of(author.annotator).keys() | word.sample.members
            heirs = {line: word.senses.heirs.get(suggested.get(line) or 0) for line in lines}
            labels = {line: sense for line, sense in heirs.items() if sense and line not in closed}
            decided = decide(db, author, word.senses, labels, blind=False)
            return _write(
                db, author, id_, decided, f"Accepted {counted(len(labels), 'suggestion')}"
            )

    def add_sense(
        self,
        author: Author,
        word: int,
        sense: ProjectSense,
        lines: Sequence[int],
        split_from: int | None = None,
        staying: Sequence[int] = (),
        *,
        settles: bool = False,
        blind: bool | None = None,
    ) -> int:
        """The `lines` get it as their label, and those that are `staying` get `split_from`."""
        with self.store.writing() as db:
            self._lines(db, word).require([*lines, *staying])
            name = checked_name(sense.name)
            origin = f" from “{Senses(db, word)[split_from].name}”" if split_from else ""
            verb = "settled" if settles else "labelled"
            labelled = f" and {verb} {counted(len(lines), 'line')} with it" if lines else ""
            summary = f"{'Split' if split_from else 'Added'} “{name}”{origin}{labelled}"
            action = record(db, author, "senses", word, summary)
            (new,) = add_senses(db, action, word, [sense])
            labels = dict.fromkeys(staying if split_from else (), split_from)
            labels |= dict.fromkeys(lines, new)
            decided = decide(db, author, Senses(db, word), labels, settles=settles, blind=blind)
            write_decisions(db, action, word, decided.decisions)
            query = "UPDATE actions SET summary = ? WHERE id = ?"
            db.execute(query, (summary + _replacing(decided), action))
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


def _done_before(db: Database, author: Author) -> Done | None:
    """A page that has had no answer sends its request again."""
    found = read_actions(db, "uid = ?", author.request) if author.request else []
    return Done(found[0].id, found[0].summary, revision(db)) if found else None


def _write(db: Database, author: Author, word: int, decided: Decided, summary: str) -> Done:
    if not decided.decisions:
        return Done(None, "Nothing had to be changed", revision(db))
    action = record(db, author, "label", word, summary)
    write_decisions(db, action, word, decided.decisions)
    return Done(action, summary, action)


def _replacing(decided: Decided) -> str:
    return f", in place of {counted(decided.replaced, 'label')}" if decided.replaced else ""


def _quoted(line: Use) -> str:
    around = line.text[max(line.start - _QUOTED_CHARACTERS, 0) : line.end + _QUOTED_CHARACTERS]
    return f"“…{' '.join(around.split())}…”"
