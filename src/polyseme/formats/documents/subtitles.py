"""The speech of SubRip and WebVTT subtitles, in which a sentence runs on from cue to cue."""

import html
import io
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from polyseme.base.errors import InputError
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import numbered_lines
from polyseme.formats.documents.flow import PARAGRAPH, SPACE, Omissions
from polyseme.formats.metadata import Part, Piece

if TYPE_CHECKING:
    from webvtt import Caption
    from webvtt.models import Timestamp

LONGEST_CUE = 100_000
# A silence of so many seconds ends a sentence, as automatic captions have no stops.
_PAUSE = 5
_BLINK = 0.1
_BATCH = 1 << 16
_TIMES = re.compile(r"\s*(\d+:)?\d+:\d+[,.]\d+\s*-->")
_START = re.compile(rf"\s*(WEBVTT(\s|$)|\d+[ \t]*[\r\n]{_TIMES.pattern})")
_BLANK_LINES = re.compile(r"\n\n+")
_NO_CUE = re.compile(r"\s*(WEBVTT|NOTE|STYLE|REGION|\Z)")
_WORD_TIME = re.compile(r"<(\d+:)?\d\d:\d\d\.\d{3}>")
# Ruby, and the positions and styles that SubRip files borrow from SubStation.
_NOT_TEXT = re.compile(r"<rt>[^<]*|\{\\[^{}]*\}")
_LINE_BREAK = re.compile(r"(?i)<br\s*/?>|\\n")
_SOUND = re.compile(r"\[[^\[\]]*\]")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>")
# "JOHN:" or "Rose Baker:". One word in mixed case, as in "Remember:", may be speech.
_LABEL = re.compile(r"([A-Z]{2,}(?: [A-Z]+){0,2}|[A-Z][a-z]+(?: [A-Z][\w'-]+){1,2}):\s+")
_TURN = re.compile(r"\s*(?:[-–—](?![-\d])|>>+)\s*")


def is_subtitles(head: str) -> bool:
    return bool(_START.match(head))


def read_subtitles(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    """A sentence has the `time` of the cue that it begins in, and any `speaker`."""
    part, omissions = Part(stream.name), Omissions()
    offset, last_end, last_line, last_speaker, is_rolling = 0, 0.0, "", "", False
    for cue in _cues(stream, options.encoding, omissions):
        raw = _LINE_BREAK.sub("\n", _NOT_TEXT.sub("", cue.raw_text)).replace("\\h", " ")
        raw, n_sounds = _SOUND.subn("", raw)
        omissions["descriptions of sounds"] += n_sounds
        start, end = _seconds(cue.start_time), _seconds(cue.end_time)
        # Captions that are timed word by word scroll, so each cue repeats the line before it.
        is_rolling = is_rolling or bool(_WORD_TIME.search(raw))
        is_rolling = is_rolling or (start == last_end and _scrolls(raw, last_line, end - start))
        is_new = start - last_end >= _PAUSE
        speaker, is_first = "", True
        for line in raw.splitlines():
            text = " ".join(html.unescape(_TAG.sub("", line)).split())
            is_repeat = is_rolling and is_first and text == last_line
            is_repeat = is_repeat and not _WORD_TIME.search(line)
            turn, voice = _TURN.match(text), _VOICE.search(line)
            speaker = voice[1].strip() if voice else "" if turn else speaker
            if not (speech := text[turn.end() if turn else 0 :]):
                continue
            last_line, is_first = text, False
            if is_repeat:
                omissions["repeated lines of scrolling captions"] += 1
                continue
            if label := _LABEL.match(speech):
                speaker, speech = label[1], speech[label.end() :]
                omissions["speakers' names, which are metadata"] += 1
            if offset:
                is_new = is_new or bool(turn) or speaker not in ("", last_speaker)
                speech = (PARAGRAPH if is_new else SPACE) + speech
            part.changes.append((offset, {"time": cue.start} | _named(speaker)))
            yield part, speech
            offset, last_speaker, is_new = offset + len(speech), speaker, False
        last_end = end
    omissions.report(stream.name)


def _seconds(time: "Timestamp") -> float:
    return float(time.in_seconds() + time.milliseconds / 1000)


def _scrolls(cue: str, last_line: str, seconds: float) -> bool:
    """Whether it shows the last line again, above a new one or too briefly to be spoken."""
    first, _, rest = cue.strip().partition("\n")
    is_again = bool(last_line) and first.split() == last_line.split()
    return is_again and (seconds < _BLINK or (bool(rest) and len(first.split()) > 2))


def _named(speaker: str) -> dict[str, str]:
    return {"speaker": html.unescape(speaker)} if speaker else {}


def _cues(
    stream: io.BufferedReader, encoding: str | None, omissions: Omissions
) -> Iterator["Caption"]:
    import webvtt

    kind = ""
    for number, lines in _batches(stream, encoding):
        kind = kind or ("vtt" if lines[0].startswith("WEBVTT") else "srt")
        # The library wants each batch to begin as a file does.
        start = ["WEBVTT", ""] if kind == "vtt" else ["0", "00:00:00,000 --> 00:00:00,000", ""]
        if number == 0 and not is_subtitles("\n".join(lines)):
            raise InputError(
                f"{stream.name}: it does not begin as SubRip or WebVTT does, with a numbered cue "
                "or WEBVTT. To read every word, add: --input-format text"
            )
        parsed = webvtt.from_buffer(io.StringIO("\n".join(start + lines)), format=kind)
        cues = [cue for cue in parsed.captions if cue.raw_text.strip()]
        n_written = sum("-->" in line and bool(text.strip()) for line, text in pairwise(lines))
        omissions["malformed cues"] += max(n_written - len(cues), 0)
        if kind == "vtt":
            blocks = _BLANK_LINES.split("\n".join(lines).strip())
            is_stray = ("-->" not in own and not _NO_CUE.match(own) for own in blocks)
            omissions["passages outside any cue"] += sum(is_stray)
        yield from cues


def _batches(stream: io.BufferedReader, encoding: str | None) -> Iterator[tuple[int, list[str]]]:
    """Whole cues, a few hundred at a time, as the library holds all that it is given."""
    lines: list[str] = []
    n_batches = length = length_of_cue = 0
    for number, line in numbered_lines(stream, encoding):
        if _TIMES.match(line):
            length_of_cue = 0
            if length > _BATCH:
                # The cue's number or name is on the line before.
                yield n_batches, lines[:-1] if _is_label(lines) else lines
                lines, length, n_batches = lines[-1:] * _is_label(lines), 0, n_batches + 1
        length, length_of_cue = length + len(line) + 1, length_of_cue + len(line) + 1
        if length_of_cue > LONGEST_CUE:
            raise InputError(
                f"{stream.name}, line {number}: a cue is over {LONGEST_CUE:,} characters long, "
                "the limit. If these are not subtitles, add: --input-format text"
            )
        if lines or line.strip():
            lines.append(line if lines else line.strip())
    if lines:
        yield n_batches, lines


def _is_label(lines: list[str]) -> bool:
    return lines[-1].strip().isdigit() or (len(lines) > 1 and not lines[-2].strip())
