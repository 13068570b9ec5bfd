"""Who is who, and who has finished giving second opinions."""

from collections.abc import Collection

from polyseme.annotation.actions import LIVE, Author, record, tidy_name
from polyseme.annotation.database import Database, column
from polyseme.annotation.standing import derive_everything
from polyseme.base.errors import InputError
from polyseme.base.plurals import counted


def attribute(db: Database, author: Author, actions: Collection[int], old: str, new: str) -> str:
    """Records that these actions, made under the name `old`, were another person's, and says so."""
    if (new := tidy_name(new, "The other person's name")) == old:
        raise InputError(f"The other person needs another name than “{old}”.")
    summary = f"Gave {new} {counted(len(actions), 'action')} by “{old}” in another copy"
    action = record(db, author, "person", None, summary)
    rows = ((action, subject, new) for subject in actions)
    db.executemany("INSERT INTO attributions VALUES (?, ?, ?)", rows)
    derive_everything(db)
    return summary


def finish_opinions(db: Database, author: Author, word: int) -> int:
    return record(db, author, "finish", word, "Finished giving second opinions")


def finishers(db: Database, word: int) -> frozenset[str]:
    """Those who have said that they finished, and have not labelled a colleague's line since."""
    said = db.execute(
        "SELECT annotator, max(clock) FROM actions "
        "WHERE kind = 'finish' AND word = ? AND NOT undone GROUP BY annotator",
        (word,),
    )
    later_opinion = (
        f"SELECT line FROM decisions {LIVE} WHERE decisions.word = ? AND stands AND NOT settles "
        "AND decisions.annotator = ? AND clock > ? AND EXISTS (SELECT 1 FROM decisions AS other "
        "WHERE other.line = decisions.line AND other.annotator != decisions.annotator) LIMIT 1"
    )
    return frozenset(
        who for who, clock in said.fetchall() if not column(db, later_opinion, word, who, clock)
    )
