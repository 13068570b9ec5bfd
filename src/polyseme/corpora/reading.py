"""Open files, folders and named data sets as streams of sentences."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import STDIN, open_bytes, without_compression
from polyseme.base.text import Sentence
from polyseme.formats.columns import ReadOptions
from polyseme.formats.conllu import column_labels, read_conllu
from polyseme.formats.conllu_columns import Column
from polyseme.formats.decoding import decode_blocks
from polyseme.formats.keys import read_keys
from polyseme.formats.raganato import KEY_SUFFIX, find_key_file, read_raganato
from polyseme.formats.recognition import (
    KEYED_READERS,
    TABLE_READERS,
    TEXT_COLUMN,
    Format,
    recognise,
)
from polyseme.formats.tables import Row
from polyseme.languages.sentences import split_sentences
from polyseme.resources.datasets import catalogue

logger = logging.getLogger(__name__)

_DEFAULTS = ReadOptions()
_READ_IN_FOLDERS = (
    "", ".txt", ".text", ".md", ".csv", ".tsv", ".xlsx", ".jsonl", ".conllu", ".xml",
)  # fmt: skip


def corpus_path(name: str) -> Path:
    """A file of this name, or else the data set of this name."""
    path = Path(name)
    if path == STDIN or path.is_fifo():
        raise InputError("A labelled corpus is read twice, so it must be a file and not a pipe.")
    datasets = catalogue()
    return datasets[name].require() if name in datasets and not path.is_file() else path


def corpus_files(path: Path) -> list[Path]:
    """A file, or the files in a folder and below it. Those of other kinds are reported."""
    if not path.is_dir():
        return [path]
    visible = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not without_compression(file).name.endswith(KEY_SUFFIX)
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    ]
    files = [f for f in visible if without_compression(f).suffix.lower() in _READ_IN_FOLDERS]
    if not files:
        raise InputError(f"{path}: there are no text files, sheets or corpora in this folder.")
    if others := sorted(set(visible) - set(files)):
        logger.warning(
            "%s: %d file(s) of other kinds, such as %s, are not read. To read one, name it.",
            path,
            len(others),
            others[0].name,
        )
    return files


def format_of(path: Path, options: ReadOptions = _DEFAULTS) -> Format:
    with open_bytes(path) as stream:
        return recognise(stream, options)


def corpus_format(path: Path, options: ReadOptions) -> Format:
    """A folder's format is that of its first file that is not a plain README or licence."""
    formats = (format_of(file, options) for file in corpus_files(path))
    return next((found for found in formats if found is not Format.TEXT), Format.TEXT)


def read_for_tagging(path: Path, options: ReadOptions, language: str | None) -> Iterator[Sentence]:
    with open_bytes(path) as stream:
        match recognise(stream, options):
            case Format.RAGANATO:
                yield from read_raganato(stream)
            case found if found in KEYED_READERS:
                yield from KEYED_READERS[found](stream)
            case Format.CONLLU:
                yield from read_conllu(stream, options.encoding)
            case Format.TEXT if not options.columns:
                blocks = decode_blocks(stream, options.encoding)
                yield from split_sentences(blocks, stream.name, language)
            case Format.WN_LMF:
                raise InputError(f"{stream.name}: this is a wordnet, with no text to tag.")
            case found:
                read = TABLE_READERS.get(found, TABLE_READERS[Format.DELIMITED])
                for row in read(stream, options, TEXT_COLUMN):
                    yield from _row_sentences(row, found is Format.JSONL, language)


def _row_sentences(row: Row, is_document: bool, language: str | None) -> list[Sentence]:
    """At least one, so that a row with no text still comes out."""
    source = f"{row.file}#{row['id']}" if is_document and row["id"] else f"{row.file}:{row.number}"
    sentences = list(split_sentences([row["sentence"]], source, language))
    return [replace(s, origin=row) for s in sentences or [Sentence("", (), (), source=source)]]


def read_with_senses(path: Path) -> Iterator[Sentence]:
    """Sentences whose targets have gold sense keys. A folder is one corpus."""
    for file in corpus_files(path):
        with open_bytes(file) as stream:
            match recognise(stream, _DEFAULTS):
                case Format.RAGANATO:
                    yield from read_raganato(stream, read_keys(find_key_file(file)))
                case found if found in KEYED_READERS:
                    yield from KEYED_READERS[found](stream)
                case Format.TEXT if file != path:
                    logger.warning("%s has no senses in it, and is not read.", file)
                case found:
                    raise InputError(
                        f"{file}: this is {found.value}, with no sense keys in it. "
                        "Give NAME.data.xml, with NAME.gold.key.txt beside it."
                    )


def read_token_labels(path: Path, column: Column) -> Iterator[tuple[Sentence, list[str]]]:
    for file in corpus_files(path):
        with open_bytes(file) as stream:
            if (found := recognise(stream, _DEFAULTS)) is not Format.CONLLU:
                raise InputError(f"{file}: this is {found.value}, but labels must be in CoNLL-U.")
            yield from ((s, column_labels(s, column)) for s in read_conllu(stream))


def read_treebank(path: Path) -> Iterator[Sentence]:
    """Sentences in which every token has a part of speech."""
    for file in corpus_files(path):
        with open_bytes(file) as stream:
            if (found := recognise(stream, _DEFAULTS)) is not Format.CONLLU:
                raise InputError(f"{file}: this is {found.value}, but a treebank must be CoNLL-U.")
            for number, sentence in enumerate(read_conllu(stream), 1):
                if untagged := [token.form for token in sentence.tokens if token.pos is None]:
                    raise InputError(
                        f"{file}, sentence {sentence.id or number}: {untagged[0]!r} has no UPOS."
                    )
                yield sentence
