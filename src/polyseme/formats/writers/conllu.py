"""CoNLL-U, with senses in MISC or token labels in their own column, and all else kept."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TextIO
from urllib.parse import quote

from polyseme.base.errors import InputError
from polyseme.base.results import Prediction, Tagged
from polyseme.base.text import Sentence
from polyseme.formats.conllu import COLUMNS_COMMENT, ConlluBlock
from polyseme.formats.conllu_columns import NO_LABEL, STANDARD, ConlluColumn
from polyseme.formats.writers.tokens import labelled_tokens, one_line, with_words

_ATTRIBUTES = (
    "Sense", "Synset", "SenseConfidence", "ILI", "OEWN", "SenseFit", "SenseGroup", "SenseGuessed",
    "SenseTokens", "SenseDecidedBy",
)  # fmt: skip
_RESERVED = re.compile(r"[|=\s\x00-\x1f]")
_OWN_COMMENTS = re.compile(r"(sent_id|source|text|newdoc|newpar|global\b.*)( id)?")


def write(tagged: Iterable[Tagged], stream: TextIO, column: str | None = None) -> None:
    own = ConlluColumn.named(column) if column else None
    heading = _Heading()
    columns: tuple[str, ...] = ()
    for number, (sentence, predictions) in enumerate(tagged, 1):
        if isinstance(sentence.origin, ConlluBlock):
            block = _with_column(sentence.origin, own.name if own else "misc")
        elif sentence.tokens:
            # A model of token labels works out no lemmas or parts of speech to write beside them.
            bare = replace(sentence, targets=()) if own else sentence
            block = _new_block(bare, heading.comments(sentence, number))
        else:
            continue
        if block.words and (columns := columns or block.columns) != block.columns:
            raise InputError(
                f"{sentence.source}: its columns are not those of the files before it. "
                "Write a file for each: -o FOLDER/"
            )
        lines = _with_labels(block, predictions, own) if own else _with_senses(block, predictions)
        stream.writelines(
            line + "\n" for line in lines if number == 1 or not COLUMNS_COMMENT.match(line)
        )
        stream.write("\n" if block.words else "")


def _with_column(block: ConlluBlock, name: str) -> ConlluBlock:
    """CoNLL-U Plus need not have the one that is written to."""
    if name in block.columns:
        return block
    lines = [
        f"{line.rstrip()} {name.upper()}"
        if COLUMNS_COMMENT.match(line)
        else f"{line}\t_"
        if line.count("\t") == len(block.columns) - 1 and line.strip() and not line.startswith("# ")
        else line
        for line in block.lines
    ]
    return replace(block, lines=lines, columns=(*block.columns, name))


def _with_labels(
    block: ConlluBlock, predictions: Sequence[Prediction], column: ConlluColumn
) -> list[str]:
    lines = list(block.lines)
    for prediction, words in with_words(block.words, predictions):
        for line in (block.word_lines[word] for word in words):
            lines[line] = column.written(lines[line], prediction.sense or NO_LABEL, block.columns)
    return lines


def _with_senses(block: ConlluBlock, predictions: Sequence[Prediction]) -> list[str]:
    """A multiword's sense goes on its first word, and `SenseTokens` lists all of them."""
    lines = list(block.lines)
    added: dict[int, list[str]] = {}
    for prediction, words in with_words(block.words, predictions):
        if prediction.sense is None:
            continue
        ids = (_id_of(block, word) for word in words)
        values = (
            prediction.sense,
            prediction.synset,
            f"{prediction.confidence:.3f}",
            prediction.ili,
            prediction.oewn,
            None if prediction.fit is None else f"{prediction.fit:.3f}",
            prediction.group,
            "Yes" if prediction.guessed else None,
            ",".join(ids) if len(words) > 1 else None,
            prediction.decided_by,
        )
        added.setdefault(block.word_lines[words[0]], []).extend(
            f"{key}={_RESERVED.sub(lambda character: quote(character[0]), value)}"
            for key, value in zip(_ATTRIBUTES, values, strict=True)
            if value
        )
    misc = block.columns.index("misc")
    for line, attributes in added.items():
        fields = lines[line].split("\t")
        kept = [
            attribute
            for attribute in fields[misc].split("|")
            if attribute.strip() not in ("", "_") and attribute.partition("=")[0] not in _ATTRIBUTES
        ]
        fields[misc] = "|".join(kept + attributes)
        lines[line] = "\t".join(fields)
    return lines


def _id_of(block: ConlluBlock, word: int) -> str:
    if "id" not in block.columns:
        return str(word + 1)
    return block.lines[block.word_lines[word]].split("\t")[block.columns.index("id")].strip()


class _Heading:
    """A document's metadata stands once, after its `newdoc`, and a sentence's where it differs."""

    def __init__(self) -> None:
        self._source: str | None = None
        self._metadata: Mapping[str, str] = {}

    def comments(self, sentence: Sentence, number: int) -> dict[str, object]:
        comments: dict[str, object] = {}
        if sentence.source != self._source:
            self._source, self._metadata = sentence.source, sentence.metadata
            comments = {"newdoc id": re.sub(r"\s", "_", sentence.source) or number}
            comments |= _named(sentence.metadata)
        changed = {k: v for k, v in sentence.metadata.items() if self._metadata.get(k) != v}
        gone = dict.fromkeys(self._metadata.keys() - sentence.metadata.keys(), "")
        own = {"sent_id": sentence.id or number, "source": sentence.source}
        return comments | own | _named(dict(sorted(gone.items())) | changed)


def _named(metadata: Mapping[str, str]) -> dict[str, object]:
    """`source` already names the file."""
    names = {
        key: one_line(key.replace("=", " ")) for key in metadata if key not in ("file", "folder")
    }
    return {
        f"input_{name}" if _OWN_COMMENTS.fullmatch(name) else name: metadata[key]
        for key, name in names.items()
    }


def _new_block(sentence: Sentence, comments: Mapping[str, object]) -> ConlluBlock:
    """In Unicode's composed form, and with a `text` of just these words, as the format requires."""
    tokens, words, text = sentence.tokens, [], []
    for i, labels in enumerate(labelled_tokens(sentence)):
        is_joined = i + 1 < len(tokens) and tokens[i + 1].start == tokens[i].end
        words.append(
            "\t".join([str(i + 1), *labels, *"_____", "SpaceAfter=No" if is_joined else "_"])
        )
        text += [labels[0], "" if is_joined else " "]
    comments = {**comments, "text": "".join(text)}
    lines = [f"# {key} = {one_line(str(value))}".rstrip() for key, value in comments.items()]
    composed = [unicodedata.normalize("NFC", line) for line in lines + words]
    return ConlluBlock(composed, list(range(len(lines), len(composed))), tokens, STANDARD)
