"""The text of a message in an .eml file, or of each in an mbox."""

import base64
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from email import errors, message_from_bytes, policy
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import count
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.files import named_stream
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import decode_blocks
from polyseme.formats.documents.flow import PARAGRAPH, Omissions
from polyseme.formats.documents.web_pages import page_text
from polyseme.formats.metadata import Part, Piece

LARGEST = 1 << 25
MOST_LINES = 1_000_000
MOST_PARTS = 500
DEEPEST = 20
_LONGEST_HEADER = 4000
_ENVELOPE = re.compile(rb"From \S* .*\d:\d\d.*\d{4}")
_HEADERS = re.compile(r"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++")
# Spaces may be added to a line on its way, and hide a soft line break from the library.
_PADDED_BREAK = re.compile(rb"(?<=\S)=[ \t]++\n")
_DELIMITER = re.compile(rb"^--(.+)", re.MULTILINE)
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)
_FLOWED_END = re.compile(r" \n(?:>+ ?| )?")
# Mail programs give these names to text in the larger sets that hold them.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949"}
_ONE_BYTE_SETS = ("iso-8859", "windows-")
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]")
_CUT_SHORT = (
    errors.CloseBoundaryNotFoundDefect,
    errors.InvalidBase64LengthDefect,
    errors.InvalidBase64PaddingDefect,
)
# A plain form of fewer bytes may only say that the message needs HTML.
_LONGEST_STUB = 300


def is_mail(head: str) -> bool:
    """A memo may begin with From: and Subject:, so a header that only programs write is needed."""
    found = _HEADERS.match(head.replace("\r\n", "\n").replace("\r", "\n"))
    names = set(re.findall(r"^([\w-]+):", found[0].lower(), re.MULTILINE)) if found else set()
    is_sent = not names.isdisjoint(["message-id", "mime-version", "received", "content-type"])
    return "from" in names and (is_sent or bool(_ENVELOPE.match(head[:200].encode())))


