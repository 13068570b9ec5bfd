"""JSON lines."""

from collections.abc import Iterable
from typing import TextIO

from polyseme.base.escaping import json_text
from polyseme.base.results import Tagged
from polyseme.formats.jsonl import json_lines


def write(tagged: Iterable[Tagged], stream: TextIO) -> None:
    stream.writelines(json_text(line) + "\n" for line in json_lines(tagged))
