"""Whose label a sheet's row is, and whether it may take the place of one that is in the project."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from polyseme.annotation.actions import TIME_FORMAT, tidy_name
from polyseme.annotation.database import Database
from polyseme.annotation.exports import CONFIRMED, SUGGESTED
from polyseme.annotation.labels import VERDICTS, Decision, Label, Recorded, decisions_on
from polyseme.annotation.samples import sampled_among
from polyseme.annotation.senses import Senses, name_key
from polyseme.annotation.standing import SETTLED
from polyseme.base.plurals import counted
from polyseme.formats.tables import TableRow

_NAMED_ROWS = 10
_REASONS = {
    "model": "as a language model decided them",
    "older": "as the project has a later decision by the same person",
    "settled": "as they would replace another person's settlement",
    "colleague": "as they would replace a colleague's label. To make them yours, put your name "
    "under annotator",
    "namesake": "as they would replace labels that you gave here. If a colleague used your name, "
    "give their own (--rename). If the copy was yours, merge it",
}


@dataclass(frozen=True)
class Claim:
    """What a row says of its line's label. `label` is empty if it gives none.

    A row that is just as an export wrote it has a `time`, and one that someone typed has none.
    """

    row: int
    label: str
    authors: tuple[str, ...] = ()
    time: str | None = None
    sense_uid: str = ""
    settles: bool | None = None
    blind: bool = False
    by_model: bool = False

    @classmethod
    def of(cls, row: TableRow, cells: Mapping[str, str], renamed: Mapping[str, str]) -> "Claim":
        def cell(name: str) -> str:
            return " ".join(cells.get(name, "").split())

        sense, status = " ".join(row["sense"].split()), cell("status")
        if row["decided_by"].strip():
            return cls(row.number, "", by_model=True)
        # An exported suggestion is no label, unless someone has put another sense in its place.
        if status == SUGGESTED and name_key(sense) == name_key(cell("suggestion") or sense):
            return cls(row.number, "")
        is_verdict = not sense and status in VERDICTS.values()
        uid, _, exported = cell("sense_uid").partition(" ")
        if "sense_uid" in cells:
            is_exported = status == CONFIRMED and name_key(sense) == name_key(exported)
        else:
            # Earlier releases wrote the name, or the key of a sense that was not renamed.
            is_exported = status == CONFIRMED and (sense == cell("name") or "%" in sense)
        names = [tidy_name(n, "An annotator's name") for n in cell("annotator").split("; ") if n]
        return cls(
            row.number,
            status if is_verdict else sense,
            tuple(dict.fromkeys(renamed.get(name, name) for name in names)),
            _time(cell("time")) if is_exported or is_verdict else None,
            uid if is_exported else "",
            settles=cell("settled") == "yes" if "settled" in cells else None,
            # An export shows no suggestion for the sample's open lines.
            blind=(cell("sample"), status, cells.get("suggestion")) == ("yes", "", ""),
        )


def _time(text: str) -> str | None:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).strftime(TIME_FORMAT)


def named_rows(numbers: Sequence[int]) -> str:
    named = ", ".join(map(str, numbers[:_NAMED_ROWS])) + ", …" * (len(numbers) > _NAMED_ROWS)
    return f"{counted(len(numbers), 'row')} ({named})"


class SheetLabels:
    """Turns a sheet's claims into decisions, and keeps count of what that changes."""

    def __init__(self, importer: str) -> None:
        self._importer = importer
        self.given: Counter[str] = Counter()
        self._replaced: Counter[str] = Counter()
        self._left_out: dict[str, dict[int, None]] = defaultdict(dict)

    def leave_out(self, claim: Claim, reason: str) -> None:
        self._left_out[reason][claim.row] = None

    def decisions(
        self, db: Database, senses: Senses, claims: Sequence[tuple[int, Claim, Label]]
    ) -> list[Decision]:
        """Each of the `claims` comes with its line, and with what its label means here."""
        lines = {line for line, _, _ in claims}
        history: dict[tuple[int, str], list[Recorded]] = defaultdict(list)
        for earlier in decisions_on(db, senses, lines):
            if not earlier.undone:
                history[earlier.line, earlier.slot].append(earlier)
        _, sampled = sampled_among(db, senses.word, lines)
        decisions: dict[tuple[int, str], Decision] = {}
        for line, claim, label in claims:
            settled = {d.label for d in history[line, SETTLED] if d.stands}
            # Earlier releases exported a settlement as its maker's own label.
            settles = bool(
                claim.time and label in settled if claim.settles is None else claim.settles
            )
            own, is_refused = [], False
            for who in claim.authors or (self._importer,):
                earlier_ones = history[line, SETTLED if settles else who]
                standing = [d for d in earlier_ones if d.stands]
                if {d.label for d in standing} == {label}:
                    continue
                if reason := self._objection(claim, who, label, earlier_ones):
                    self.leave_out(claim, reason)
                    is_refused = True
                    continue
                is_blind = claim.blind and line in sampled and all(d.blind for d in earlier_ones)
                own.append(Decision(line, who, label, settles, is_blind, who, claim.time))
                self._replaced[who] += any(d.label is not None for d in standing)
            # A typed label that a colleague does not take is a disagreement, which κ must count.
            is_joint = len(claim.authors) > 1 and bool(claim.time or not is_refused)
            decisions |= {decision.place: replace(decision, joint=is_joint) for decision in own}
        self.given.update(decision.annotator for decision in decisions.values())
        return list(decisions.values())

    def _objection(
        self, claim: Claim, who: str, label: Label, earlier_ones: Sequence[Recorded]
    ) -> str | None:
        standing = [d for d in earlier_ones if d.stands]
        if not standing:
            return None
        if any(d.annotator != who for d in standing):
            return "settled"
        # A row of several people has only the latest of their times.
        is_joint = len(claim.authors) > 1
        if claim.time and (
            any(d.time > claim.time for d in standing)
            or any(d.label == label and (d.time == claim.time or is_joint) for d in earlier_ones)
        ):
            return "older"
        if not any(d.is_first_hand for d in standing):
            return None
        if who == self._importer:
            return "namesake" if claim.time else None
        return None if claim.time and not is_joint else "colleague"

    def notes(self) -> Iterator[str]:
        for reason, rows in self._left_out.items():
            yield f"Labels left out in {named_rows(list(rows))}, {_REASONS[reason]}."
        for who, n in sorted(self.given.items()):
            if self._replaced[who] or who != self._importer:
                old = f", in place of {counted(self._replaced[who], 'earlier label')} of theirs"
                yield f"{who} gets {counted(n, 'label')}{old * bool(self._replaced[who])}."
