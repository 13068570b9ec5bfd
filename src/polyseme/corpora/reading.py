"""Open files, folders and named data sets as streams of sentences."""

import io
import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import STDIN, open_bytes, suffix_of, without_compression
from polyseme.base.text import Sentence
from polyseme.corpora.given import Data, GivenRows, paths_and_rows
from polyseme.formats import metadata
from polyseme.formats.columns import ReadOptions
from polyseme.formats.conllu import column_labels, read_conllu
from polyseme.formats.conllu_columns import ConlluColumn
from polyseme.formats.documents.xinclude import included_files
from polyseme.formats.keys import read_keys
from polyseme.formats.raganato import KEY_SUFFIX, find_key_file, read_raganato
from polyseme.formats.recognition import (
    KEYED_READERS,
    PLAIN_FORMATS,
    PROSE_READERS,
    SUFFIXES,
    TABLE_READERS,
    TEXT_COLUMN,
    TOKEN_READERS,
    Format,
    mention_table,
    recognise,
)
from polyseme.formats.running_text import text_lines
from polyseme.formats.tables import TableRow
from polyseme.formats.writers.folder import JOURNAL, UNFINISHED, orphans_in
from polyseme.languages.detection import detect_language
from polyseme.languages.sentences import split_sentences
from polyseme.resources.datasets import catalogue

logger = logging.getLogger(__name__)

Split = Callable[[Iterable[str], str, str | None], Iterable[Sentence]]
"""As `split_sentences`: from blocks of text, their source and their language."""

_DEFAULTS = ReadOptions()
_READ_IN_FOLDERS = ("", ".xml", *SUFFIXES)
# Beside a labelled corpus, such files are its documentation and its settings.
_NEVER_LABELLED = (
    ".json",
    ".rst",
    *Format.HTML.suffixes,
    *Format.DOCX.suffixes,
    *Format.MAIL.suffixes,
    *Format.SUBTITLES.suffixes,
)
# What marks a folder of Ray's shards.
_MARKERS = ("_run.json", "_SUCCESS")
_RECORDS_OF_RUNS = (JOURNAL, _MARKERS[0])
_DETECTED_FROM = 50


def corpus_path(name: str) -> Path:
    """A file of this name, or else the data set of this name."""
    path = Path(name)
    if path == STDIN or path.is_fifo():
        raise InputError("A labelled corpus is read twice, so it must be a file and not a pipe.")
    datasets = catalogue()
    return datasets[name].require() if name in datasets and not path.is_file() else path


def one_corpus(data: Data) -> Path | GivenRows:
    """The one file, folder, data set or list of rows that holds the labelled examples."""
    names, rows = paths_and_rows(data)
    if len(names) + bool(rows) != 1:
        raise InputError("Give one labelled file, folder or data set, or else some rows.")
    return rows or corpus_path(names[0])


def corpus_files(path: Path, besides: Collection[str] = ()) -> list[Path]:
    """A file, or the files in a folder and below it. Those of other kinds are reported."""
    if not path.is_dir():
        return [path]
    visible, runs = _contents(path)
    if runs:
        logger.warning(
            "%s: %d folder(s) that tag wrote, such as %s, are not read. To read one, name it.",
            path,
            len(runs),
            runs[0],
        )
    for folder in sorted({path, *(file.parent for file in visible)}):
        _warn_of_run(folder)
    suffixes = set(_READ_IN_FOLDERS).difference(besides)
    files = [file for file in visible if suffix_of(file) in suffixes]
    if not files:
        raise InputError(f"{path}: there are no text files, sheets or corpora in this folder.")
    if others := sorted(set(visible) - set(files)):
        logger.warning(
            "%s: %d file(s) of other kinds, such as %s, are not read. To read one, name it.",
            path,
            len(others),
            others[0].name,
        )
    return without_included(files)


def input_files(named: Iterable[Path]) -> list[Path]:
    """Every file to read. A name that is mistyped is reported before any work is done."""
    paths = [file for path in named for file in corpus_files(path)]
    for path in paths:
        if path != STDIN and not path.exists():
            with open_bytes(path):
                pass
    return without_included(paths)


