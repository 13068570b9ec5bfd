"""`polyseme annotate`."""

import getpass
import logging
import re
import secrets
import socket
import sys
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polyseme.base.errors import InputError
from polyseme.cli.reading import ReadingSenses
from polyseme.cli.serve import Port, listening
from polyseme.disambiguator.settings import Loading
from polyseme.formats.columns import ReadOptions
from polyseme.model import pipeline_of

if TYPE_CHECKING:
    from polyseme.annotation.project import Project

logger = logging.getLogger(__name__)


class Origin(StrEnum):
    INVENTORY = "inventory"
    CLUSTERS = "clusters"
    NOTHING = "nothing"


class Table(StrEnum):
    LABELLED = "labelled"
    LINES = "lines"
    FIGURES = "figures"
    DECISIONS = "decisions"


def annotate(
    project: Annotated[
        Path, typer.Argument(metavar="PROJECT", help="Its file, which is made if it is not there.")
    ],
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Texts or folders to search.")
    ] = None,
    words: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Words to add.")] = None,
    senses: Annotated[
        Origin, typer.Option(help="What the new words' senses start from.")
    ] = Origin.INVENTORY,
    labels: Annotated[
        list[Path] | None,
        typer.Option(metavar="SHEET", help="Import this sheet's lines and labels."),
    ] = None,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who labels.  [default: your login name]")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="SHEET", help="Write a sheet, and open no page.")
    ] = None,
    table: Annotated[Table, typer.Option(help="What --export writes.")] = Table.LABELLED,
    save_model: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Save the model, and open no page.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that model.")] = False,
    port: Port = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any other lets in whoever has the token.")
    ] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(help="Open the page, if run from a terminal.")] = True,
    *,
    reading: ReadingSenses,
    loading: Loading,
) -> None:
    """Label a word's lines in the browser, and teach the model as you go."""
    from polyseme.annotation import exports, saving
    from polyseme.annotation.actions import Author, tidy_name
    from polyseme.annotation.imports import import_sheet
    from polyseme.annotation.opening import open_project
    from polyseme.annotation.searching import Searcher
    from polyseme.annotation.sources import add_paths, add_words
    from polyseme.annotation.sources import files as searched_files
    from polyseme.base.outputs import check_outputs
    from polyseme.corpora.reading import files_read
    from polyseme.formats.writers.rows import row_kind, write_rows
    from polyseme.uses.sources import sources_of

    if export:
        row_kind(export)
        check_outputs([export], [project, *files_read(files or ()), *(labels or ())])
    if (export or save_model) and not (project.exists() or files or labels):
        raise InputError(f"{project}: no such project. Check the name and the folder.")
    author = Author(tidy_name(annotator or getpass.getuser(), "--annotator"))
    of_texts = ReadOptions.of(reading.columns.get("sentence"), reading.encoding, reading.format)
    sources = sources_of(files, of_texts if words else reading) if files else []
    # With no words named, a sheet of uses brings its own.
    sheets = [source for source in sources if source.has_headwords and not words]
    with (
        nullcontext() if export or save_model else listening(host, port, "annotate") as listener,
        open_project(project, loading) as opened,
    ):
        with opened.store.reading() as db:
            corpus = [file.path for file in searched_files(db)]
        check_outputs([export], [*corpus, *pipeline_of(opened.wsd).loading.files])
        add_paths(opened.store, author, [source for source in sources if source not in sheets])
        if words:
            add_words(opened.store, author, words, senses.value)
        if labels or not listener:
            Searcher(opened).search()
        for sheet in [*(Path(str(source.content)) for source in sheets), *(labels or ())]:
            imported = import_sheet(opened, author, sheet, reading)
            logger.info("%s", " ".join([f"{imported.summary}.", *imported.notes]))
        if export:
            columns = exports.COLUMNS[table.value]
            write_rows(exports.table_rows(opened, table.value), export, columns=columns)
        if save_model:
            logger.info("%s", saving.save_model(opened, save_model, overwrite=overwrite))
        if listener:
            _serve(opened, listener, author.annotator, browser and sys.stderr.isatty())


def _serve(project: "Project", listener: socket.socket, annotator: str, opens_page: bool) -> None:
    import threading
    import webbrowser

    from polyseme.server.guard import is_loopback
    from polyseme.server.running import address_of, run
    from polyseme.server.workbench import create_workbench

    token = None if is_loopback(listener.getsockname()[0]) else secrets.token_urlsafe(24)
    # Nobody can open the address that stands for all of them.
    named = re.sub(r"//(0\.0\.0\.0|\[::\]):", f"//{socket.gethostname()}:", address_of(listener))
    address = named + (f"/?token={token}" if token else "")
    if opens_page:
        # Some browsers keep their caller waiting until they are closed.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    run(create_workbench(project, annotator, token), listener, address)
