"""`polyseme annotate`."""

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

if TYPE_CHECKING:
    from polyseme.annotation.imports import Imported
    from polyseme.annotation.merging import Merged
    from polyseme.annotation.project import Project

logger = logging.getLogger(__name__)


class Origin(StrEnum):
    INVENTORY = "inventory"
    CLUSTERS = "clusters"
    NOTHING = "nothing"


class ExportedTable(StrEnum):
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
    merge: Annotated[
        list[Path] | None,
        typer.Option(metavar="COPY", help="Take in another copy's work, and open no page."),
    ] = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="The real name of someone in that copy or sheet."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what --merge or --labels would change.")
    ] = False,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who labels.  [default: your login name]")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="SHEET", help="Write a sheet, and open no page.")
    ] = None,
    table: Annotated[
        ExportedTable, typer.Option(help="What --export writes.")
    ] = ExportedTable.LABELLED,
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
    from polyseme.annotation import api, saving
    from polyseme.annotation.imports import import_sheet
    from polyseme.annotation.merging import check_mergeable
    from polyseme.annotation.opening import open_project
    from polyseme.annotation.searching import Searcher
    from polyseme.annotation.sources import add_paths, add_words
    from polyseme.annotation.store import check_exists
    from polyseme.base.outputs import check_outputs
    from polyseme.corpora.reading import files_read
    from polyseme.formats.writers.rows import row_kind
    from polyseme.indexes.maker import with_maker
    from polyseme.indexes.reading import with_indexed
    from polyseme.uses.sources import sources_of

    copies, renamed = merge or [], _pairs(rename or [])
    if dry_run and (files or words or export or save_model or not (copies or labels)):
        raise InputError("--dry-run goes with --merge or --labels, and with nothing that writes.")
    if export:
        row_kind(export)
        read = with_indexed(files_read(files or ()))
        check_outputs([export], [project, *read, *(labels or ()), *copies])
    serves = not (export or save_model or copies or dry_run)
    if dry_run or not (serves or files or labels):
        check_exists(project)
    for copy in copies:
        check_mergeable(project, copy)
    author = api.author_named(annotator)
    of_texts = ReadOptions.of(reading.columns.get("sentence"), reading.encoding, reading.format)
    sources = sources_of(files, of_texts if words else reading) if files else []
    # With no words named, a sheet of uses brings its own.
    sheets = [source for source in sources if source.has_headwords and not words]
    with (
        listening(host, port, "annotate") if serves else nullcontext() as listener,
        open_project(project, with_maker(loading, files or ()), dry_run=dry_run) as opened,
    ):
        api.check_export(opened, export)
        for copy in copies:
            _tell(
                api.merge_projects(
                    opened, copy, annotator=annotator, rename=renamed, dry_run=dry_run
                )
            )
        add_paths(opened.store, author, [source for source in sources if source not in sheets])
        if words:
            add_words(opened.store, author, words, senses.value)
        if (labels or export or save_model) and not dry_run:
            Searcher(opened).search()
        for sheet in [*(Path(str(source.content)) for source in sheets), *(labels or ())]:
            _tell(import_sheet(opened, author, sheet, reading, renamed=renamed, dry_run=dry_run))
        if export:
            api.export_project(opened, export, table=table.value)
        if save_model:
            logger.info("%s", saving.save_model(opened, save_model, overwrite=overwrite))
        if listener:
            _serve(opened, listener, author.annotator, browser and sys.stderr.isatty())


def _pairs(renamings: list[str]) -> dict[str, str]:
    pairs = {old.strip(): new.strip() for old, _, new in (x.partition("=") for x in renamings)}
    if not all([*pairs, *pairs.values()]):
        raise InputError('--rename takes two names, as in --rename "user=Bob".')
    return pairs


def _tell(outcome: "Imported | Merged") -> None:
    for sentence in (f"{outcome.summary}.", *outcome.notes):
        logger.info("%s", sentence)


def _serve(project: "Project", listener: socket.socket, annotator: str, opens_page: bool) -> None:
    import threading
    import webbrowser

    from polyseme.base.hosts import is_loopback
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