def without_included(files: list[Path]) -> list[Path]:
    """What a TEI corpus includes is read through it, and would otherwise count twice."""
    included = {own.resolve() for file in files for own in included_files(file)}
    return [file for file in files if not included or file.resolve() not in included] or files


def files_read(paths: Iterable[Path]) -> Iterator[Path]:
    """Every file that is read for these paths, with no warning or error."""
    for path in paths:
        if path.is_dir():
            yield from filter(_is_read_in_folders, _contents(path)[0])
        else:
            yield from (path, *included_files(path))


def _warn_of_run(folder: Path) -> None:
    """If `tag` wrote this folder, and it holds less or more than the corpus."""
    has_begun, has_ended = ((folder / marker).exists() for marker in _MARKERS)
    if (has_begun and not has_ended) or (folder / UNFINISHED).exists():
        logger.warning(
            "%s: tag has not finished this folder, so part of its corpus is missing.", folder
        )
    if orphans := orphans_in(folder):
        logger.warning(
            "%s: %d output(s), such as %s, are read though their inputs were deleted or renamed.",
            folder,
            len(orphans),
            orphans[0],
        )


def warn_if_in_corpus(output: Path, named: Iterable[Path]) -> None:
    place = output.resolve()
    if _is_read_in_folders(output) and not output.name.startswith("."):
        for folder in (path for path in named if place.parent.is_relative_to(path.resolve())):
            logger.warning("%s will be read as a text of %s from now on. Move it.", output, folder)


def _is_read_in_folders(file: Path) -> bool:
    return suffix_of(file) in _READ_IN_FOLDERS


def _contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its visible files, and the folders of results that are left out.

    Results beside texts would count twice. A folder that has only results is meant for them.
    """
    below = sorted(folder.rglob("*"))
    visible = [
        file
        for file in below
        if file.is_file()
        and file.name not in _MARKERS
        and not without_compression(file).name.endswith(KEY_SUFFIX)
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    ]
    runs = {file.parent for file in below if file.name in _RECORDS_OF_RUNS} - {folder}
    others = [file for file in visible if runs.isdisjoint(file.parents)] if runs else visible
    return (others, sorted(runs)) if any(map(_is_read_in_folders, others)) else (visible, [])


def labelled_files(path: Path) -> list[Path]:
    return corpus_files(path, _NEVER_LABELLED)


def format_of(path: Path, options: ReadOptions = _DEFAULTS) -> Format:
    with open_bytes(path) as stream:
        return recognise(stream, options)


def corpus_format(path: Path, options: ReadOptions) -> Format:
    """A folder's format is that of its first file that is not a plain README or licence."""
    formats = (format_of(file, options) for file in labelled_files(path))
    return next((found for found in formats if found not in PLAIN_FORMATS), Format.TEXT)


def read_for_tagging(
    path: Path, options: ReadOptions, language: str | None, split: Split = split_sentences
) -> Iterator[Sentence]:
    """Each sentence's metadata has its `file` and `folder`, and all that the file says of it."""
    with open_bytes(path) as stream:
        place = metadata.of_file(stream.name)
        for sentence in _sentences(stream, options, language, split):
            said = sentence.metadata
            yield replace(sentence, metadata={**said, **place, **said} if said else place)


def _sentences(
    stream: io.BufferedReader, options: ReadOptions, language: str | None, split: Split
) -> Iterator[Sentence]:
    found = recognise(stream, options)
    if found in PLAIN_FORMATS:
        mention_table(stream, options)
    if found in PROSE_READERS:
        for part, pieces in groupby(PROSE_READERS[found](stream, options), itemgetter(0)):
            for sentence in split(map(itemgetter(1), pieces), part.source, language):
                said = part.metadata_at(sentence.start)
                yield replace(sentence, metadata=said) if said else sentence
    elif found in TABLE_READERS:
        rows = TABLE_READERS[found](stream, options, TEXT_COLUMN)
        for row in _mentioning_no_text(rows):
            source = f"{row.file}#{row['id']}" if found is Format.JSONL and row["id"] else ""
            yield from row_sentences(row, language, split, source)
    elif found in TOKEN_READERS:
        yield from _in_language(TOKEN_READERS[found](stream, options), language)
    elif found in KEYED_READERS:
        yield from _in_language(KEYED_READERS[found](stream), "en")
    else:
        raise InputError(f"{stream.name}: this is {found.value}, with no text to tag.")


