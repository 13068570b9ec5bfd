"""Look for every word in every file, storing lines as they come, so that work can begin at once."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from polyseme.annotation.actions import LIVE
from polyseme.annotation.lines import LineWriter, check_room, live_files, words
from polyseme.annotation.origins import first_senses
from polyseme.annotation.project import Project
from polyseme.annotation.sense_changes import add_senses
from polyseme.annotation.senses import Senses
from polyseme.annotation.sources import File, files, opened, renamed_use
from polyseme.annotation.store import StoreError
from polyseme.base.errors import PolysemeError
from polyseme.base.parallel import batched
from polyseme.base.progress import Advance, shown_on, stage
from polyseme.model import pipeline_of
from polyseme.uses.find import find
from polyseme.uses.sources import Source
from polyseme.word_search.selection import Selection

logger = logging.getLogger(__name__)

_STORED_AT_ONCE = 200
_PATIENCE_SECONDS = 1


@dataclass(frozen=True)
class SearchProgress:
    doing: str
    done: float


class _StoppedError(Exception):
    pass


class Searcher:
    """`unread` says, by file, why a search failed. `steps` grows whenever there is news."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._is_wanted, self._is_stopping = threading.Event(), threading.Event()
        self.unread: dict[int, str] = {}
        self.progress: SearchProgress | None = None
        self.steps = 0

    def wake(self) -> None:
        self._is_wanted.set()

    @contextmanager
    def in_background(self) -> Iterator[None]:
        thread = threading.Thread(target=self._keep_searching, daemon=True)
        thread.start()
        self.wake()
        try:
            yield
        finally:
            self._is_stopping.set()
            self.wake()
            thread.join(_PATIENCE_SECONDS)

    @contextmanager
    def display(self, title: str, total: int | None) -> Iterator[Advance]:
        """Shows a stage of work on the page, and ends it if the server is stopping."""
        done = 0

        def advance(steps: int) -> None:
            nonlocal done
            if self._is_stopping.is_set():
                raise _StoppedError
            done += steps
            self.progress = SearchProgress(title, round(min(done / (total or 1), 1), 2))
            self.steps += 1

        advance(0)
        try:
            yield advance
        finally:
            self.progress = None
            self.steps += 1

    def _keep_searching(self) -> None:
        with shown_on(self.display), suppress(_StoppedError):
            while self._is_wanted.wait() and not self._is_stopping.is_set():
                self._is_wanted.clear()
                try:
                    self.search(self._report)
                except StoreError as error:
                    # The next request meets the same fault, and so the page tells of it.
                    logger.warning("%s", error)

    def _report(self, file: File, error: Exception) -> None:
        self.unread[file.id] = f"{file.name} has not been searched to its end. {error}"
        self.steps += 1
        logger.warning("%s", self.unread[file.id])

    def search(self, on_failure: Callable[[File, Exception], None] | None = None) -> None:
        """Every search that has not been finished, in this run or an earlier one."""
        with self._project.store.reading() as db:
            every, finished = words(db), set(db.execute("SELECT file, word FROM searches"))
            pending = [
                (file, wanted)
                for file in files(db)
                if (
                    wanted := {id_: w for id_, w in every.items() if (file.id, id_) not in finished}
                )
            ]
        for number, (file, wanted) in enumerate(pending, 1):
            which = f" (file {number:,} of {len(pending):,})" * (len(pending) > 1)
            try:
                self._search(file, wanted, f"Searching {file.name}{which}")
                self.unread.pop(file.id, None)
            except PolysemeError as error:
                if on_failure is None:
                    raise
                on_failure(file, error)
        begin_senses(self._project, is_complete=True)
        self.steps += 1

    def _search(self, file: File, wanted: dict[int, str], title: str) -> None:
        """Word by word: in one search, "power station" would take its lines from "station"."""
        with (
            opened(self._project.store, file) as path,
            stage(title, path.stat().st_size * len(wanted)) as advance,
        ):
            for id_, word in wanted.items():
                self._search_word(file, path, id_, word, advance)

    def _search_word(self, file: File, path: Path, id_: int, word: str, advance: Advance) -> None:
        project = self._project
        with project.store.reading() as db:
            writer = LineWriter(db, id_, file.id)
        found = find(
            pipeline_of(project.wsd),
            [Source(path, file.options)],
            Selection((word,)),
            points=True,
            context=True,
            on_sentence=lambda sentence: advance(len(sentence.text)),
        )
        for batch in batched(found, _STORED_AT_ONCE, lambda _: 1):
            advance(0)
            with project.store.writing() as db:
                if file.id not in live_files(db):
                    return
                for use in batch:
                    if use.point is not None:
                        writer.add(db, renamed_use(use, path, file.name))
                check_room(db, id_, word)
            begin_senses(project, is_complete=False)
        with project.store.writing() as db:
            db.execute("INSERT OR IGNORE INTO searches VALUES (?, ?)", (file.id, id_))


def begin_senses(project: Project, *, is_complete: bool) -> None:
    """The inventory's come with a word's first lines. Clusters wait until it has them all."""
    with project.store.reading() as db:
        waiting = db.execute(
            "SELECT words.id, min(action), awaits FROM words "
            f"JOIN word_additions ON word_additions.word = words.id {LIVE} "
            "WHERE awaits IS NOT NULL GROUP BY words.id"
        ).fetchall()
    for id_, action, origin in waiting:
        if origin == "clusters" and not is_complete:
            continue
        word = project.word(id_)
        if len(word.lines) < (2 if origin == "clusters" else 1):
            continue
        senses = first_senses(project.wsd, word.text, word.lines, origin)
        with project.store.writing() as db:
            db.execute("UPDATE words SET awaits = NULL WHERE id = ?", (id_,))
            if not Senses(db, id_).every:
                add_senses(db, action, id_, senses)
