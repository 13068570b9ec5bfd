"""Convert a project from format 1, in the caller's transaction: whole, or not at all.

Format 1 has no identities. An action's is made from its content and that of the action before it,
so two copies that are converted apart agree on all that they shared, and differ from there on.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from sqlite3 import Row
from typing import Any

from polyseme.annotation.database import Database, create_tables, id_of, insert, uid_at
from polyseme.annotation.identities import (
    LineUids,
    file_uids,
    random_uid,
    sense_uids,
    uid_of,
    word_uids,
)
from polyseme.annotation.standing import DECISIONS, SENSE_EDITS, derive_everything, displace
from polyseme.base.progress import stage
from polyseme.base.words import word_key

_CHANGED_TABLES = ("actions", "files", "words", "lines", "senses", "sense_versions", "decisions")
_NEW_SENSE = {"name": None, "definition": "", "state": None}


def format_1_uid(db: Database) -> str | None:
    """What copies of a project in format 1 share is their first action, if it had one."""
    first = db.execute("SELECT annotator, time, tab, summary FROM actions WHERE id = 1").fetchone()
    digests = db.execute("SELECT digest FROM files WHERE action = 1").fetchall()
    return uid_of("project", first, digests) if first else None


def migrate(db: Database) -> None:
    """Foreign keys must be off. Rows keep their ids, which exports have given as `line`."""
    db.execute("REPLACE INTO settings VALUES ('project', ?)", (format_1_uid(db) or random_uid(),))
    for table in _CHANGED_TABLES:
        db.execute(f"CREATE TEMP TABLE old_{table} AS SELECT * FROM {table}")
        db.execute(f"DROP TABLE {table}")
    db.execute("CREATE INDEX temp.old_decisions_of_action ON old_decisions (action)")
    create_tables(db)
    _copy_files_and_words(db)
    _copy_lines(db)
    _copy_senses(db)
    replay, actions = _Replay(db), list(_old(db, "actions"))
    with stage("Converting the project to format 2", len(actions)) as advance:
        for action in actions:
            replay.take(action)
            advance(1)
    derive_everything(db)
    replay.keep_senses_as_shown()
    _reopen_searches(db)
    for table in _CHANGED_TABLES:
        db.execute(f"DROP TABLE old_{table}")


def _rows(db: Database, query: str, *values: object) -> Iterator[Any]:
    cursor = db.cursor()
    cursor.row_factory = Row
    return cursor.execute(query, values)


def _old(db: Database, table: str) -> Iterator[Any]:
    return _rows(db, f"SELECT * FROM old_{table} ORDER BY id")


def _free(db: Database, table: str, uids: Iterator[str]) -> str:
    return next(uid for uid in uids if not id_of(db, table, uid))


def _copy_files_and_words(db: Database) -> None:
    sheets = {row["id"] for row in _old(db, "actions") if row["kind"] == "sheet"}
    for file in map(dict, _old(db, "files")):
        action = file.pop("action")
        uid = _free(db, "files", file_uids(file["digest"], file["options"], action in sheets))
        insert(db, "files", uid=uid, is_sheet=action in sheets, **file)
        insert(db, "file_additions", action=action, file=file["id"])
    for word in map(dict, _old(db, "words")):
        insert(db, "word_additions", action=word.pop("action"), word=word["id"])
        insert(db, "words", uid=_free(db, "words", word_uids(word["word"])), **word)


def _copy_lines(db: Database) -> None:
    uids: dict[tuple[int, int], LineUids] = {}
    for line in map(dict, _old(db, "lines")):
        del line["number"]
        if (place := (line["word"], line["file"])) not in uids:
            uids[place] = LineUids(uid_at(db, "words", place[0]), uid_at(db, "files", place[1]))
        insert(db, "lines", uid=uids[place].next(line["text"], line["start"], line["end"]), **line)


def _copy_senses(db: Database) -> None:
    names = dict(db.execute("SELECT sense, name FROM old_sense_versions ORDER BY id DESC"))
    for sense in _old(db, "senses"):
        seeds = [uid_at(db, "lines", line) for line in json.loads(sense["seeds"])]
        uids = sense_uids(
            uid_at(db, "words", sense["word"]), sense["key"], names[sense["id"]], seeds
        )
        insert(db, "senses", uid=_free(db, "senses", uids), first_name=names[sense["id"]], **sense)


class _Replay:
    """Takes the actions in order, and so knows what was undone and sampled when each was made."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._last: dict[str, Any] = {"uid": "", "clock": 0}
        self._undone: set[int] = set()
        self._history: dict[int, list[tuple[int, dict[str, str]]]] = defaultdict(list)
        self._draws: dict[int, list[tuple[int, set[int]]]] = defaultdict(list)
        self._versions, self._samples = (
            self._by_action(table) for table in ("old_sense_versions", "samples")
        )
        self._added: dict[int, list[str]] = defaultdict(list)
        for table in ("file", "word"):
            joined = f"{table}_additions AS added JOIN {table}s ON id = added.{table}"
            for action, uid in db.execute(f"SELECT action, uid FROM {joined} ORDER BY id"):
                self._added[action].append(uid)

    def _by_action(self, table: str) -> dict[int, list[Any]]:
        grouped = defaultdict(list)
        for row in _rows(self._db, f"SELECT * FROM {table} ORDER BY id"):
            grouped[row["action"]].append(row)
        return grouped

    def take(self, action: Row) -> None:
        db, id_ = self._db, action["id"]
        if action["reverses"]:
            mark = self._undone.add if action["kind"] == "undo" else self._undone.discard
            mark(action["reverses"])
        edits = [self._edit(id_, version) for version in self._versions[id_]]
        drawn = [self._draw(id_, sample) for sample in self._samples[id_]]
        query = "SELECT * FROM old_decisions WHERE action = ? ORDER BY id"
        decisions = [self._decide(action, row) for row in list(_rows(db, query, id_))]
        # A word gets its first senses after its search, which one copy may have got further with.
        content = [self._added[id_], edits if action["kind"] == "senses" else [], drawn, decisions]
        facts = [
            action[name] for name in ("annotator", "time", "tab", "kind", "summary", "reverses")
        ]
        self._record(dict(action), facts, content)

    def _record(self, action: dict[str, Any], *content: object) -> int:
        milliseconds = int(datetime.fromisoformat(action["time"]).timestamp() * 1000)
        self._last = action | {
            "uid": uid_of(self._last["uid"], *content),
            "clock": max(self._last["clock"] + 1, milliseconds),
            "signed": action["annotator"],
        }
        return insert(self._db, "actions", **self._last)

    def _shown(self, sense: int) -> dict[str, Any]:
        """Format 1 kept a whole version of a sense for each edit, and showed the last live one."""
        live = (
            fields for action, fields in self._history[sense][::-1] if action not in self._undone
        )
        return next(live, _NEW_SENSE)

    def _edit(self, action: int, version: Row) -> object:
        sense, heir = version["sense"], version["merged_into"]
        state = "removed" if version["removed"] else "current"
        fields = {
            "name": version["name"],
            "definition": version["definition"],
            "state": uid_at(self._db, "senses", heir) if heir else state,
        }
        before = self._shown(sense)
        self._history[sense].append((action, fields))
        self._write_edits(action, sense, {f: x for f, x in fields.items() if x != before[f]})
        return uid_at(self._db, "senses", sense), fields

    def _write_edits(self, action: int, sense: int, fields: dict[str, str]) -> None:
        for field, value in fields.items():
            (follows,) = displace(self._db, SENSE_EDITS, [(sense, field)]).values()
            edit = {"sense": sense, "field": field, "value": value, "follows": follows}
            insert(self._db, "sense_edits", action=action, stands=True, **edit)

    def _draw(self, action: int, sample: Row) -> object:
        members = self._db.execute(
            "SELECT line, uid FROM frames JOIN lines ON id = line WHERE frame = ? AND place < ? "
            "ORDER BY place",
            (sample["frame"], sample["size"]),
        ).fetchall()
        self._draws[sample["word"]].append((action, {line for line, _ in members}))
        return [uid for _, uid in members]

    def _decide(self, action: Row, decision: Row) -> object:
        """A label was blind if it was given on the page while its line was in the sample."""
        db, line, slot = self._db, decision["line"], decision["annotator"]
        draws = self._draws[decision["word"]][::-1]
        sample = next((lines for drawn, lines in draws if drawn not in self._undone), ())
        row = dict(decision) | {
            "annotator": slot or action["annotator"],
            "settles": not slot,
            "blind": action["kind"] != "sheet" and line in sample,
            "named": (slot or action["annotator"]) if action["kind"] == "sheet" else None,
            "joint": False,
            "follows": displace(db, DECISIONS, [(line, slot)])[line, slot],
        }
        insert(db, "decisions", stands=True, **row)
        sense = decision["sense"] and uid_at(db, "senses", decision["sense"])
        return uid_at(db, "lines", line), slot, decision["verdict"], sense

    def keep_senses_as_shown(self) -> None:
        """In format 1, undoing an edit did nothing if a later edit had copied its result."""
        query = "SELECT sense, field, value FROM sense_edits WHERE stands"
        now = {(sense, field): value for sense, field, value in self._db.execute(query)}
        shown = {sense: self._shown(sense) for sense in list(self._history)}
        differing = {
            sense: {f: x for f, x in fields.items() if x != now.get((sense, f), _NEW_SENSE[f])}
            for sense, fields in shown.items()
            if fields["state"]
        }
        if any(differing.values()):
            summary = "Kept the senses as they were shown in format 1"
            same = {name: self._last[name] for name in ("annotator", "time")}
            action = self._record(same | {"tab": "", "kind": "senses", "summary": summary}, summary)
            for sense, fields in differing.items():
                self._write_edits(action, sense, fields)


def _reopen_searches(db: Database) -> None:
    """In format 1, "power station" could take every line of "station" in a file."""
    keys = {id_: word_key(word) for id_, word in db.execute("SELECT id, word FROM words")}
    fruitless = db.execute(
        "SELECT file, word, path, digest FROM searches JOIN files ON id = file WHERE NOT EXISTS "
        "(SELECT 1 FROM lines WHERE lines.word = searches.word AND lines.file = searches.file)"
    )
    for file, word, path, digest in fruitless.fetchall():
        has_rival = any(set(keys[word]) & set(key) for id_, key in keys.items() if id_ != word)
        if has_rival and (not path or _is_unchanged(Path(path), digest)):
            db.execute("DELETE FROM searches WHERE file = ? AND word = ?", (file, word))


def _is_unchanged(path: Path, digest: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == digest
