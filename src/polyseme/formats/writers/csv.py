"""A concordance: a row for each target, which a user can sort, correct and train on."""

import csv
import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from typing import TextIO

from polyseme.base.results import Tagged
from polyseme.formats.delimited import as_text_cell
from polyseme.formats.tables import Row
from polyseme.formats.workbook import cell_text

_COLUMNS = (
    "source", "left", "word", "right", "sense", "confidence", "lemma", "pos", "name",
    "definition", "basis", "start", "end",
)  # fmt: skip
# Of each side. Spreadsheets cut longer cells, and a sentence can run to pages.
_LONGEST_CONTEXT = 2000
_SPACES = re.compile(r"\s+")


def write(tagged: Iterable[Tagged], stream: TextIO) -> None:
    """Rows wait in a scratch file, as the header is known only once every sheet has been read."""
    header = dict.fromkeys(_COLUMNS)
    with tempfile.TemporaryFile("w+") as waiting:
        for cells in _rows(tagged):
            header |= dict.fromkeys(cells)
            waiting.write(json.dumps(cells) + "\n")
        waiting.seek(0)
        writer = csv.writer(stream)
        writer.writerow(map(as_text_cell, header))
        for cells in map(json.loads, waiting):
            writer.writerow(as_text_cell(cells.get(name, "")) for name in header)


def _rows(tagged: Iterable[Tagged]) -> Iterator[dict[str, str]]:
    for sentence, targets in tagged:
        kept = _kept_columns(sentence.origin) if isinstance(sentence.origin, Row) else {}
        for target in targets:
            start, end = target.start - sentence.start, target.end - sentence.start
            left = sentence.text[max(start - _LONGEST_CONTEXT, 0) : start]
            right = sentence.text[end : end + _LONGEST_CONTEXT]
            own = (
                sentence.source,
                *(_SPACES.sub(" ", text) for text in (left, target.text, right)),
                target.sense,
                None if target.confidence is None else f"{target.confidence:.3f}",
                target.lemma,
                target.pos,
                target.name,
                target.definition,
                target.basis,
                target.start,
                target.end,
            )
            yield dict(zip(_COLUMNS, map(cell_text, own), strict=True)) | kept


def _kept_columns(row: Row) -> dict[str, str]:
    """A column that is named like one of ours gets a prefix."""
    return {
        f"input {name}" if name.casefold() in _COLUMNS else name: (
            json.dumps(value, ensure_ascii=False)
            if isinstance(value, list | dict)
            else cell_text(value)
        )
        for name, value in row.columns_besides("sentence").items()
    }
