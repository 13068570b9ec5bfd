"""Bytes into text, as a stream."""

import codecs
import io
import logging
import re
from collections.abc import Iterator

from polyseme.base.errors import InputError

logger = logging.getLogger(__name__)

LONGEST_LINE = 1 << 25
_BLOCK_BYTES = 1 << 16
_LEGACY_ENCODINGS = ["cp1252", "cp1251"]
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2,3}")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)")
_ADVICE = "Save the file as UTF-8, or name its encoding with --encoding."


def first_encoding(head: bytes, named: str | None = None) -> str:
    """What a file's start says of its encoding. A byte-order mark is not part of the text."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if named and not head.startswith(codecs.BOM_UTF8):
        try:
            "".encode(named)
        except LookupError:
            raise InputError(f"Unknown encoding '{named}'. Try utf-8, cp1250 or gbk.") from None
        return named
    # In unmarked UTF-16, the spaces and line ends have their zero bytes all on one side.
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(20 * min(even, odd), len(head) // 50, 1):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8-sig"


def _legacy_encoding(raw: bytes) -> str | None:
    """Windows-1252 or -1251, unless the bytes look like damaged UTF-8 or like neither."""
    from charset_normalizer import from_bytes

    rest, n_characters = _UTF8_CHARACTER.subn(b"", raw)
    if n_characters >= sum(byte > 127 for byte in rest):
        return None
    telling = b"\n".join(line for line in raw.splitlines() if not line.isascii())
    match = from_bytes(telling, cp_isolation=_LEGACY_ENCODINGS).best()
    return match.encoding if match else None


def decode_blocks(stream: io.BufferedReader, encoding: str | None = None) -> Iterator[str]:
    """The text of an opened file, block by block, with its line ends untouched."""
    head = stream.peek()
    current = first_encoding(head, encoding)
    may_be_legacy = not encoding and current == "utf-8-sig" and head[:3] != codecs.BOM_UTF8
    decoder = codecs.getincrementaldecoder(current)()
    line = 1
    while True:
        raw = stream.read(_BLOCK_BYTES)
        try:
            block = decoder.decode(raw, final=not raw)
        except UnicodeError as error:
            unread = getattr(error, "object", raw)
            legacy = _legacy_encoding(unread) if may_be_legacy and b"\0" not in unread else None
            if legacy is None:
                line += unread[: getattr(error, "start", 0)].count(b"\n")
                name = current.removesuffix("-sig").upper()
                raise InputError(
                    f"{stream.name}, line {line}: not {name} text. {_ADVICE}"
                ) from None
            logger.warning(
                "%s is not UTF-8, and is read as Windows-%s. If that is wrong, use --encoding.",
                stream.name,
                legacy.removeprefix("cp"),
            )
            current, decoder = legacy, codecs.getincrementaldecoder(legacy)()
            block = unread.decode(legacy)
        if "\0" in block:
            line += block.count("\n", 0, block.index("\0"))
            raise InputError(
                f"{stream.name}, line {line}: a NUL byte, so this is not text. {_ADVICE}"
            )
        may_be_legacy = may_be_legacy and block.isascii()
        line += block.count("\n")
        yield block
        if not raw:
            return


def whole_lines(stream: io.BufferedReader, encoding: str | None = None) -> Iterator[str]:
    """Each line with its own line end, be that LF, CRLF or CR."""
    count, length = 0, 0
    begun: list[str] = []
    for block in decode_blocks(stream, encoding):
        # A final CR may be half of a CRLF, so it waits for the next block.
        cut = max(block.rfind("\n"), block.rfind("\r", 0, -1)) + 1
        if cut:
            lines = _LINE.findall("".join([*begun, block[:cut]]))
            count, length, begun = count + len(lines), 0, []
            yield from lines
        begun.append(block[cut:])
        length += len(block) - cut
        if length > LONGEST_LINE:
            raise InputError(
                f"{stream.name}, line {count + 1}: longer than {LONGEST_LINE:,} characters, "
                "the limit for this format."
            )
    yield from io.StringIO("".join(begun), newline="")


def numbered_lines(
    stream: io.BufferedReader, encoding: str | None = None
) -> Iterator[tuple[int, str]]:
    """Each line with its number, counted from 1, and without its line end."""
    return enumerate((line.rstrip("\r\n") for line in whole_lines(stream, encoding)), 1)
