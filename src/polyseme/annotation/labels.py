"""Decisions on lines, and the labels that they add up to."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from polyseme.annotation.database import IN_LIST, Database, json_list
from polyseme.annotation.senses import Senses
from polyseme.annotation.standing import DECISIONS, FIRST_HAND, SETTLED, displace

Verdict = Literal["none", "not-word", "unsure"]
Label = int | Verdict
"""A sense's id, or the reason that a line has none."""

VERDICTS: dict[Verdict, str] = {
    "none": "none of these",
    "not-word": "not this word",
    "unsure": "unsure",
}


@dataclass(frozen=True, slots=True)
class Decision:
    """A `label` of None clears the line's. The other fields are as in schema.sql."""

    line: int
    annotator: str
    label: Label | None
    settles: bool = False
    blind: bool = False
    named: str | None = None
    dated: str | None = None
    joint: bool = False

    @property
    def place(self) -> tuple[int, str]:
        return self.line, SETTLED if self.settles else self.annotator


class Recorded(NamedTuple):
    """A decision as the log has it. `slot` is its annotator, or SETTLED."""

    line: int
    label: Label | None
    slot: str
    annotator: str
    action: int
    time: str
    blind: bool
    is_first_hand: bool
    undone: bool
    stands: bool


def decisions_on(db: Database, senses: Senses, lines: Iterable[int]) -> Iterator[Recorded]:
    """All that was ever decided about the lines, with merged senses followed."""
    rows = db.execute(
        f"SELECT line, nullif(coalesce(sense, verdict), 'cleared'), {DECISIONS.slot}, "
        f"decisions.annotator, action, coalesce(dated, time), blind, {FIRST_HAND}, undone, "
        f"stands FROM decisions JOIN actions ON actions.id = action WHERE line {IN_LIST}",
        (json_list(lines),),
    )
    return (Recorded(line, senses.heirs.get(x) or x, *rest) for line, x, *rest in rows.fetchall())


def label_name(label: Label, senses: Senses) -> str:
    return senses[label].name if isinstance(label, int) else VERDICTS[label]


class Labels:
    """One word's labels as they now stand: `by[annotator][line]`, with merged senses followed.

    If one name has different labels for a line in two copies, neither counts until a person
    decides: they are in `clashes[annotator][line]`. The same goes for two settlements.
    `blind` and `joint` have the lines of each annotator whose labels were recorded as such.
    """

    def __init__(self, db: Database, senses: Senses, lines: Collection[int]) -> None:
        by: dict[str, dict[int, Label]] = defaultdict(dict)
        self.clashes: dict[str, dict[int, set[Label]]] = defaultdict(dict)
        self.blind: dict[str, set[int]] = defaultdict(set)
        self.joint: dict[str, set[int]] = defaultdict(set)
        rows = db.execute(
            f"SELECT line, {DECISIONS.slot}, coalesce(sense, verdict), blind, joint FROM decisions "
            "WHERE word = ? AND stands AND verdict != 'cleared'",
            (senses.word,),
        )
        heirs = senses.heirs
        for line, slot, given, blind, joint in rows:
            if line not in lines:
                continue
            own, label = by[slot], heirs.get(given) or given
            if line not in own:
                own[line] = label
                if joint:
                    self.joint[slot].add(line)
            else:
                if label != own[line]:
                    self.clashes[slot].setdefault(line, {own[line]}).add(label)
                if not joint:
                    self.joint[slot].discard(line)
            if blind:
                self.blind[slot].add(line)
        for slot, rivalled in self.clashes.items():
            for line in rivalled:
                del by[slot][line]
        self.settled = by.pop(SETTLED, {})
        self.by = {annotator: own for annotator, own in sorted(by.items()) if own}

    def seen_by(self, annotator: str) -> dict[int, Label]:
        """Nobody is shown a colleague's labels, nor suggestions that were learned from them."""
        return self.by.get(annotator, {}) | self.settled

    def opinions(self, line: int) -> Iterator[tuple[str, Label]]:
        """Each person's labels for the line, and any rival settlements."""
        yield from ((who, own[line]) for who, own in self.by.items() if line in own)
        for who, own in sorted(self.clashes.items()):
            yield from ((who, label) for label in own.get(line, ()))

    def clashes_of(self, annotator: str) -> set[int]:
        return self.clashes.get(annotator, {}).keys() - self.settled.keys()

    @cached_property
    def touched(self) -> set[int]:
        return set(self.settled).union(*self.by.values(), *self.clashes.values())

    @cached_property
    def disputed(self) -> set[int]:
        first: dict[int, Label] = {}
        pairs = (pair for own in self.by.values() for pair in own.items())
        differing = {line for line, label in pairs if first.setdefault(line, label) != label}
        return differing.union(*self.clashes.values()) - self.settled.keys()

    @cached_property
    def agreed(self) -> dict[int, Label]:
        """What figures, exports and saved models rest on: the settled and undisputed labels."""
        pairs = (pair for own in self.by.values() for pair in own.items())
        return {line: label for line, label in pairs if line not in self.disputed} | self.settled

    def blind_label(self, line: int) -> Label | None:
        """The label that was given with no suggestion in sight, unless two such are in dispute."""
        given = {x for who, x in self.opinions(line) if line in self.blind[who]}
        if line in self.settled and (line in self.blind[SETTLED] or self.settled[line] in given):
            return self.settled[line]
        return given.pop() if len(given) == 1 else None


def write_decisions(db: Database, action: int, word: int, decisions: Sequence[Decision]) -> None:
    """At most one for each line and person."""
    follows = displace(db, DECISIONS, [d.place for d in decisions])
    db.executemany(
        "INSERT INTO decisions (action, word, line, annotator, settles, verdict, sense, blind, "
        "named, dated, joint, follows, stands) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)",
        (
            (
                *(action, word, d.line, d.annotator, d.settles),
                *(("sense", d.label) if isinstance(d.label, int) else (d.label or "cleared", None)),
                *(d.blind, d.named, d.dated, d.joint, follows.get(d.place, "")),
            )
            for d in decisions
        ),
    )
