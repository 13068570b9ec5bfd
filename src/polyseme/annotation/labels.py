"""Decisions on lines, and the labels that they add up to."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Literal

from polyseme.annotation.actions import LIVE, Author, conflict, unseen
from polyseme.annotation.senses import Senses
from polyseme.annotation.store import Database

Verdict = Literal["none", "not-word", "unsure"]
Label = int | Verdict
"""A sense's id, or the reason that a line has none."""

VERDICTS: dict[Verdict, str] = {
    "none": "none of these",
    "not-word": "not this word",
    "unsure": "unsure",
}
# In place of an annotator's name, on a decision that holds for everyone.
SETTLED = ""


def label_name(label: Label, senses: Senses) -> str:
    return senses[label].name if isinstance(label, int) else VERDICTS[label]


class Labels:
    """One word's labels as they now stand: `by[annotator][line]`, with merges followed."""

    def __init__(self, db: Database, senses: Senses, lines: Collection[int]) -> None:
        by: dict[str, dict[int, Label]] = defaultdict(dict)
        rows = db.execute(
            f"SELECT line, decisions.annotator, verdict, sense FROM decisions {LIVE} "
            "WHERE decisions.word = ? ORDER BY decisions.id",
            (senses.word,),
        )
        for line, annotator, verdict, sense in rows:
            label = senses.heirs.get(sense) if sense else verdict
            if label in (None, "cleared") or line not in lines:
                by[annotator].pop(line, None)
            else:
                by[annotator][line] = label
        self.settled = by.pop(SETTLED, {})
        self.by = {annotator: own for annotator, own in sorted(by.items()) if own}

    def seen_by(self, annotator: str) -> dict[int, Label]:
        """Nobody is shown a colleague's labels, nor suggestions that were learned from them."""
        return self.by.get(annotator, {}) | self.settled

    @cached_property
    def touched(self) -> set[int]:
        return set(self.settled).union(*self.by.values())

    @cached_property
    def disputed(self) -> set[int]:
        first: dict[int, Label] = {}
        pairs = (pair for own in self.by.values() for pair in own.items())
        differing = {line for line, label in pairs if first.setdefault(line, label) != label}
        return differing - self.settled.keys()

    @cached_property
    def agreed(self) -> dict[int, Label]:
        """What figures, exports and saved models rest on: the settled and undisputed labels."""
        pairs = (pair for own in self.by.values() for pair in own.items())
        return {line: label for line, label in pairs if line not in self.disputed} | self.settled


def refuse_if_changed(db: Database, author: Author, lines: Collection[int]) -> None:
    """Each annotator has labels of their own, so a colleague's work is no conflict."""
    for action, other in unseen(db, author).items():
        query = "SELECT line FROM decisions WHERE action = ? AND annotator IN (?, ?)"
        touched = db.execute(query, (action, author.annotator, SETTLED))
        if any(line in lines for (line,) in touched):
            raise conflict(author, other, "this line has" if len(lines) == 1 else "some lines have")


def settled_among(db: Database, lines: Collection[int]) -> set[int]:
    rows = db.execute(
        f"SELECT line, verdict, max(decisions.id) FROM decisions {LIVE} "
        "WHERE line IN (SELECT value FROM json_each(?)) AND decisions.annotator = ? GROUP BY line",
        (json.dumps(list(lines)), SETTLED),
    )
    return {line for line, verdict, _ in rows if verdict != "cleared"}


def write_decisions(
    db: Database, action: int, word: int, decisions: Iterable[tuple[int, str, Label | None]]
) -> None:
    """Each is a line, an annotator and a label. None takes the line's label away."""
    db.executemany(
        "INSERT INTO decisions (action, word, line, annotator, verdict, sense) "
        f"VALUES ({action:d}, {word:d}, ?, ?, ?, ?)",
        (
            (line, who, "sense", label)
            if isinstance(label, int)
            else (line, who, label or "cleared", None)
            for line, who, label in decisions
        ),
    )
