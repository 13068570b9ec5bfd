"""Escape users' text for terminals, JSON and HTML."""

import html
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TextIO, cast

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# `json` cannot write a number as it was spelt, so it writes a string that no text could match.
_NUMERAL_MARK = os.urandom(16).hex()
_MARKED_NUMERAL = re.compile(f'"{_NUMERAL_MARK}([^"]*)"')


@dataclass(frozen=True)
class Numeral:
    """A number whose spelling a float would change: 1.10, 1e999."""

    text: str

    def __str__(self) -> str:
        return self.text


JSON_DECODER = json.JSONDecoder(
    parse_float=lambda text: float(text) if repr(float(text)) == text else Numeral(text),
    # Python writes these, but they are not JSON.
    parse_constant=lambda name: (
        None if name == "NaN" else Numeral(name.replace("Infinity", "1e999"))
    ),
)


def _marked(value: object) -> str:
    if not isinstance(value, Numeral):
        raise TypeError(f"{type(value).__name__} cannot be written as JSON")
    return _NUMERAL_MARK + value.text


def printable(text: str) -> str:
    """The text with its control characters escaped, so that it cannot send a terminal commands."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


class _Inert:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        self._stream.write(printable(text.replace("\r\n", "\n")))

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)


def inert(stream: TextIO) -> TextIO:
    """The stream, made to escape control characters if it is a terminal."""
    return cast(TextIO, _Inert(stream)) if stream.isatty() else stream


def json_text(value: Any, indent: int | None = None) -> str:
    """Readable JSON, in which nothing acts as a line break or a terminal command."""
    text = json.dumps(
        value, ensure_ascii=False, check_circular=False, indent=indent, default=_marked
    )
    text = _MARKED_NUMERAL.sub(r"\1", text)
    if text.isascii() and "\x7f" not in text:
        return text
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def html_text(text: str) -> str:
    return html.escape(printable(text.replace("\r\n", "\n")))
