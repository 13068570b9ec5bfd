"""Vertical files: the senses are further columns, after those that the input had."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import groupby
from typing import TextIO

from polyseme.base.errors import InputError
from polyseme.base.escaping import printable
from polyseme.base.results import Prediction, Tagged
from polyseme.base.text import Sentence, Token
from polyseme.formats.metadata import document_of
from polyseme.formats.vertical import COLUMNS_REMARK, VerticalLines
from polyseme.formats.writers.tokens import labelled_tokens, one_line, with_words

COLUMNS = ("sense", "synset", "sense_lemma", "sense_confidence", "ili", "oewn", "sense_fit")
_NOTHING = ["_"] * len(COLUMNS)
_OF_SENTENCES = ("sent_id", "newpar")
_NOT_IN_NAMES = re.compile(r"[^a-z0-9_]+")


def write(tagged: Iterable[Tagged], stream: TextIO) -> None:
    kinds = groupby(tagged, lambda pair: isinstance(pair[0].origin, VerticalLines))
    for number, (was_vertical, pairs) in enumerate(kinds):
        if number:
            raise InputError(
                f"{next(pairs)[0].source}: vertical files and others have different columns, so "
                "the senses would not line up. Write a file for each: -o FOLDER/"
            )
        stream.writelines(line + "\n" for line in (_kept if was_vertical else _new)(pairs))


def _text(text: str) -> str:
    """On one line, and with nothing that XML takes for markup or forbids."""
    safe = printable(one_line(text)).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
    return escape(safe, quote=False)


def _senses(tokens: Sequence[Token], predictions: Sequence[Prediction]) -> dict[int, list[str]]:
    """Every word of a multiword has its sense, so that a query finds it from any of them."""
    cells: dict[int, list[str]] = {}
    for target, words in with_words(tokens, predictions):
        shares = [
            None if share is None else f"{share:.3f}" for share in (target.confidence, target.fit)
        ]
        values = (
            target.sense,
            target.synset,
            target.lemma,
            f"by:{target.decided_by}" if target.decided_by else shares[0],
            target.ili,
            target.oewn,
            shares[1],
        )
        if target.sense:
            cells |= {word: [_text(value or "") or "_" for value in values] for word in words}
    return cells


def _remark(columns: Sequence[str]) -> str:
    return f"<!-- #vrt positional-attributes: {' '.join([*columns, *COLUMNS])} -->"


def _kept(tagged: Iterable[Tagged]) -> Iterator[str]:
    """The columns of an earlier run are replaced. Short lines are filled, so that ours line up."""
    width, is_tagged = 0, False
    for sentence, predictions in tagged:
        origin = sentence.origin
        assert isinstance(origin, VerticalLines)
        lines = list(origin.lines)
        for position, line in enumerate(lines):
            if named := COLUMNS_REMARK.fullmatch(line):
                columns = named[1].split()
                is_tagged = tuple(columns[-len(COLUMNS) :]) == COLUMNS
                columns = columns[: -len(COLUMNS)] if is_tagged else columns
                lines[position], width = _remark(columns), width or len(columns)
        senses = _senses(origin.tokens, predictions)
        rows = [lines[position].split("\t") for position in origin.token_lines]
        rows = [row[: -len(COLUMNS)] or row for row in rows] if is_tagged else rows
        width = width or max(map(len, rows), default=0)
        for word, (position, row) in enumerate(zip(origin.token_lines, rows, strict=True)):
            if any(cell.strip() for cell in row[width:]):
                raise InputError(
                    f"{sentence.source}: the line of {row[0]!r} has {len(row)} columns, where "
                    f"those before it have {width}, so the senses would not line up. If the files "
                    "differ, write one for each: -o FOLDER/"
                )
            filled = row[:width] + ["_"] * (width - len(row))
            lines[position] = "\t".join(filled + senses.get(word, _NOTHING))
        yield from lines


def _new(tagged: Iterable[Tagged]) -> Iterator[str]:
    """A document has the metadata of its first sentence, and a sentence what differs from that."""
    yield _remark(["word", "pos", "lemma"])
    for _, document in groupby(tagged, lambda pair: document_of(pair[0])):
        common = None
        for number, (sentence, predictions) in enumerate(document, 1):
            if common is None:
                common = {k: v for k, v in sentence.metadata.items() if k not in _OF_SENTENCES}
                others = {k: v for k, v in common.items() if k not in ("id", "newdoc")}
                name = common.get("newdoc") or common.get("id") or sentence.source
                yield _tag("doc", {"id": name} | others)
            if sentence.tokens:
                own = {
                    k: v
                    for k, v in sentence.metadata.items()
                    if common.get(k) != v and k != "sent_id"
                }
                yield _tag("s", {"id": sentence.id or str(number)} | own)
                yield from _token_lines(sentence, predictions)
                yield "</s>"
        yield "</doc>"


def _tag(name: str, attributes: Mapping[str, str]) -> str:
    """The Corpus Workbench allows few characters in a name."""
    pairs: dict[str, str] = {}
    for position, (key, value) in enumerate(attributes.items()):
        plain = _NOT_IN_NAMES.sub("_", key.lower()).strip("_")
        if not plain[:1].isalpha() or plain in pairs:
            plain = f"column{position}_{plain}".rstrip("_")
        pairs[plain] = _text(value).replace('"', "&quot;")
    return "<" + " ".join([name, *(f'{key}="{value}"' for key, value in pairs.items())]) + ">"


def _token_lines(sentence: Sentence, predictions: Sequence[Prediction]) -> Iterator[str]:
    senses = _senses(sentence.tokens, predictions)
    for i, (form, lemma, pos) in enumerate(labelled_tokens(sentence)):
        if i and sentence.tokens[i - 1].end == sentence.tokens[i].start:
            yield "<g/>"
        yield "\t".join([*map(_text, (form, pos, lemma)), *senses.get(i, _NOTHING)])
