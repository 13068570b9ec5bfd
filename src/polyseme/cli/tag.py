"""`polyseme tag`."""

import gc
import logging
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from polyseme.base.errors import InputError
from polyseme.base.files import STDIN
from polyseme.cli import options
from polyseme.cli.groups import Keywords
from polyseme.cli.reading import Reading
from polyseme.cli.selecting import Selecting
from polyseme.disambiguator.settings import Loading
from polyseme.file_jobs.settings import Arrangement
from polyseme.formats.writers import WRITERS
from polyseme.second_opinion.settings import AskOptions

logger = logging.getLogger(__name__)

OutputFormat = StrEnum("OutputFormat", list(WRITERS))  # type: ignore[misc]


def tag(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Files or folders: text, docx, HTML, TEI, sheets, JSON, CoNLL-U, vertical...",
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
        str | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help="A file, or FOLDER/ for a file for each."
        ),
    ] = None,
    keywords: Annotated[dict[str, Any], Keywords(Selecting, Arrangement, Reading, AskOptions)],
    ray: options.Ray = None,
    workers: options.Workers = None,
    shard_tokens: Annotated[
        int, typer.Option(min=1, metavar="N", help="With --ray, the size of a shard.")
    ] = 50_000,
) -> None:
    """Tag text with senses. With no FILE and no --text, reads standard input."""
    if not ray:
        # Tagging makes hardly any cycles, so a sweep would only walk the tables of words.
        gc.set_threshold(2_000_000)
    from polyseme.file_jobs.job import FileJob
    from polyseme.file_jobs.running import run_job
    from polyseme.model import open_model, pipeline_of

    named = files or ([STDIN] if text is None else [])
    kind = output_format.value if output_format else None
    if ray:
        from polyseme.distributed.cluster import connect
        from polyseme.distributed.tagging import Job, tag_on

        if not output or text is not None or kind not in (None, "jsonl", "parquet"):
            raise InputError("--ray reads files, and writes jsonl or parquet to -o FOLDER.")
        job = FileJob.of(named, keywords)
        if job.arrangement.chosen():
            raise InputError("With --ray, tag first, and then sort or sample what it wrote.")
        if job.ask.ask:
            raise InputError("--ask has one budget and one cache, so it does not run on --ray.")
        shards = (Path(output), kind or "jsonl", shard_tokens)
        spread = Job(job.files, *shards, loading, job.reading, job.selection).claimed()
        with connect(ray, workers, loading.threads, loading.device) as cluster:
            tag_on(cluster, spread)
        return
    if workers:
        raise InputError("--workers needs --ray.")
    # The two steps of `tag_files`, apart, so that a mistake is found before a model is fetched.
    job = FileJob.of(named, keywords | {"output": output, "format": kind, "text": text})
    if files:
        from polyseme.indexes.maker import with_maker

        loading = with_maker(loading, files)
    wsd = open_model(loading)
    if STDIN in named and sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        logger.info("Type the text, and end with %s.", end)
    run_job(job, pipeline_of(wsd))
