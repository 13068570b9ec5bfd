"""Join another copy's history to a project's: every row that this one lacks, in one transaction.

Rows are matched by uid and renumbered. Nothing is chosen or dropped here. What follows from the
joined log is computed as it is for any project, so the order of merges does not matter.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Row
from typing import Any

from polyseme.annotation.actions import Author, record
from polyseme.annotation.database import IN_LIST, Database, column, id_of, insert, json_list
from polyseme.annotation.labels import Labels
from polyseme.annotation.lines import check_room, live_files, storable, words
from polyseme.annotation.opening import encode_again
from polyseme.annotation.people import attribute
from polyseme.annotation.project import Project
from polyseme.annotation.samples import latest_draw
from polyseme.annotation.senses import Senses
from polyseme.annotation.sources import duplicates
from polyseme.annotation.standing import (
    FIRST_HAND,
    SETTLED,
    as_follows,
    derive_everything,
    followed,
)
from polyseme.annotation.store import Store, project_uid, refusing_damage
from polyseme.base.errors import InputError
from polyseme.base.outputs import check_outputs
from polyseme.base.plurals import counted
from polyseme.base.progress import Advance, stage

_Values = dict[str, Any]

_COUNTED_TABLES = ("lines", "actions", "decisions", "frames")


@dataclass(frozen=True)
class Merged:
    """What the other copy brought. Each of the `notes` is something for a person to decide."""

    summary: str
    notes: list[str]
    actions: int
    decisions: int
    lines: int
    is_change: bool


def check_mergeable(project: Path, other: Path) -> None:
    """Call it before the project is opened, as opening converts one of an earlier format."""
    _check_copies(project, other, project_uid(project), project_uid(other))


def _check_copies(project: Path, other: Path, own_uid: str | None, other_uid: str | None) -> None:
    check_outputs([project], [other], "the copy to be merged")
    if own_uid is None or own_uid != other_uid:
        raise InputError(
            f"{other} is not a copy of {project}: they share no history. Nothing has been changed. "
            "To take its lines and labels, export them as a sheet and import that."
        )


def merge(
    project: Project,
    author: Author,
    path: Path,
    renamed: Mapping[str, str],
    *,
    dry_run: bool = False,
) -> Merged:
    """`renamed` gives the real name of anyone who worked in that copy under a name used here."""
    store = project.store
    with closing(Store(path, as_snapshot=True)) as other:
        settings = other.settings
        _check_copies(store.path, path, store.settings["project"], settings.get("project"))
        with store.writing(dry_run=dry_run) as db, other.reading() as source:
            samples = {word: latest_draw(db, word)[0] for word in words(db)}
            with refusing_damage(path):
                sizes = (column(source, f"SELECT count(*) FROM {t}")[0] for t in _COUNTED_TABLES)
                with stage(f"Merging {path.name}", sum(sizes)) as advance:
                    copier = _Copier(source, db, advance)
                    copier.copy_all()
                    derive_everything(db)
                said = list(_record_merge(db, author, path.name, copier, renamed, dry_run))
                notes = [*_notes_on_copy(db, copier, samples), *open_questions(db)]
            for word, text in words(db).items():
                check_room(db, word, text)
            if copier.new_lines and settings.get("points") != project.wsd.name and not dry_run:
                encode_again(db, project.wsd, copier.new_lines)
    summary = ". ".join(said) or f"{path.name} has nothing that the project lacks"
    counts = len(copier.new_actions), copier.new_decisions, len(copier.new_lines)
    return Merged(summary, notes, *counts, is_change=bool(said))


class _Copier:
    """`ids[table]` gives, for the other copy's id of a row, its id here."""

    def __init__(self, source: Database, db: Database, advance: Advance) -> None:
        self.source, self._db, self._advance = source, db, advance
        self.ids: dict[str, dict[int, int]] = defaultdict(dict)
        self.new_actions: set[int] = set()
        self.new_lines: list[int] = []
        self.new_decisions = 0

    def _rows(self, table: str, rest: str = "", **references: str) -> Iterator[_Values]:
        """The other copy's rows, with each column of `references` renumbered as that table's id."""
        cursor = self.source.cursor()
        cursor.row_factory = Row
        for row in map(dict, cursor.execute(f"SELECT * FROM {table} {rest}")):
            for name, target in references.items():
                row[name] = row[name] and self.ids[target][row[name]]
            self._advance(table in _COUNTED_TABLES)
            yield row

    def _copy_by_uid(self, table: str, rows: Iterator[_Values]) -> list[int]:
        """The ids, here, of the rows that were new."""
        new = []
        for row in rows:
            theirs = row.pop("id")
            if not (id_ := id_of(self._db, table, row["uid"])):
                new.append(id_ := insert(self._db, table, **row))
            self.ids[table][theirs] = id_
        return new

    def _copy_missing(self, table: str, rows: Iterator[_Values]) -> None:
        for row in rows:
            marks = ", ".join("?" * len(row))
            self._db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", [*row.values()])

    def copy_all(self) -> None:
        self._copy_content()
        # A merge is an event in one file. If it travelled, copies would never stop having news.
        actions = self._rows(
            "actions", "WHERE kind != 'merge' ORDER BY id", word="words", reverses="actions"
        )
        self.new_actions = set(self._copy_by_uid("actions", actions))
        for table, references in {
            "file_additions": {"action": "actions", "file": "files"},
            "word_additions": {"action": "actions", "word": "words"},
            "attributions": {"action": "actions", "subject": "actions"},
            "searches": {"file": "files", "word": "words"},
            "frames": {"frame": "actions", "line": "lines", "suggested": "senses"},
        }.items():
            self._copy_missing(table, self._rows(table, **references))
        for sample in self._rows("samples", action="actions", word="words", frame="actions"):
            if sample["action"] in self.new_actions:
                insert(self._db, "samples", **sample | {"id": None})
        self._copy_register("sense_edits", ("sense", "field"), sense="senses")
        self.new_decisions = self._copy_register(
            "decisions", ("line", "named", "settles"), word="words", line="lines", sense="senses"
        )

    def _copy_content(self) -> None:
        db = self._db
        self._copy_by_uid("files", self._rows("files", "ORDER BY id"))
        self._copy_missing("uploads", self._rows("uploads", file="files"))
        # A file that one person named and another uploaded can be read on any computer.
        db.execute("UPDATE files SET path = NULL WHERE id IN (SELECT file FROM uploads)")
        self._copy_by_uid("words", self._rows("words", "ORDER BY id"))
        for word in column(self.source, "SELECT id FROM words WHERE awaits IS NULL"):
            db.execute("UPDATE words SET awaits = NULL WHERE id = ?", (self.ids["words"][word],))
        lines = self._rows("lines", "ORDER BY id", word="words", file="files")
        self.new_lines = self._copy_by_uid("lines", lines)
        self._copy_missing("points", self._rows("points", line="lines"))

        def with_own_seeds(sense: _Values) -> _Values:
            seeds = [self.ids["lines"][line] for line in json.loads(sense["seeds"])]
            return sense | {"seeds": json.dumps(seeds)}

        senses = self._rows("senses", "ORDER BY id", word="words")
        self._copy_by_uid("senses", map(with_own_seeds, senses))

    def _copy_register(self, table: str, key: tuple[str, ...], **references: str) -> int:
        """Such rows are known by their action and `key`. Gives the number of new ones."""
        known: dict[tuple[object, ...], list[int]] = defaultdict(list)
        query = f"SELECT id, action, {', '.join(key)} FROM {table} ORDER BY id DESC"
        for id_, *identity in self._db.execute(query):
            known[tuple(identity)].append(id_)
        ids, new = self.ids[table], 0
        for row in self._rows(table, "ORDER BY id", action="actions", **references):
            theirs = row.pop("id")
            if same := known.get(tuple(row[name] for name in ("action", *key))):
                ids[theirs] = same.pop()
            else:
                row["follows"] = as_follows(ids[earlier] for earlier in followed(row["follows"]))
                ids[theirs], new = insert(self._db, table, **row), new + 1
        return new


