"""Rows in JSON: an object on each line, or an array of objects or of strings."""

import io
import json
import logging
import re
from collections.abc import Iterator
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.escaping import JSON_DECODER
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import LONGEST_LINE, decode_blocks
from polyseme.formats.tables import Row, Wanted, header_roles, is_header

logger = logging.getLogger(__name__)

DEEPEST = 200
_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')
_SPACE = re.compile(r"[\s\ufeff]*")
_ADVICE = "Write one object on each line, or an array of them. For prose, add --input-format text."


def is_json(head: str) -> bool:
    return bool(_START.match(head))


class _Values:
    """Holds no more of the text than the value that is being read."""

    def __init__(self, stream: io.BufferedReader, encoding: str | None) -> None:
        self._blocks = decode_blocks(stream, encoding)
        self._name = stream.name
        self._text, self._position = "", 0
        self.line = 1

    def error(self, cause: str, lines_on: int = 0) -> InputError:
        return InputError(f"{self._name}, line {self.line + lines_on}: {cause}")

    def _read_more(self) -> bool:
        """Doubles what is held, so that a long value is parsed only a few times."""
        rest = self._text[self._position :]
        blocks, length = [rest], 0
        while length <= len(rest) and (block := next(self._blocks, None)) is not None:
            blocks.append(block)
            length += len(block)
        self._text, self._position = "".join(blocks), 0
        return length > 0

    def _move_to(self, position: int) -> None:
        passed = self._text[self._position : position]
        self.line += passed.count("\n") or (passed.count("\r") if position < len(self._text) else 0)
        self._position = position

    def next_character(self) -> str:
        """Empty at the end."""
        while True:
            self._move_to(next(_SPACE.finditer(self._text, self._position)).end())
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def skip(self, character: str) -> bool:
        if is_next := self.next_character() == character:
            self._position += 1
        return is_next

    def take(self) -> Any:
        while True:
            try:
                value, end = JSON_DECODER.raw_decode(self._text, self._position)
            except RecursionError:
                raise self.error("the JSON is nested too deeply.") from None
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._text) - 10 or error.msg.startswith("Unterminated")
                if is_cut and len(self._text) - self._position > LONGEST_LINE:
                    raise self.error(f"a value is over {LONGEST_LINE:,} characters long.") from None
                lines_on = self._lines_to(error)
                if not (is_cut and self._read_more()):
                    raise self.error(f"not JSON ({error.msg}). {_ADVICE}", lines_on) from None
            except ValueError:
                raise self.error("a number has too many digits. Put it in quotes.") from None
            else:
                if _depth(value) > DEEPEST:
                    raise self.error("the JSON is nested too deeply.")
                self._move_to(end)
                return value

    def _lines_to(self, error: json.JSONDecodeError) -> int:
        """A line that stops short is noticed only on the next."""
        return error.doc[self._position : error.pos].rstrip().count("\n")


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [one for one in level if isinstance(one, list | dict)]:
        level = [
            inner for one in level for inner in (one.values() if isinstance(one, dict) else one)
        ]
        depth += 1
    return depth


def _records(values: _Values) -> Iterator[tuple[int, str, Any]]:
    """Each with its number and its place: a line's in JSONL, and an item's in an array."""
    number, is_lines = 0, values.next_character() != "["
    while values.next_character():
        if is_lines or not values.skip("["):
            line = values.line
            if values.next_character() != "{":
                raise values.error(f"each line must be a JSON object, in braces. {_ADVICE}")
            number = max(line, number + 1)
            yield number, f"line {line}", values.take()
            continue
        while not values.skip("]"):
            number += 1
            yield number, f"item {number}", values.take()
            if not values.skip(",") and values.next_character() != "]":
                raise values.error(
                    "not JSON: a comma or the closing ] is missing. Is it cut short?"
                )


def read_json(stream: io.BufferedReader, options: ReadOptions, wanted: Wanted) -> Iterator[Row]:
    header: list[str] = []
    roles: dict[str, int] = {}
    for number, place, record in _unwrapped(stream, options, wanted):
        fields = {"text": record} if isinstance(record, str) else record
        if not isinstance(fields, dict):
            raise InputError(f"{stream.name}, {place}: each item must be an object or a string.")
        if not roles or list(fields) != header:
            header = list(fields)
            roles = options.roles(header) if roles else header_roles(stream.name, header, options)
        if not is_header(roles, options, wanted):
            raise InputError(
                f"{stream.name}, {place}: its fields are {header[:20]}. {wanted.advice}"
            )
        row = Row(stream.name, number, header, list(fields.values()), roles)
        row.refuse_nested_text()
        yield row


def _unwrapped(
    stream: io.BufferedReader, options: ReadOptions, wanted: Wanted
) -> Iterator[tuple[int, str, Any]]:
    """An export is often one object, with its rows in a field: {"messages": [...]}."""
    values = _Values(stream, options.encoding)

    def is_row(record: Any) -> bool:
        return isinstance(record, dict) and is_header(options.roles(list(record)), options, wanted)

    for position, (number, place, record) in enumerate(_records(values)):
        if position or not isinstance(record, dict) or is_row(record) or values.next_character():
            yield number, place, record
            continue
        lists = [
            key for key, own in record.items() if isinstance(own, list) and any(map(is_row, own))
        ]
        if len(lists) != 1:
            yield number, place, record
            continue
        logger.warning("%s: the rows are those of its field '%s'.", stream.name, lists[0])
        yield from ((n, f"item {n}", item) for n, item in enumerate(record[lists[0]], 1))
