"""The routes about the whole project: its words, files, history and exports."""

import logging
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query, Request, Response

from polyseme.annotation.actions import Author, annotators, read_actions, revision
from polyseme.annotation.api import export_project, merge_projects
from polyseme.annotation.imports import import_sheet
from polyseme.annotation.lines import progress_by_word, words
from polyseme.annotation.project import Project
from polyseme.annotation.saving import save_model
from polyseme.annotation.searching import Searcher
from polyseme.annotation.sources import (
    SCRATCH_FOLDER,
    add_upload,
    add_words,
    duplicates,
    files,
    unpacked,
)
from polyseme.annotation.undoing import latest_done, latest_undone, set_undone, why_not
from polyseme.base.errors import InputError
from polyseme.base.progress import shown_on
from polyseme.formats.columns import ReadOptions
from polyseme.server.routes import reply
from polyseme.server.waiting import on_own_thread, while_wanted
from polyseme.server.workbench import messages
from polyseme.server.workbench.replies import Reply, done

MOST_UPLOAD_BYTES = 100_000_000
_SHOWN_WARNINGS = 3

_Upload = Annotated[messages.Upload, Query()]
_UseOfUpload = Callable[[str, ReadOptions, bytes], Reply]


class _Warnings(logging.Handler):
    """The readers' latest warnings, for people who do not look at the terminal."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.latest: deque[str] = deque(maxlen=_SHOWN_WARNINGS)

    def emit(self, record: logging.LogRecord) -> None:
        # The searcher's own failures are shown with the file.
        if record.name != Searcher.__module__:
            self.latest.append(SCRATCH_FOLDER.sub("", record.getMessage()))


def project_routes(project: Project, annotator: str) -> APIRouter:
    searcher, warnings = Searcher(project), _Warnings()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        logging.getLogger("polyseme").addHandler(warnings)
        with searcher.in_background():
            yield
        logging.getLogger("polyseme").removeHandler(warnings)

    router = APIRouter(prefix="/project", lifespan=lifespan)
    _add_state(router, project, searcher, warnings, annotator)
    _add_transfers(router, project, searcher)
    return router


def _add_state(
    router: APIRouter, project: Project, searcher: Searcher, warnings: _Warnings, annotator: str
) -> None:
    @router.get("/pulse")
    def pulse() -> Response:
        """Asked every second, so that the page learns of any change and of a lost connection."""
        with project.store.reading() as db:
            (lines,) = db.execute("SELECT max(id) FROM lines").fetchone()
            state = {"revision": revision(db), "lines": lines, "annotator": annotator}
        return reply(state | {"search": searcher.steps, "opened": project.identity})

    @router.post("/overview")
    def overview(message: messages.Message) -> Response:
        with project.store.reading() as db:
            counts, live = progress_by_word(db, message.annotator), files(db)
            state = {
                "revision": revision(db),
                "annotators": annotators(db),
                "twice": sorted(duplicates(db)),
                "words": [
                    {"id": id_, "word": word, "lines": counts[id_][0], "labelled": counts[id_][1]}
                    for id_, word in words(db).items()
                ],
            }
        unread, search = dict(searcher.unread), searcher.progress
        return reply(
            {
                "name": project.name,
                "model": project.wsd.name.rpartition("@")[0],
                "files": [file.name for file in live],
                "search": search and asdict(search),
                "unread": [
                    {"action": f.action, "message": unread[f.id]} for f in live if f.id in unread
                ],
                "warnings": list(warnings.latest),
                "most_upload_bytes": MOST_UPLOAD_BYTES,
                **state,
            }
        )

    @router.post("/history")
    def history(message: messages.History) -> Response:
        rows = []
        with project.store.reading() as db:
            names = dict(db.execute("SELECT id, word FROM words"))
            order = "clock DESC, uid DESC"
            for action in read_actions(db, "reverses IS NULL", order=order, limit=message.length):
                is_private = action.kind == "label" and action.annotator != message.annotator
                hidden = {"summary": "Labelled, unseen by you"} if is_private else {}
                may_undo = not why_not(db, action, message.annotator)
                more = {"word": names.get(action.word, ""), "may_undo": may_undo}
                rows.append(asdict(action) | more | hidden)
        return reply({"actions": rows})

    @router.post("/undo")
    def undo(it: messages.Undoing) -> Reply:
        latest = latest_done if it.undone else latest_undone
        with project.store.writing() as db:
            target = it.action or latest(db, it.author, it.word or 0)
            action = set_undone(db, it.author, target, it.undone)
            query = "SELECT min(line) FROM decisions WHERE action = ?"
            (line,) = db.execute(query, (action.id,)).fetchone()
        searcher.wake()
        summary = f"{'Undone' if it.undone else 'Redone'}: {action.summary}"
        return done(project, action.id) | {"summary": summary, "line": line}

    @router.post("/words")
    def new_words(it: messages.NewWords) -> Reply:
        ids = add_words(project.store, it.author, [it.words], it.origin)
        searcher.wake()
        with project.store.reading() as db:
            named = ", ".join(f"“{words(db)[id_]}”" for id_ in ids)
            return {"revision": revision(db), "summary": f"Looking for {named}", "word": ids[0]}


def _add_transfers(router: APIRouter, project: Project, searcher: Searcher) -> None:
    async def uploaded(request: Request, it: messages.Upload, use: _UseOfUpload) -> Reply:
        named = {"sentence": it.text_column, "word": it.word_column, "sense": it.sense_column}
        columns = {role: name for role, name in named.items() if name}
        options = ReadOptions(it.encoding, columns, it.input_format)
        content = await request.body()
        name = PureWindowsPath(it.name).name
        if not name.strip("."):
            raise InputError("The upload has no name.")

        def work() -> Reply:
            with shown_on(searcher.display):
                result = use(name, options, content)
            searcher.wake()
            return result

        return await while_wanted(request, on_own_thread(work))

    @router.post("/uploads/file")
    async def upload_file(request: Request, it: _Upload) -> Reply:
        def add(name: str, options: ReadOptions, content: bytes) -> Reply:
            author = Author(it.annotator)
            return {"summary": add_upload(project.store, author, name, options, content)}

        return await uploaded(request, it, add)

    @router.post("/uploads/sheet")
    async def upload_sheet(request: Request, it: _Upload) -> Reply:
        def take_in(name: str, options: ReadOptions, content: bytes) -> Reply:
            author = Author(it.annotator)
            with unpacked(name, content) as path:
                return asdict(
                    import_sheet(
                        project,
                        author,
                        path,
                        options,
                        name=name,
                        renamed=it.renamed,
                        dry_run=it.dry_run,
                    )
                )

        return await uploaded(request, it, take_in)

    @router.post("/uploads/copy")
    async def upload_copy(request: Request, it: _Upload) -> Reply:
        def merge(name: str, _: ReadOptions, content: bytes) -> Reply:
            with unpacked(name, content) as path:
                return asdict(
                    merge_projects(
                        project, path, annotator=it.annotator, rename=it.renamed, dry_run=it.dry_run
                    )
                )

        return await uploaded(request, it, merge)

    @router.post("/export")
    async def export(it: messages.Export, request: Request) -> Response:
        def write() -> bytes:
            with TemporaryDirectory() as folder:
                path = Path(folder, f"{it.table}.{it.kind}")
                export_project(project, path, table=it.table)
                return path.read_bytes()

        content = await while_wanted(request, on_own_thread(write))
        return Response(content, media_type="application/octet-stream")

    @router.post("/model")
    async def model(it: messages.Saving, request: Request) -> Reply:
        name = it.name.strip()
        if not name.strip(".") or not name.isprintable() or PureWindowsPath(name).name != name:
            raise InputError("Give the folder a plain name, with no path in it.")
        folder = project.store.path.parent / name
        if folder.exists() and not it.overwrite:
            raise InputError(f"{folder} is there already. Choose another name, or replace it.")
        work = on_own_thread(lambda: save_model(project, folder, overwrite=it.overwrite))
        return {"summary": await while_wanted(request, work)}
