"""Bytes into text, as a stream."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain

from polyseme.base.errors import InputError

logger = logging.getLogger(__name__)

LONGEST_LINE = 1 << 25
BYTE_ORDER_MARK = "\ufeff"
_BLOCK_BYTES = 1 << 16
# Less than a block, so that a file's head and its whole text are mostly detected once.
_SAMPLE_BYTES = 1 << 15
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# What ASCII text never holds. All that comes before it reads the same in any encoding.
_TELLING_BYTE = re.compile(rb"[\0\x80-\xff]")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
# An accent or two is slight evidence, and these encodings are far commoner than their rivals.
_ODDS: dict[str | None, float] = {"cp1252": 3, "cp1251": 1.5}
_DECLARATION = re.compile(rb"(?i)<(?:meta|\?xml)\s[^<>]{0,200}(?:charset|encoding)[^<>]{0,200}>")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)")
_ADVICE = "Save the file as UTF-8, or name its encoding with --encoding."


@lru_cache(1)
def _detected(sample: bytes) -> str:
    from chardet import EncodingEra, detect_all

    era = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC
    guesses = detect_all(sample, True, encoding_era=era, prefer_superset=True, compat_names=False)
    best = max(guesses, key=lambda one: one["confidence"] * _ODDS.get(one["encoding"], 1))
    return best["encoding"] or "utf-8"


def _encoding_of(raw: bytes, named: str | None, head: bytes = b"") -> str | None:
    """The encoding, or None while only ASCII has been seen. `head` is the file's first block."""
    if named and not raw.startswith(_MARKS):
        try:
            "".encode(named)
        except LookupError:
            raise InputError(f"Unknown encoding '{named}'. Try utf-8, cp1250 or gbk.") from None
        return named
    if raw.isascii() and b"\0" not in raw:
        return None
    start = next(_TELLING_BYTE.finditer(raw)).start()
    # The library heeds a declaration at the start of what it is given, and looks at little more.
    declaration = found[0] if (found := _DECLARATION.search(head or raw)) else b""
    sample = raw[max(start - 1000, 0) // 4 * 4 :][:_SAMPLE_BYTES]
    # Loading the library would add a tenth of a second to nearly every run.
    return (
        "utf-8" if not declaration and _is_plain_utf8(sample) else _detected(declaration + sample)
    )


def _is_plain_utf8(sample: bytes) -> bool:
    """Whether it is valid, but for a last character that is cut, and cannot be UTF-16 or ASCII."""
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(sample)
    except UnicodeDecodeError:
        return False
    return not (text.isascii() or text.startswith(BYTE_ORDER_MARK) or _CONTROL.search(sample))


def head_text(stream: io.BufferedReader, encoding: str | None = None) -> str:
    """The start of the text, which stays in the stream."""
    raw = stream.peek()
    text = raw.decode(_encoding_of(raw, encoding) or "ascii", errors="replace")
    return text.removeprefix(BYTE_ORDER_MARK)


def decode_blocks(stream: io.BufferedReader, encoding: str | None = None) -> Iterator[str]:
    """The text of an opened file, block by block, with its line ends untouched."""
    line, mark = 1, BYTE_ORDER_MARK
    try:
        for block in _blocks(stream, encoding):
            line += block.partition("\0")[0].count("\n")
            if "\0" in block:
                raise InputError(
                    f"{stream.name}, line {line}: a NUL byte, so this is not text. {_ADVICE}"
                )
            yield block.removeprefix(mark)
            mark = "" if block else mark
    except UnicodeError as error:
        line += getattr(error, "object", b"")[: getattr(error, "start", 0)].count(b"\n")
        name = getattr(error, "encoding", "charmap").upper().replace("CHARMAP", "valid")
        is_cut = getattr(error, "reason", "") == "unexpected end of data"
        cause = f"{name} that is cut short in a character" if is_cut else f"not {name} text"
        raise InputError(f"{stream.name}, line {line}: {cause}. {_ADVICE}") from None


def _blocks(stream: io.BufferedReader, named: str | None) -> Iterator[str]:
    head = stream.peek()
    while (raw := stream.read(_BLOCK_BYTES)) and not _encoding_of(raw, named, head):
        yield raw.decode("ascii")
    # The block may end in the middle of its only accent.
    raw += stream.read(_BLOCK_BYTES)
    encoding = _encoding_of(raw, named, head) or "utf-8"
    if not named and not encoding.startswith("utf"):
        _refuse_damaged_utf8(raw)
        logger.warning(
            "%s is not UTF-8, and is read as %s. If that is wrong, use --encoding.",
            stream.name,
            encoding.replace("cp125", "Windows-125"),
        )
    rest = iter(partial(stream.read, _BLOCK_BYTES), b"")
    yield from codecs.iterdecode(chain([raw], rest), encoding)


def _refuse_damaged_utf8(raw: bytes) -> None:
    """Refuse UTF-8 with a few bad bytes, as a legacy encoding would garble all the rest."""
    text = raw.decode(errors="replace")
    if len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd"):
        raw.decode()


def whole_lines(stream: io.BufferedReader, encoding: str | None = None) -> Iterator[str]:
    """Each line with its own line end, be that LF, CRLF or CR.

    Files that were joined end to end have byte-order marks at the start of lines, which go.
    """
    return (line.lstrip(BYTE_ORDER_MARK) or "\n" for line in _lines(stream, encoding))


def _lines(stream: io.BufferedReader, encoding: str | None) -> Iterator[str]:
    count, length = 0, 0
    begun: list[str] = []
    for block in decode_blocks(stream, encoding):
        # A final CR may be half of a CRLF, so it waits for the next block.
        cut = max(block.rfind("\n"), block.rfind("\r", 0, -1)) + 1
        if cut:
            lines = _LINE.findall("".join([*begun, block[:cut]]))
            _check_length(len(lines[0].rstrip("\r\n")), stream, count + 1)
            count, length, begun = count + len(lines), 0, []
            yield from lines
        begun.append(block[cut:])
        length += len(block) - cut
        _check_length(length - block.endswith("\r"), stream, count + 1)
    yield from io.StringIO("".join(begun), newline="")


def _check_length(length: int, stream: io.BufferedReader, line: int) -> None:
    if length > LONGEST_LINE:
        raise InputError(
            f"{stream.name}, line {line}: longer than {LONGEST_LINE:,} characters, "
            "the limit for this format."
        )


def numbered_lines(
    stream: io.BufferedReader, encoding: str | None = None
) -> Iterator[tuple[int, str]]:
    """Each line with its number, counted from 1, and without its line end."""
    return enumerate((line.rstrip("\r\n") for line in whole_lines(stream, encoding)), 1)
