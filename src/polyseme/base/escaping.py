"""Users' text stays text, in a terminal, in JSON and in HTML."""

import html
import json
import re
from typing import Any

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With control characters spelt out, so that a file cannot send a terminal commands."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def json_text(value: Any, indent: int | None = None) -> str:
    """Readable JSON, in which nothing acts as a line break or a terminal command."""
    text = json.dumps(value, ensure_ascii=False, check_circular=False, indent=indent)
    if text.isascii() and "\x7f" not in text:
        return text
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def html_text(text: str) -> str:
    return html.escape(printable(text.replace("\r\n", "\n")))
