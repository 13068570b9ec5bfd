"""One line of JSON for each sentence, or for each row of a table."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from polyseme.base.results import Prediction, Tagged, TaggedSentence
from polyseme.base.text import Sentence
from polyseme.formats.tables import TableRow

# On the last line, it names the option by which `tag` left lines out.
SELECTION_FIELD = "selection"


def json_lines(tagged: Iterable[Tagged]) -> Iterator[dict[str, Any]]:
    return (line.to_dict() | more for line, more in result_lines(tagged))


def result_lines(tagged: Iterable[Tagged]) -> Iterator[tuple[TaggedSentence, dict[str, Any]]]:
    """A row's other cells are under `columns`, and all else that is known under `metadata`."""
    for row, group in groupby(tagged, _row):
        if row is None:
            yield from ((as_result(*pair), {}) for pair in group)
            continue
        parts = list(group)
        first, columns = parts[0][0], row.columns_besides("sentence")
        targets = [target for _, own in parts for target in own]
        line = TaggedSentence(first.source, row["sentence"], 0, targets)
        others = {key: value for key, value in first.metadata.items() if key not in columns}
        yield line, {"columns": columns} | ({"metadata": others} if others else {})


def as_result(sentence: Sentence, targets: list[Prediction]) -> TaggedSentence:
    return TaggedSentence(
        sentence.source, sentence.text, sentence.start, targets, sentence.metadata
    )


def _row(pair: Tagged) -> TableRow | None:
    return pair[0].origin if isinstance(pair[0].origin, TableRow) else None