def _mentioning_no_text(rows: Iterable[TableRow]) -> Iterator[TableRow]:
    row, has_text = None, False
    for row in rows:
        has_text = has_text or bool(row["sentence"].strip())
        yield row
    if row and not has_text:
        column = row.header[row.roles["sentence"]]
        logger.warning(
            "%s: its column '%s' is empty. --text-column can name another.", row.file, column
        )


def _in_language(sentences: Iterable[Sentence], language: str | None) -> Iterator[Sentence]:
    """Set each sentence's language: the file's own, or else the given one, or else as detected."""
    for _, document in groupby(sentences, metadata.document_of):
        head = list(islice(document, 1 if language else _DETECTED_FROM))
        own = head[0].language or language or detect_language(" ".join(s.text for s in head))
        yield from (replace(sentence, language=own) for sentence in chain(head, document))


def row_sentences(
    row: TableRow, language: str | None, split: Split = split_sentences, source: str = ""
) -> list[Sentence]:
    """The sentences of a row. An empty row gives an empty one, so that it is still written out."""
    source, columns = source or f"{row.file}:{row.number}", metadata.of_row(row)
    sentences = list(split([row["sentence"]], source, language)) or [
        Sentence("", (), (), 0, source)
    ]
    return [replace(sentence, origin=row, metadata=columns) for sentence in sentences]


def paragraphs_in(paths: Iterable[Path], encoding: str | None = None) -> Iterator[str]:
    """A corpus for a language model: the lines of plain text, and the sentences of any other."""
    options = ReadOptions(encoding)
    for path in paths:
        with open_bytes(path) as stream:
            if recognise(stream, options) in (Format.TEXT, Format.DOCUMENTS):
                yield from text_lines(stream, encoding)
            else:
                sentences = _sentences(stream, options, None, split_sentences)
                yield from (sentence.text for sentence in sentences if sentence.tokens)


def read_with_senses(path: Path) -> Iterator[Sentence]:
    """Sentences whose targets have gold sense keys. A folder is one corpus."""
    for file in labelled_files(path):
        with open_bytes(file) as stream:
            match recognise(stream, _DEFAULTS):
                case Format.RAGANATO:
                    yield from read_raganato(stream, read_keys(find_key_file(file)))
                case found if found in KEYED_READERS:
                    yield from KEYED_READERS[found](stream)
                case found if found in PLAIN_FORMATS and file != path:
                    logger.warning("%s has no senses in it, and is not read.", file)
                case found:
                    raise InputError(
                        f"{file}: this is {found.value}, with no sense keys in it. "
                        "Give NAME.data.xml, with NAME.gold.key.txt beside it."
                    )


def _read_annotated(path: Path, what: str) -> Iterator[Sentence]:
    for file in labelled_files(path):
        with open_bytes(file) as stream:
            if (found := recognise(stream, _DEFAULTS)) is not Format.CONLLU:
                raise InputError(f"{file}: this is {found.value}, but {what} must be in CoNLL-U.")
            yield from read_conllu(stream, is_strict=True)


def read_token_labels(path: Path, column: ConlluColumn) -> Iterator[tuple[Sentence, list[str]]]:
    return ((s, column_labels(s, column)) for s in _read_annotated(path, "labels"))


def read_treebank(path: Path) -> Iterator[Sentence]:
    """Sentences in which every token has a part of speech."""
    for _, sentences in groupby(_read_annotated(path, "a treebank"), lambda s: s.source):
        for number, sentence in enumerate(sentences, 1):
            if untagged := [token.form for token in sentence.tokens if token.pos is None]:
                place = f"{sentence.source}, sentence {sentence.id or number}"
                raise InputError(f"{place}: {untagged[0]!r} has no UPOS.")
            yield sentence
