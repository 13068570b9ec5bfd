"""A concordance: a row for each target, which a user can sort, correct and train on."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, TextIO

from polyseme.base.escaping import Numeral
from polyseme.base.results import Prediction, Tagged
from polyseme.base.text import Sentence
from polyseme.formats.writers.rows import PLAIN_NUMBER, write_delimited, write_workbook

_FIRST = (
    "source", "left", "word", "right", "sense", "confidence", "lemma", "pos", "name",
    "definition", "basis", "start", "end",
)  # fmt: skip
# These follow the input's own columns, and give way to one of the same name.
_LAST = (
    "query",
    "own_name",
    "synset",
    "supersense",
    "ili",
    "oewn",
    "fit",
    "group",
    "guessed",
    "decided_by",
    "file",
    "folder",
)
_OURS = "polyseme "
# Of each side. Spreadsheets cut longer cells, and a sentence can run to pages.
_LONGEST_CONTEXT = 2000
_SPACES = re.compile(r"\s+")


def write_csv(tagged: Iterable[Tagged], stream: TextIO) -> None:
    write_delimited(concordance_rows(tagged), stream, ",", _FIRST, _in_order)


def write_tsv(tagged: Iterable[Tagged], stream: TextIO) -> None:
    write_delimited(concordance_rows(tagged), stream, "\t", _FIRST, _in_order)


def write_xlsx(tagged: Iterable[Tagged], stream: IO[bytes]) -> None:
    write_workbook(concordance_rows(tagged), stream, _FIRST, _in_order)


def _in_order(header: list[str]) -> list[str]:
    ours = [_OURS + name if _OURS + name in header else name for name in _LAST]
    return [name for name in header if name not in ours] + [name for name in ours if name in header]


def concordance_rows(tagged: Iterable[Tagged]) -> Iterator[dict[str, Any]]:
    for sentence, targets in tagged:
        kept = _kept(sentence.metadata) if targets else {}
        for target in targets:
            last = {name: getattr(target, name) for name in _LAST[:-2]} | {
                "fit": _share(target.fit)
            }
            added = {_OURS + name if name in kept else name: value for name, value in last.items()}
            yield dict(zip(_FIRST, _first_cells(sentence, target), strict=True)) | kept | added


def plain_row(sentence: Sentence, target: Prediction) -> dict[str, Any]:
    """For Python, whose numbers need no rounding."""
    (row,) = concordance_rows([(sentence, [target])])
    plain = {name: str(own) if isinstance(own, Numeral) else own for name, own in row.items()}
    return plain | {"confidence": target.confidence, "fit": target.fit}


def _first_cells(sentence: Sentence, target: Prediction) -> tuple[Any, ...]:
    start, end = target.start - sentence.start, target.end - sentence.start
    left = sentence.text[max(start - _LONGEST_CONTEXT, 0) : start]
    right = sentence.text[end : end + _LONGEST_CONTEXT]
    return (
        sentence.source,
        *(_SPACES.sub(" ", text) for text in (left, target.text, right)),
        target.sense,
        _share(target.confidence),
        target.lemma,
        target.pos,
        target.name,
        target.definition,
        target.basis,
        target.start,
        target.end,
    )


def _share(value: float | None) -> Numeral | None:
    return None if value is None else Numeral(f"{value:.3f}")


def _kept(metadata: Mapping[str, str]) -> dict[str, Any]:
    """A column that is named like one of the first gets a prefix. A year is a number in xlsx."""
    return {
        f"input {name}" if name.casefold() in _FIRST else name: (
            Numeral(value) if PLAIN_NUMBER.fullmatch(value) and value.strip("0.") != "-" else value
        )
        for name, value in metadata.items()
    }
