"""Turn what a person does on the page into decisions, and record whether each was blind."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from polyseme.annotation.actions import Author, refuse_unseen
from polyseme.annotation.database import Database
from polyseme.annotation.labels import Decision, Label, Recorded, decisions_on
from polyseme.annotation.samples import sampled_among
from polyseme.annotation.senses import Senses
from polyseme.annotation.standing import SETTLED


@dataclass(frozen=True)
class Decided:
    """Only the decisions that change a line. `replaced` counts those that take a label's place."""

    decisions: list[Decision]
    replaced: int


def decide(
    db: Database,
    author: Author,
    senses: Senses,
    labels: Mapping[int, Label | None],
    *,
    settles: bool = False,
    blind: bool | None = None,
) -> Decided:
    """Raises if the author's own label, or a settlement, has changed since they last looked.

    `blind` is whether the page showed the lines without suggestions. If it does not say, that is
    so for the lines that were in the sample when the author last looked.
    """
    history: dict[int, list[Recorded]] = defaultdict(list)
    for earlier in decisions_on(db, senses, labels):
        history[earlier.line].append(earlier)
    drawn, sampled = sampled_among(db, senses.word, labels, author.seen)
    decisions, replaced, overridden = [], 0, set()
    for line, label in labels.items():
        standing = [d for d in history[line] if d.stands and d.label is not None]
        # A settled line shows its settled label to everyone, so that is the one to change.
        is_settling = settles or any(d.slot == SETTLED for d in standing)
        shown = {
            d.label for d in standing if d.slot == (SETTLED if is_settling else author.annotator)
        }
        if shown == {label} - {None}:
            continue
        own = [d for d in history[line] if d.slot in (author.annotator, SETTLED)]
        # Whoever saw a suggestion, or a label that was given beside one, is blind no longer.
        in_sight = [d for d in own if d in standing or d.action > drawn > 0]
        is_blind = (line in sampled if blind is None else blind) and all(
            d.blind for d in (standing if settles else in_sight)
        )
        decisions.append(Decision(line, author.annotator, label, is_settling, is_blind))
        overridden |= {d.action for d in own}
        replaced += bool(shown)
    refuse_unseen(
        db, author, overridden, "this line has" if len(labels) == 1 else "some lines have"
    )
    return Decided(decisions, replaced)
