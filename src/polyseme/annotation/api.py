"""What can be done to a project without its page. The command and the page call these too."""

import getpass
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from polyseme.annotation.actions import Author, tidy_name
from polyseme.annotation.exports import COLUMNS, Table, table_rows
from polyseme.annotation.merging import Merged, check_mergeable, merge
from polyseme.annotation.opening import open_project
from polyseme.annotation.project import Project
from polyseme.annotation.searching import Searcher
from polyseme.annotation.sources import files
from polyseme.annotation.store import check_exists
from polyseme.base.errors import InputError
from polyseme.base.outputs import PathName, check_outputs
from polyseme.corpora.reading import files_read
from polyseme.disambiguator.settings import Loading
from polyseme.formats.writers.rows import row_kind, write_rows
from polyseme.indexes.reading import with_indexed
from polyseme.model import pipeline_of


def export_project(
    project: PathName | Project,
    output: PathName,
    *,
    table: Table = "labelled",
    threads: int | None = None,
    device: str | None = None,
) -> None:
    """Write one of a project's tables as CSV, TSV, xlsx, JSON or JSONL, by the output's suffix."""
    if table not in COLUMNS:
        raise InputError(f"There is no table '{table}'. Choose from {', '.join(COLUMNS)}.")
    row_kind(output := Path(output).expanduser())
    with _opened(project, Loading(threads, device)) as opened:
        check_export(opened, output)
        if opened is not project:
            Searcher(opened).search()
        write_rows(table_rows(opened, table), output, columns=COLUMNS[table])


def check_export(project: Project, output: Path | None) -> None:
    with project.store.reading() as db:
        corpus = [file.path for file in files(db) if file.path]
    model = pipeline_of(project.wsd).loading.files
    check_outputs([output], [project.store.path, *with_indexed(files_read(corpus)), *model])


def merge_projects(
    project: PathName | Project,
    other: PathName,
    *,
    annotator: str | None = None,
    rename: Mapping[str, str] | None = None,
    dry_run: bool = False,
    threads: int | None = None,
    device: str | None = None,
) -> Merged:
    """Add to a project all that was done in another copy of it, which is left as it is.

    `rename` gives the real names of people who worked in that copy under a name that is used here.
    With `dry_run`, the result says what would change, and nothing does.
    """
    other = Path(other).expanduser()
    if not isinstance(project, Project):
        check_mergeable(Path(project).expanduser(), other)
    with _opened(project, Loading(threads, device), dry_run=dry_run) as opened:
        return merge(opened, author_named(annotator), other, rename or {}, dry_run=dry_run)


def author_named(annotator: str | None) -> Author:
    return Author(tidy_name(annotator or getpass.getuser(), "The annotator's name"))


def _opened(
    project: PathName | Project, loading: Loading, *, dry_run: bool = False
) -> AbstractContextManager[Project]:
    if isinstance(project, Project):
        return nullcontext(project)
    check_exists(path := Path(project).expanduser())
    return open_project(path, loading, dry_run=dry_run)