def _record_merge(
    db: Database,
    author: Author,
    name: str,
    copier: _Copier,
    renamed: Mapping[str, str],
    dry_run: bool,
) -> Iterator[str]:
    """Gives what was done, in words."""
    if copier.new_actions or copier.new_lines:
        verb = "Would merge" if dry_run else "Merged"
        summary = storable(
            f"{verb} {counted(len(copier.new_actions), 'action')} "
            f"from {name}, with {counted(copier.new_decisions, 'decision')} and "
            f"{counted(len(copier.new_lines), 'new line')}"
        )
        action = record(db, author, "merge", None, summary)
        rows = ((action, id_) for id_ in copier.new_actions)
        db.executemany("UPDATE actions SET merge = ? WHERE id = ?", rows)
        yield summary
    theirs = set(copier.ids["actions"].values())
    for old, new in renamed.items():
        query = "SELECT id, annotator FROM actions WHERE merge IS NOT NULL AND signed = ?"
        signed = {id_: now for id_, now in db.execute(query, (old,)) if id_ in theirs}
        if not signed:
            raise InputError(f"Nothing by “{old}” comes from {name}. Nothing has been changed.")
        if unnamed := [id_ for id_, now in signed.items() if now == old]:
            yield attribute(db, author, unnamed, old, new)


