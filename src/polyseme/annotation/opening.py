"""Make or reopen a project, with the model that it was last used with."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import fields, replace
from pathlib import Path

from polyseme.annotation.database import Database, column
from polyseme.annotation.lines import read_uses, write_point
from polyseme.annotation.project import Project
from polyseme.annotation.store import Store
from polyseme.base.errors import ModelError
from polyseme.base.progress import stage
from polyseme.disambiguator.settings import Loading, Running
from polyseme.model import Disambiguator, open_model, pipeline_of
from polyseme.saved import storage
from polyseme.uses.tagging import tag_uses

logger = logging.getLogger(__name__)

_KEPT = [f.name for f in fields(Loading) if f.name not in {own.name for own in fields(Running)}]


@contextmanager
def open_project(path: Path, loading: Loading, *, dry_run: bool = False) -> Iterator[Project]:
    """Whatever `loading` leaves unsaid is as it was last time.

    Opening may convert the project or change its model, so a `dry_run` opens a temporary copy.
    """
    if not path.exists():
        wsd = open_model(loading)
        with closing(Store.create(path, _settings(wsd))) as store:
            yield Project(store, wsd)
        return
    with closing(Store(path, dry_run=dry_run)) as store:
        former = store.settings
        kept = json.loads(former["loading"])
        unsaid = {name: kept[name] for name in _KEPT if name in kept and not getattr(loading, name)}
        # A project that names no inventory has its model's own, whatever the user's default is now.
        wsd = open_model(replace(loading, **unsaid), reads_variable=False)
        if not _settings(wsd).items() <= former.items():
            _change_model(store, wsd, former["points"])
        yield Project(store, wsd)


def _settings(wsd: Disambiguator) -> dict[str, str]:
    """Paths are made absolute, as the project may next be opened from another folder."""
    chosen = {
        name: str(value) for name in _KEPT if (value := getattr(pipeline_of(wsd).loading, name))
    }
    for name, value in chosen.items():
        if name != "language" and value not in storage.built_in_names() and Path(value).exists():
            chosen[name] = str(Path(value).resolve())
    return {"loading": json.dumps(chosen), "points": wsd.name}


def _change_model(store: Store, wsd: Disambiguator, former: str) -> None:
    """Two models' points cannot be mixed, so every line is read again. The labels stay."""
    with store.writing() as db:
        if wsd.name != former and (lines := column(db, "SELECT id FROM lines")):
            logger.info("The lines were read by %s, and are now read by %s.", former, wsd.name)
            encode_again(db, wsd, lines)
        db.executemany("REPLACE INTO settings VALUES (?, ?)", _settings(wsd).items())


def encode_again(db: Database, wsd: Disambiguator, lines: Sequence[int]) -> None:
    """Replaces these lines' points, and their untaught senses, with this model's."""
    stored = read_uses(db, lines)
    uses = [replace(use, language=wsd.language or use.language) for use in stored.values()]
    with stage("Reading the lines again", len(uses)) as advance:
        for id_, use in zip(stored, tag_uses(pipeline_of(wsd), uses), strict=True):
            if use.point is None:
                raise ModelError(f"{wsd.name} cannot read the line from {use.source}.")
            write_point(db, id_, use.point)
            tagged = use.listed and use.listed.sense
            db.execute("UPDATE lines SET tagged = ? WHERE id = ?", (tagged, id_))
            advance(1)
