"""Small helpers for a project's SQLite connection. All SQL here runs on SQLite 3.34."""

import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path

Database = sqlite3.Connection

FORMAT = 2
# Takes `json_list(values)` as its one parameter, as SQLite limits the number of parameters.
IN_LIST = "IN (SELECT value FROM json_each(?))"


def json_list(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))


def insert(db: Database, table: str, **values: object) -> int:
    """The new row's id."""
    names, marks = ", ".join(f'"{name}"' for name in values), ", ".join("?" * len(values))
    cursor = db.execute(f"INSERT INTO {table} ({names}) VALUES ({marks})", [*values.values()])
    return cursor.lastrowid or 0


def column(db: Database, query: str, *values: object) -> list[int]:
    """The result of a query for one column of ids."""
    return [id_ for (id_,) in db.execute(query, values)]


def uid_at(db: Database, table: str, id_: int) -> str:
    return str(db.execute(f"SELECT uid FROM {table} WHERE id = ?", (id_,)).fetchone()[0])


def id_of(db: Database, table: str, uid: str) -> int | None:
    return next(iter(column(db, f"SELECT id FROM {table} WHERE uid = ?", uid)), None)


def create_tables(db: Database) -> None:
    """Statement by statement, since `executescript` would commit the caller's transaction."""
    statement = ""
    for line in Path(__file__).with_name("schema.sql").read_text("utf-8").splitlines(True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
    db.execute(f"PRAGMA user_version = {FORMAT}")
