"""One line of JSON for each sentence, or for each row of a table."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from polyseme.base.results import Tagged, TaggedSentence
from polyseme.formats.tables import Row


def json_lines(tagged: Iterable[Tagged]) -> Iterator[dict[str, Any]]:
    for row, group in groupby(tagged, _row):
        sentences = (TaggedSentence(s.source, s.text, s.start, targets) for s, targets in group)
        if row is None:
            yield from (sentence.to_dict() for sentence in sentences)
            continue
        parts = list(sentences)
        targets = [target for part in parts for target in part.targets]
        whole = TaggedSentence(parts[0].source, row["sentence"], 0, targets)
        yield whole.to_dict() | {"columns": row.columns_besides("sentence")}


def _row(pair: Tagged) -> Row | None:
    return pair[0].origin if isinstance(pair[0].origin, Row) else None
