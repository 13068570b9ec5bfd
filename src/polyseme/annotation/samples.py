"""A word's random sample: lines that chance chose, and that the model never learns from."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyseme.annotation.actions import IN_ORDER, LIVE, Author, record
from polyseme.annotation.database import IN_LIST, Database, column, insert, json_list
from polyseme.base.errors import InputError
from polyseme.base.plurals import counted


@dataclass(frozen=True)
class RandomSample:
    """`frame` has every line that could have been drawn, shuffled, with its suggestion then.

    The suggestions are kept since later ones are better on the lines that were learned from than
    on the sample, and correcting those by the sample would overshoot.
    """

    id: int
    size: int
    frame: dict[int, int | None]
    lines: list[int]

    @cached_property
    def members(self) -> frozenset[int]:
        return frozenset(self.lines)


def latest_draw(db: Database, word: int) -> tuple[int, int]:
    """The frame and size of the word's sample, or zeros. Of two enlargements, the larger holds."""
    query = f"SELECT frame, size FROM samples {LIVE} WHERE samples.word = ? {IN_ORDER}"
    draws = [(0, 0), *db.execute(query, (word,))]
    frame = draws[-1][0]
    return frame, max(size for own, size in draws if own == frame)


def sampled_among(
    db: Database, word: int, lines: Iterable[int], revision: int | None = None
) -> tuple[int, set[int]]:
    """The action that drew the sample, and those of the lines that were in it at `revision`."""
    frame, size = latest_draw(db, word)
    if frame and revision is not None:
        query = f"SELECT size FROM samples {LIVE} WHERE frame = ? AND action <= ?"
        size = max(column(db, query, frame, revision), default=0)
    query = f"SELECT line FROM frames WHERE frame = ? AND place < ? AND line {IN_LIST}"
    return frame, set(column(db, query, frame, size, json_list(lines)) if size else ())


def read_sample(
    db: Database, word: int, lines: Collection[int], earlier: RandomSample | None = None
) -> RandomSample:
    """The latest one, or else an empty one. `earlier` was read for the same lines."""
    frame, size = latest_draw(db, word)
    if earlier and (earlier.id, earlier.size) == (frame, size):
        return earlier
    query = "SELECT line, suggested FROM frames WHERE frame = ? ORDER BY place"
    places = db.execute(query, (frame,)).fetchall()
    return RandomSample(
        frame,
        size,
        {line: suggested for line, suggested in places if line in lines},
        [line for line, _ in places[:size] if line in lines],
    )


def draw_sample(
    db: Database, author: Author, word: int, size: int, unlabelled: Mapping[int, int | None]
) -> int:
    """From the `unlabelled` lines, with their suggestions. An earlier sample becomes ordinary."""
    if not unlabelled:
        raise InputError("Every line has a label, so there is nothing to draw a sample from.")
    size = min(size, len(unlabelled))
    action = record(db, author, "sample", word, f"Drew a sample of {counted(size, 'line')}")
    shuffled = np.random.default_rng(action).permutation(list(unlabelled)).tolist()
    db.executemany(
        "INSERT INTO frames VALUES (?, ?, ?, ?)",
        ((action, place, line, unlabelled[line]) for place, line in enumerate(shuffled)),
    )
    insert(db, "samples", action=action, word=word, frame=action, size=size)
    return action


def enlarge_sample(
    db: Database,
    author: Author,
    word: int,
    sample: RandomSample,
    more: int,
    labelled: Collection[int],
) -> int:
    if not (added := list(sample.frame)[len(sample.lines) :][:more]):
        raise InputError("There are no more lines to draw for this sample.")
    # Passing over them would leave the hard lines out, as those are the ones that get labelled.
    if any(line in labelled for line in added):
        raise InputError(
            "Some of the next lines in the draw have been labelled since, so the model has learned "
            "from them. Draw a new sample: this one's labels are kept, and count exactly."
        )
    action = record(
        db, author, "sample", word, f"Added {counted(len(added), 'line')} to the sample"
    )
    query = "SELECT place + 1 FROM frames WHERE frame = ? AND line = ?"
    (size,) = db.execute(query, (sample.id, added[-1])).fetchone()
    insert(db, "samples", action=action, word=word, frame=sample.id, size=size)
    return action
