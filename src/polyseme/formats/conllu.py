"""CoNLL-U: read its words, and write senses into its MISC column with all else kept."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

from polyseme.base.errors import InputError
from polyseme.base.results import Prediction
from polyseme.base.text import MOST_TOKENS, UPOS_TAGS, Sentence, Token
from polyseme.formats.conllu_columns import NO_LABEL, Column
from polyseme.formats.decoding import numbered_lines

_COLUMNS = 10
_OUR_ATTRIBUTES = ("Sense=", "Synset=", "SenseConfidence=", "SenseTokens=")
_RESERVED = re.compile(r"[|=\s\x00-\x1f]")


@dataclass(frozen=True)
class Block:
    """A sentence's lines as they were read. Word i is on `lines[word_lines[i]]`."""

    lines: list[str]
    word_lines: list[int]
    words: tuple[Token, ...]


def read_conllu(stream: io.BufferedReader, encoding: str | None = None) -> Iterator[Sentence]:
    """Stream the sentences. Range lines (3-4) and empty nodes (8.1) are not words."""
    start = 0
    lines: list[tuple[int, str]] = []
    has_words = False
    for number, line in numbered_lines(stream, encoding):
        if line.strip():
            has_words = has_words or not line.startswith("#")
            lines.append((number, line))
            if len(lines) > MOST_TOKENS:
                raise InputError(
                    f"{stream.name}, line {number}: a sentence has over {MOST_TOKENS:,} lines. "
                    "A blank line must end each sentence."
                )
        elif has_words:
            yield (sentence := _sentence(lines, str(stream.name), start))
            start += len(sentence.text) + 1
            lines, has_words = [], False
        elif lines:
            lines.append((number, line))
    if lines:
        yield _sentence(lines, str(stream.name), start)


def _sentence(lines: list[tuple[int, str]], name: str, start: int) -> Sentence:
    tokens: list[Token] = []
    word_lines = []
    parts: list[str] = []
    position, sentence_id = start, None
    for index, (number, line) in enumerate(lines):
        if line.startswith("#") or not line.strip():
            key, _, value = line[1:].partition("=")
            if key.strip() == "sent_id":
                sentence_id = value.strip()
            continue
        fields = [field.strip() for field in line.split("\t")]
        if len(fields) != _COLUMNS:
            raise InputError(
                f"{name}, line {number}: CoNLL-U has {_COLUMNS} columns separated by tabs, "
                f"but this line has {len(fields)}."
            )
        word_id, form, lemma, pos = fields[:4]
        if "-" in word_id or "." in word_id:
            continue
        if word_id != str(len(tokens) + 1):
            raise InputError(
                f"{name}, line {number}: expected word {len(tokens) + 1}, not '{word_id}'. "
                "A blank line must end each sentence."
            )
        if pos != "_" and pos.upper() not in UPOS_TAGS:
            raise InputError(f"{name}, line {number}: '{pos}' is not a universal part of speech.")
        labels = (None if field == "_" else field for field in (lemma, pos.upper(), fields[7]))
        tokens.append(Token(form, position, position + len(form), *labels))
        word_lines.append(index)
        parts += [form, "" if "SpaceAfter=No" in fields[9].split("|") else " "]
        position += len(form + parts[-1])
    block = Block([line for _, line in lines], word_lines, tuple(tokens))
    return Sentence("".join(parts[:-1]), block.words, None, start, name, sentence_id, block)


def column_labels(sentence: Sentence, column: Column) -> list[str]:
    """Of a sentence that `read_conllu` gave."""
    block = sentence.origin
    assert isinstance(block, Block)
    return [column.read(block.lines[line]) for line in block.word_lines]


def conllu_text(
    sentence: Sentence, predictions: Sequence[Prediction], number: int, column: Column | None = None
) -> str:
    """A multiword's sense goes on its first word, and `SenseTokens` lists all of them.

    Token labels go in their own `column` instead.
    """
    if isinstance(sentence.origin, Block):
        block = sentence.origin
    else:
        # A model of token labels works out no lemmas or parts of speech to write beside them.
        block = _new_block(replace(sentence, targets=()) if column else sentence, number)
    lines = list(block.lines)
    added: dict[int, list[str]] = {}
    for prediction in predictions:
        if prediction.sense is None and column is None:
            continue
        words = [
            i
            for i, word in enumerate(block.words)
            if any(start < word.end and word.start < end for start, end in prediction.spans)
        ]
        if column:
            for line in (block.word_lines[word] for word in words):
                lines[line] = column.written(lines[line], prediction.sense or NO_LABEL)
            continue
        values = {
            "Sense": prediction.sense,
            "Synset": prediction.synset,
            "SenseConfidence": f"{prediction.confidence:.3f}",
            "SenseTokens": ",".join(str(i + 1) for i in words) if len(words) > 1 else None,
        }
        added.setdefault(words[0], []).extend(
            f"{key}={_RESERVED.sub(lambda c: quote(c[0]), value)}"
            for key, value in values.items()
            if value
        )
    for word, attributes in added.items():
        columns, _, misc = lines[block.word_lines[word]].rpartition("\t")
        kept = [
            a for a in misc.split("|") if a.strip() != "_" and not a.startswith(_OUR_ATTRIBUTES)
        ]
        lines[block.word_lines[word]] = f"{columns}\t{'|'.join(kept + attributes)}"
    return "".join(line + "\n" for line in lines) + ("\n" if block.words else "")


def _new_block(sentence: Sentence, number: int) -> Block:
    if not sentence.tokens:
        return Block([], [], ())
    tokens = list(sentence.tokens)
    for target in sentence.targets or ():
        if len(target.tokens) == 1:
            (i,) = target.tokens
            tokens[i] = replace(tokens[i], lemma=target.lemma, pos=target.pos)
    comments = {"sent_id": sentence.id or number, "source": sentence.source, "text": sentence.text}
    lines = [f"# {key} = {_one_line(str(value))}" for key, value in comments.items()]
    for i, token in enumerate(tokens):
        is_joined = i + 1 < len(tokens) and tokens[i + 1].start == token.end
        labels = (_one_line(label or "") or "_" for label in (token.form, token.lemma, token.pos))
        lines.append(
            "\t".join([str(i + 1), *labels, *"_____", "SpaceAfter=No" if is_joined else "_"])
        )
    return Block(lines, list(range(len(comments), len(lines))), sentence.tokens)


def _one_line(text: str) -> str:
    return " ".join(text.split())
