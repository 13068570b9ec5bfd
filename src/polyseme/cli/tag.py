"""`polyseme tag`."""

import logging
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from enum import StrEnum
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polyseme.base.errors import InputError
from polyseme.base.files import STDIN, without_compression, write_text
from polyseme.base.progress import stage
from polyseme.cli import options
from polyseme.cli.reading import Reading
from polyseme.cli.selecting import Selecting
from polyseme.cli.terminal import Inert
from polyseme.disambiguator.settings import Loading

if TYPE_CHECKING:
    from polyseme.base.results import Tagged
    from polyseme.disambiguator.model import Disambiguator
    from polyseme.disambiguator.selection import Selection
    from polyseme.formats.columns import ReadOptions

logger = logging.getLogger(__name__)


class OutputFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CONLLU = "conllu"
    KEYS = "keys"
    CSV = "csv"
    HTML = "html"
    RAGANATO = "raganato"
    PARQUET = "parquet"


_FORMAT_OF_SUFFIX = {f".{name}": OutputFormat(name) for name in ("jsonl", "conllu", "csv", "html")}


def tag(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Files or folders: text, CSV, TSV, xlsx, JSONL, CoNLL-U or Raganato XML.",
        ),
    ] = None,
    text: options.Text = None,
    *,
    loading: Loading,
    output_format: Annotated[
        OutputFormat | None,
        typer.Option("--format", "-f", help="[default: as OUT's suffix says, or else table]"),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="Write to this file.")
    ] = None,
    selection: Selecting,
    reading: Reading,
    ray: options.Ray = None,
    workers: options.Workers = None,
    shard_tokens: Annotated[
        int, typer.Option(min=1, metavar="N", help="With --ray, the size of a shard.")
    ] = 50_000,
) -> None:
    """Tag text with senses. With no FILE and no --text, reads standard input."""
    from polyseme.disambiguator.model import Disambiguator

    paths = _inputs(files or ([STDIN] if text is None else []), output, reading)
    if ray:
        from polyseme.distributed.cluster import connect
        from polyseme.distributed.tagging import Job, tag_on

        kind = output_format or OutputFormat.JSONL
        if not output or text is not None or kind not in ("jsonl", "parquet"):
            raise InputError("--ray reads files, and writes jsonl or parquet to -o FOLDER.")
        job = Job(paths, output, kind.value, shard_tokens, loading, reading, selection).claimed()
        with connect(ray, workers, loading.threads, loading.device) as cluster:
            tag_on(cluster, job)
    elif workers or output_format is OutputFormat.PARQUET:
        raise InputError("--workers and --format parquet need --ray.")
    else:
        kind = output_format or _format_of(output)
        if kind is OutputFormat.RAGANATO and not output:
            raise InputError("--format raganato writes two files. Add: -o NAME.data.xml")
        wsd = Disambiguator.opened(loading)
        _tag_here(wsd, text or "", paths, reading, selection, kind, output)


def _format_of(output: Path | None) -> OutputFormat:
    suffix = without_compression(output).suffix.lower() if output else ""
    return _FORMAT_OF_SUFFIX.get(suffix, OutputFormat.TABLE)


def _tag_here(
    wsd: "Disambiguator",
    text: str,
    paths: list[Path],
    reading: "ReadOptions",
    selection: "Selection",
    output_format: OutputFormat,
    output: Path | None,
) -> None:
    from polyseme.corpora.reading import read_for_tagging
    from polyseme.languages.sentences import split_sentences

    if STDIN in paths and sys.stdin.isatty():
        logger.info("Type the text, and end with Ctrl-D.")
    sentences = chain(
        split_sentences([text], "<text>", wsd.language),
        chain.from_iterable(read_for_tagging(path, reading, wsd.language) for path in paths),
    )
    tagged = wsd.tag(sentences, selection, keeps_all=output_format is OutputFormat.CONLLU)
    # Results on the terminal are their own sign of life.
    with stage("Tagging") if output and sys.stderr.isatty() else nullcontext():
        _write(tagged, output_format, output, wsd.parts.inventory.column)


def _inputs(named: list[Path], output: Path | None, reading: "ReadOptions") -> list[Path]:
    """Every file to read. A bad one is reported before any work is done."""
    from polyseme.corpora.reading import corpus_files, format_of

    paths = [file for path in named for file in corpus_files(path)]
    for path in paths:
        # A pipe can be read only once.
        if path != STDIN and (path.is_file() or not path.exists()):
            format_of(path, reading)
        if output and output.is_file() and path.is_file() and output.samefile(path):
            raise InputError(f"{output}: this is also an input. Write to another file or folder.")
    return paths


def _write(
    tagged: Iterable["Tagged"], output_format: OutputFormat, output: Path | None, column: str | None
) -> None:
    if output and output_format is OutputFormat.RAGANATO:
        import_module("polyseme.formats.writers.keys").write_corpus(tagged, output)
        return
    write = import_module(f"polyseme.formats.writers.{output_format}").write
    if output_format is OutputFormat.CONLLU:
        write = partial(write, column=column)
    if output:
        # Without a byte-order mark, Excel reads UTF-8 as the local code page.
        with write_text(output, "utf-8-sig" if output_format == "csv" else "utf-8") as stream:
            write(tagged, stream)
    else:
        is_verbatim = output_format in ("csv", "conllu", "keys")
        write(tagged, Inert(sys.stdout) if is_verbatim and sys.stdout.isatty() else sys.stdout)
