"""Which decisions and edits stand: those that are not undone, and that no live one replaces.

A row names the rows that it replaces, so this does not depend on the computers' clocks, or on the
order in which copies were merged. Rows that were written unknown to each other both stand.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from polyseme.annotation.database import IN_LIST, Database, json_list

# In place of an annotator's name, on a decision that holds for everyone.
SETTLED = ""
# Of a decision joined to its action: whoever signed it gave the label, on the page or in a sheet
# that they typed. Any other came second hand, in an export or under a colleague's name.
FIRST_HAND = "(named IS NULL OR (named = signed AND dated IS NULL))"


@dataclass(frozen=True)
class Register:
    """A table whose rows replace the earlier ones that have the same `subject` and `slot`."""

    table: str
    subject: str
    slot: str


DECISIONS = Register("decisions", "line", "CASE WHEN settles THEN '' ELSE decisions.annotator END")
SENSE_EDITS = Register("sense_edits", "sense", "field")


def displace(
    db: Database, register: Register, places: Collection[tuple[int, str]]
) -> dict[tuple[int, str], str]:
    """Clears these pairs of subject and slot for new rows, and gives each row's `follows`."""
    rows = db.execute(
        f"SELECT id, {register.subject}, {register.slot}, follows, stands FROM {register.table} "
        f"WHERE {register.subject} {IN_LIST} ORDER BY id",
        (json_list({subject for subject, _ in places}),),
    )
    latest: dict[tuple[int, str], set[int]] = {place: set() for place in places}
    standing = []
    for id_, subject, slot, follows, stands in rows.fetchall():
        if (own := latest.get((subject, slot))) is not None:
            own.difference_update(followed(follows))
            own.add(id_)
            standing += [(id_,)] * stands
    db.executemany(f"UPDATE {register.table} SET stands = 0 WHERE id = ?", standing)
    return {place: as_follows(ids) for place, ids in latest.items()}


def followed(follows: str) -> list[int]:
    return [int(id_) for id_ in follows.split()]


def as_follows(ids: Iterable[int]) -> str:
    return " ".join(map(str, sorted(ids)))


def restand(db: Database, register: Register, action: int | None = None) -> None:
    """Computes `stands` again for what one action touched, or for the whole table."""
    table, subject = register.table, register.subject
    touched = f"WHERE {subject} IN (SELECT {subject} FROM {table} WHERE action = {action})"
    rows = db.execute(
        f"SELECT {table}.id, {register.slot}, follows, undone, stands FROM {table} "
        f"JOIN actions ON actions.id = action {touched if action else ''} ORDER BY {table}.id DESC"
    )
    # A row follows only lower ids. It is replaced through any chain of rows, undone or not.
    replaced_in: dict[int, set[str]] = defaultdict(set)
    changed = []
    for id_, slot, follows, undone, stood in rows.fetchall():
        slots = replaced_in.pop(id_, set())
        if (stands := not undone and slot not in slots) != stood:
            changed.append((stands, id_))
        for earlier in followed(follows):
            replaced_in[earlier] |= slots if undone else slots | {slot}
    db.executemany(f"UPDATE {table} SET stands = ? WHERE id = ?", changed)


def derive_everything(db: Database) -> None:
    """Computes every derived column from the log."""
    undone = dict(
        db.execute(
            "SELECT reverses, kind = 'undo' FROM actions WHERE reverses IS NOT NULL "
            "ORDER BY clock, uid"
        )
    )
    db.executemany(
        "UPDATE actions SET undone = ? WHERE id = ?", [(x, i) for i, x in undone.items()]
    )
    db.execute(
        "UPDATE actions SET annotator = coalesce((SELECT name FROM attributions "
        "JOIN actions AS made ON made.id = action WHERE subject = actions.id AND NOT made.undone "
        "ORDER BY made.clock DESC, made.uid DESC), signed) "
        "WHERE id IN (SELECT subject FROM attributions)"
    )
    db.execute(
        "UPDATE decisions SET annotator = (SELECT annotator FROM actions WHERE id = action) "
        "WHERE action IN (SELECT subject FROM attributions) "
        f"AND (SELECT {FIRST_HAND} FROM actions WHERE id = action)"
    )
    restand(db, DECISIONS)
    restand(db, SENSE_EDITS)
