"""JSON: a line, or an item of an array, for each sentence or row."""

from collections.abc import Iterable
from typing import TextIO

from polyseme.base.result_text import sentence_text
from polyseme.base.results import Tagged
from polyseme.formats.jsonl import json_lines, result_lines
from polyseme.formats.writers import rows


def write_lines(tagged: Iterable[Tagged], stream: TextIO) -> None:
    stream.writelines(sentence_text(*line) + "\n" for line in result_lines(tagged))


def write_array(tagged: Iterable[Tagged], stream: TextIO) -> None:
    rows.write_json_array(json_lines(tagged), stream)
