"""Rows in JSON: an object on each line, or an array of objects or of strings."""

import io
import json
import logging
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.escaping import JSON_DECODER
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import LONGEST_LINE, decode_blocks
from polyseme.formats.tables import TableRow, Wanted, header_roles, is_header

logger = logging.getLogger(__name__)

DEEPEST = 200
_SHORT = 64
_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')
_SPACE = re.compile(r"[\s\ufeff]*")
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_TOO_DEEP = f"the JSON is nested too deeply. The limit is {DEEPEST} levels."
_ADVICE = "Write one object on each line, or an array of them. For prose, add --input-format text."


def is_json(head: str) -> bool:
    return bool(_START.match(head))


class _JsonExtent:
    """How far an object, an array or a string reaches, by its brackets and quotation marks."""

    def __init__(self) -> None:
        self.length = self.depth = 0
        self.is_whole = self._is_escaped = False
        self._n_quotes = 0

    def add(self, block: str) -> None:
        if not block:
            return
        plain = _ESCAPE.sub("__", "_" + block[1:] if self._is_escaped else block)
        self._is_escaped = plain.endswith("\\")
        codes = np.frombuffer(plain.encode("ascii", "replace"), np.uint8)
        n_quotes = self._n_quotes + np.cumsum(codes == ord('"'))
        is_outside = n_quotes % 2 == 0
        steps = np.isin(codes, list(b"[{")).astype(int) - np.isin(codes, list(b"]}"))
        depths = self.depth + np.cumsum(steps * is_outside)
        ends = np.flatnonzero(is_outside & (depths <= 0))
        self.is_whole = bool(len(ends))
        last = int(ends[0]) if self.is_whole else len(block) - 1
        self.length += last + 1
        self.depth, self._n_quotes = int(depths[last]), int(n_quotes[last])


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
        block = next(self._blocks, None)
        self._text, self._position = self._text[self._position :] + (block or ""), 0
        return block is not None

    def _hold_value(self) -> None:
        """Reads to the value's end. Parsing it to find that could take gigabytes."""
        extent, blocks = _JsonExtent(), []
        for block in chain([self._text[self._position :]], self._blocks):
            blocks.append(block)
            extent.add(block)
            if extent.depth > DEEPEST:
                raise self.error(_TOO_DEEP)
            if extent.length > LONGEST_LINE:
                raise self.error(
                    f"a value is over {LONGEST_LINE:,} characters long, the limit. "
                    "Write one object on each line."
                )
            if extent.is_whole:
                break
        self._text, self._position = "".join(blocks), 0

    def _move_to(self, position: int) -> None:
        passed = self._text[self._position : position]
        self.line += passed.count("\n") or (passed.count("\r") if position < len(self._text) else 0)
        self._position = position

    def next_character(self) -> str:
        """The next character after any white space; empty at the end of the text."""
        while True:
            self._move_to(next(_SPACE.finditer(self._text, self._position)).end())
            # A number or a word such as `null` must not be cut by the end of what is held.
            if self._position + _SHORT < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def skip(self, character: str) -> bool:
        if is_next := self.next_character() == character:
            self._position += 1
        return is_next

    def take(self, is_held: bool = False) -> Any:
        try:
            value, end = JSON_DECODER.raw_decode(self._text, self._position)
        except RecursionError:
            raise self.error(_TOO_DEEP) from None
        except json.JSONDecodeError as error:
            is_cut = error.pos > len(self._text) - 10 or error.msg.startswith("Unterminated")
            if is_held or not is_cut:
                cause = f"not JSON ({error.msg}). {_ADVICE}"
                raise self.error(cause, self._lines_to(error)) from None
            self._hold_value()
            return self.take(is_held=True)
        except ValueError:
            raise self.error("a number has too many digits. Put it in quotes.") from None
        if _depth(value) > DEEPEST:
            raise self.error(_TOO_DEEP)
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


def read_json(
    stream: io.BufferedReader, options: ReadOptions, wanted: Wanted
) -> Iterator[TableRow]:
    """Odd items are passed over and counted, unless there are no others."""
    header: list[str] = []
    roles: dict[str, int] = {}
    first_fault, n_odd, has_rows = "", 0, False
    for number, place, record in _unwrapped(stream, options, wanted):
        fields = {"text": record} if isinstance(record, str) else record
        if isinstance(fields, dict) and list(fields) != header:
            header = list(fields)
            roles = options.roles(header)
        if not isinstance(fields, dict):
            fault = "each item must be an object or a string."
        elif not is_header(roles, options, wanted):
            fault = f"its fields are {header[:20]}. {wanted.advice}"
        else:
            row = TableRow(stream.name, number, header, list(fields.values()), roles)
            fault = row.nested_text
        if fault:
            first_fault, n_odd = first_fault or f"{place}: {fault}", n_odd + 1
            continue
        if not has_rows:
            header_roles(stream.name, header, options)
        has_rows = True
        yield row
    if n_odd and not has_rows:
        raise InputError(f"{stream.name}, {first_fault}")
    if n_odd:
        logger.warning("%s: %d row(s) are not read, such as %s", stream.name, n_odd, first_fault)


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