def _notes_on_names(db: Database, copier: _Copier) -> Iterator[str]:
    theirs = set(copier.ids["actions"].values())
    labelling = db.execute(
        "SELECT DISTINCT action, decisions.annotator FROM decisions "
        f"JOIN actions ON actions.id = action WHERE {FIRST_HAND}"
    ).fetchall()
    only_here = {who for action, who in labelling if action not in theirs}
    for name in sorted(
        only_here & {who for action, who in labelling if action in copier.new_actions}
    ):
        yield (
            f"“{name}” has labelled in both copies, and is taken for one person. If that was "
            f'someone else, merge again and give their own name (--rename "{name}=NAME").'
        )
    renamed = db.execute(
        "SELECT DISTINCT signed, name FROM attributions JOIN actions ON id = subject "
        f"WHERE merge IS NULL AND action {IN_LIST}",
        (json_list(copier.new_actions),),
    )
    for old, new in renamed:
        yield f"What was done here as “{old}” is now {new}'s. Go on under that name."


def _notes_on_copy(db: Database, copier: _Copier, samples: Mapping[int, int]) -> Iterator[str]:
    """What a person should know of this merge, although the project cannot show it afterwards."""
    if not copier.new_actions:
        return
    yield from _notes_on_names(db, copier)
    current, theirs = words(db), set(copier.ids["actions"].values())
    for their_word in words(copier.source):
        word = copier.ids["words"][their_word]
        frame = copier.ids["actions"].get(latest_draw(copier.source, their_word)[0])
        if (
            word in current
            and frame in copier.new_actions
            and samples.get(word, 0) not in {0, *theirs}
        ):
            yield (
                f"“{current[word]}”: each copy drew its own sample. The later one holds, and the "
                "other's labels are ordinary ones. To have the other, undo the later draw."
            )
    files = live_files(db)
    hidden = db.execute(
        "SELECT lines.word, file, action FROM decisions JOIN lines ON lines.id = line "
        "WHERE stands AND verdict != 'cleared'"
    )
    # A label that both copies had was taken out knowingly.
    unshared = sum(
        (word not in current or file not in files)
        and (action in copier.new_actions or action not in theirs)
        for word, file, action in hidden
    )
    if unshared:
        yield (
            f"Not shown: {counted(unshared, 'label')} of a word or file that was taken out. "
            "To see them, redo its adding in History."
        )


def open_questions(db: Database) -> Iterator[str]:
    """All that merges have left for a person to decide."""
    for name in sorted(duplicates(db)):
        yield f"“{name}” is in the project twice. Undo one of its addings in History."
    files = live_files(db)
    for word, text in words(db).items():
        senses = Senses(db, word)
        yield from (f"“{text}”: the sense {conflict.message}" for conflict in senses.conflicts)
        rows = db.execute("SELECT id, file FROM lines WHERE word = ?", (word,))
        labels = Labels(db, senses, {line for line, file in rows if file in files})
        for who in sorted(labels.clashes):
            if lines := labels.clashes_of(who):
                what = "settlements" if who == SETTLED else f"labels by {who}"
                yield (
                    f"“{text}”: two different {what} on {counted(len(lines), 'line')}. Both are "
                    "kept, and neither counts until it is decided in Agreement."
                )
