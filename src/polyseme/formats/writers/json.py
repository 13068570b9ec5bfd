"""JSON: a line, or an item of an array, for each sentence or row."""

from collections.abc import Callable, Iterable
from itertools import chain, pairwise
from typing import Any, TextIO

from polyseme.base.result_text import sentence_text
from polyseme.base.results import Tagged
from polyseme.formats.jsonl import json_lines, result_lines
from polyseme.formats.writers import rows


def write_lines(
    tagged: Iterable[Tagged], stream: TextIO, closing: Callable[[int], dict[str, Any]] | None = None
) -> None:
    """`closing` is told how many lines there were, and gives more fields for the last."""
    lines = result_lines(tagged)
    if closing is None:
        stream.writelines(sentence_text(*line) + "\n" for line in lines)
        return
    for n, (own, following) in enumerate(pairwise(chain(lines, [None])), 1):
        assert own
        line, more = own
        stream.write(sentence_text(line, more if following else more | closing(n)) + "\n")


def write_array(tagged: Iterable[Tagged], stream: TextIO) -> None:
    rows.write_json_array(json_lines(tagged), stream)