def read_mail(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    """Each message of an mbox is a document."""
    omissions = Omissions()
    for number, message in enumerate(messages_in(stream), 1):
        source = f"{stream.name}#{number}" if message.get_unixfrom() else stream.name
        part = Part(source, _metadata(message))
        for text in message_text(message, source, omissions, options.encoding):
            yield part, text
    omissions.report(stream.name)


def messages_in(stream: io.BufferedReader) -> Iterator[Message]:
    # Only a text stream ends lines at a bare CR, as old Macs do. Latin-1 keeps every byte.
    text = io.TextIOWrapper(stream, "latin-1", newline="")
    lines = (line.encode("latin-1") for line in iter(partial(text.readline, LARGEST + 1), ""))
    line = next(lines, b"").removeprefix(b"\xef\xbb\xbf").lstrip() or next(lines, b"")
    is_mbox = bool(_ENVELOPE.match(line[:200]))
    for number in count(1):
        if not line:
            return
        place = f"{stream.name}#{number}" if is_mbox else stream.name
        content, n_lines = bytearray(line), 1
        while len(content) <= LARGEST and n_lines <= MOST_LINES and (line := next(lines, b"")):
            if is_mbox and _ENVELOPE.match(line[:200]):
                break
            content += line
            n_lines += 1
        if len(content) > LARGEST or n_lines > MOST_LINES:
            raise InputError(
                f"{place}: a message has over {LARGEST:,} bytes or {MOST_LINES:,} lines, the "
                "limit. Save it without its attachments."
            )
        yield _parsed(bytes(content), place)


def _parsed(content: bytes, place: str) -> Message:
    n_parts = count(1)

    class LimitedMessage(Message):
        """The parser's time grows with the depth of parts, and with a header's length squared."""

        depth = 0

        def attach(self, payload: Any) -> None:
            payload.depth = self.depth + 1
            if next(n_parts) > MOST_PARTS or payload.depth > DEEPEST:
                raise InputError(
                    f"{place}: a message has over {MOST_PARTS} parts, or they nest over "
                    f"{DEEPEST} deep, the limit."
                )
            super().attach(payload)

        def set_raw(self, name: str, value: str) -> None:
            super().set_raw(name, value[:_LONGEST_HEADER].rstrip())

    if b"\0" in content[:100]:
        raise InputError(f"{place}: this is not mail as it is sent. Try: --input-format text")
    lines = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return message_from_bytes(_PADDED_BREAK.sub(b"=\n", lines), LimitedMessage)


def _metadata(message: Message) -> dict[str, str]:
    raw = {name.lower(): _without_raw_bytes(value) for name, value in message.raw_items()}
    # Read as a subject, any header has its encoded words decoded and is otherwise left alone.
    fields: dict[str, str] = {
        name: " ".join(str(policy.default.header_fetch_parse("subject", raw[name])).split())
        for name in ("from", "to", "subject", "date")
        if name in raw
    }
    with suppress(KeyError, ValueError, OverflowError):
        sent = parsedate_to_datetime(fields["date"])
        # RFC 5322 counts a year of three digits from 1900.
        fields["date"] = sent.replace(sent.year + 1900 * (sent.year < 1000)).isoformat()
    return fields


def _without_raw_bytes(header: str) -> str:
    """Older programs put these in headers, with no word of their encoding."""
    raw = header.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace")


def message_text(
    message: Message, place: str, omissions: Omissions, encoding: str | None = None
) -> Iterator[str]:
    """Every part that a mail program shows in line."""
    for part in _shown(message, omissions):
        text = _decoded(part, place, encoding)
        if part.get_content_subtype() == "html":
            yield from page_text([text], place, omissions)
        else:
            if str(part.get_param("delsp", "")).lower() == "yes":
                text = _FLOWED_END.sub("", text)
            yield _QUOTE_MARKS.sub("", text)
        yield PARAGRAPH
    defects = (defect for part in message.walk() for defect in part.defects)
    omissions["the ends of messages that are cut short"] += any(
        isinstance(defect, _CUT_SHORT) for defect in defects
    )


def _shown(message: Message, omissions: Omissions) -> Iterator[Message]:
    waiting, boundaries = [message], {part.get_boundary() for part in message.walk()} - {None}
    while waiting:
        part = waiting.pop()
        if part.get_content_disposition() == "attachment":
            omissions["attachments"] += 1
        elif part.is_multipart():
            has_epilogue = any(map(str.isalpha, part.epilogue or ""))
            omissions["text after the last part of a message"] += has_epilogue
            inner = [one for one in part.get_payload() if isinstance(one, Message)]
            if part.get_content_subtype() == "alternative":
                inner = _best([one for one in inner if _has_text(one)])
            waiting += reversed(inner)
        elif _is_text(part):
            is_broken = part.get_content_maintype() == "multipart" or _holds(part, boundaries)
            omissions["broken MIME, whose source is taken as text"] += is_broken
            yield part
        else:
            omissions["attachments"] += 1


def _best(forms: list[Message]) -> list[Message]:
    """The first, which the standard has be the plain one, unless it is a stub for a page."""
    if len(forms) > 1 and 0 < (length := len(_payload(forms[0]))) < _LONGEST_STUB:
        pages = (part for part in forms[-1].walk() if part.get_content_type() == "text/html")
        markup = (_payload(page).decode("latin-1") for page in pages)
        if sum(map(len, page_text(markup, "A message", Omissions()))) > 3 * length:
            return forms[-1:]
    return forms[:1]


def _is_text(part: Message) -> bool:
    """A part that is called multipart, and has no boundary, is shown as it is."""
    return part.get_content_type().startswith(("text/plain", "text/html", "multipart/"))


def _holds(part: Message, boundaries: Collection[str | None]) -> bool:
    """Whether its text has a line that was meant to divide parts."""
    lines = _DELIMITER.finditer(_payload(part) if boundaries else b"")
    names = (line[1].rstrip().decode("latin-1") for line in lines)
    return any(name in boundaries or name.removesuffix("--") in boundaries for name in names)


def _has_text(part: Message) -> bool:
    return part.is_multipart() or (_is_text(part) and bool(_payload(part).strip()))


def _payload(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    payload = payload if isinstance(payload, bytes) else b""
    if any(isinstance(defect, errors.InvalidBase64LengthDefect) for defect in part.defects):
        # With one character left over, the library decodes none.
        digits = _NOT_BASE64.sub(b"", payload)
        return base64.b64decode(digits[: len(digits) // 4 * 4])
    return payload


def _decoded(part: Message, place: str, encoding: str | None) -> str:
    """A part whose charset is missing or false is read as a file would be."""
    payload = _payload(part)
    if not encoding:
        with suppress(LookupError, ValueError):
            charset = part.get_content_charset("us-ascii")
            # Any bytes fit such a set, but hardly any are UTF-8 by chance.
            if charset.startswith(_ONE_BYTE_SETS):
                with suppress(UnicodeDecodeError):
                    return payload.decode()
            return payload.decode(_SUPERSETS.get(charset, charset))
    return "".join(decode_blocks(named_stream(io.BytesIO(payload), place), encoding))
