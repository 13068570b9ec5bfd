"""The model and inventory that made an index, which must also be those that read it."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from sqlite3 import Connection

from polyseme.base.digests import content_digest, remembered_digest
from polyseme.base.errors import InputError
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.disambiguator.settings import MODERN, WORDNET, Loading
from polyseme.indexes.database import checksum, connected, damaged, is_index
from polyseme.indexes.records import as_json
from polyseme.saved import MODEL_FILES, storage

_ADVICE = "Leave out {}, or index the texts into a new file."


def relative(path: Path, index: Path) -> str:
    """So that an index can be moved together with its corpus."""
    place, home = path.resolve(), index.resolve().parent
    return (Path(os.path.relpath(place, home)) if place.drive == home.drive else place).as_posix()


def located(stored: str, index: Path) -> Path:
    return Path(os.path.normpath(index.resolve().parent / stored))


def _manifest_digest(folder: Path) -> str | None:
    manifest = folder / MODEL_FILES[0]
    return remembered_digest(manifest)[:8] if manifest.is_file() else None


@dataclass(frozen=True)
class Maker:
    """`model` and `inventory` are as they would be typed. A path begins with "./" or a drive.

    A user's model may be `built_on` a built-in one, which can be upgraded under it. `own_digest`
    is of the user's part alone.
    """

    name: str
    model: str
    language: str | None
    inventory: str
    inventory_digest: str
    guess: bool
    space: str | None
    dim: int
    built_on: str | None = None
    own_digest: str | None = None

    @classmethod
    def of(cls, pipeline: Pipeline, index: Path) -> "Maker":
        loading, parts = pipeline.loading, pipeline.parts
        model = os.fspath(loading.model or pipeline.name.rpartition("@")[0])
        built_on = own_digest = None
        if (base := parts.base or parts.encoder.name) in storage.built_in_names():
            built_on = f"{base}@{_manifest_digest(storage.locate(base))}"
        if model not in storage.built_in_names() and Path(model).expanduser().exists():
            own_digest = _manifest_digest(Path(model).expanduser())
            model = os.path.join(".", relative(Path(model).expanduser(), index))
        inventory = digest = os.fspath(loading.inventory or WORDNET)
        if inventory not in (WORDNET, MODERN) and (path := Path(inventory).expanduser()).exists():
            digest = content_digest(path) if path.is_dir() else remembered_digest(path)
            inventory = os.path.join(".", relative(path, index))
        dim = len(parts.projection.bias) if parts.projection else pipeline.encoder.dim
        guess = loading.guess or not parts.is_multilingual
        reading = pipeline.language, inventory, digest, guess
        return cls(pipeline.name, model, *reading, parts.space, dim, built_on, own_digest)

    def stored(self) -> bytes:
        return as_json(asdict(self) | {"checksum": checksum(as_json(asdict(self)))})

    @classmethod
    def read(cls, db: Connection, index: Path) -> "Maker":
        row = db.execute("SELECT value FROM settings WHERE name = 'model'").fetchone()
        try:
            fields = json.loads(row[0])
            if fields.pop("checksum") == checksum(as_json(fields)):
                return cls(**fields)
        except (KeyError, TypeError, ValueError):
            pass
        raise damaged(index, "it does not say which model made it")

    def _check_model(self, other: "Maker", index: Path, is_reading: bool) -> str | None:
        is_same = self.name.rpartition("@")[2] == other.name.rpartition("@")[2]
        has_same_part = is_same or (self.own_digest and self.own_digest == other.own_digest)
        if has_same_part and self.built_on and self.built_on != other.built_on:
            cause = f"{index} was made with {self.built_on}, which is now {other.built_on}."
            is_upgrade = True
        elif is_same:
            return None
        else:
            cause = f"{index} was made by the model {self.name}, and this is {other.name}."
            is_upgrade = self.model == other.model in storage.built_in_names()
        if is_upgrade and is_reading and self.space == other.space:
            return f"{cause} The senses are those that the earlier one gave."
        is_changed = is_upgrade or self.model == other.model
        mend = "Index the texts into a new file." if is_changed else _ADVICE.format("--model")
        raise InputError(f"{cause} {mend}")

    def check(self, other: "Maker", index: Path, *, is_reading: bool) -> str | None:
        """An upgraded built-in model can still read, as its points mean the same. It is noted."""
        upgrade = self._check_model(other, index, is_reading)
        if self.inventory_digest != other.inventory_digest:
            if self.inventory == other.inventory:
                raise InputError(
                    f"{index} is stale: its inventory {self.inventory} has changed since it was "
                    "made. Index the texts into a new file."
                )
            cause = f"{index} has the senses of {self.inventory}, and not of {other.inventory}."
            raise InputError(f"{cause} {_ADVICE.format('--inventory')}")
        if self.language != other.language and not (is_reading and other.language is None):
            was = f"as '{self.language}'" if self.language else "in the languages detected"
            raise InputError(f"{index} was read {was}. {_ADVICE.format('--language')}")
        if self.guess != other.guess:
            was = "with" if self.guess else "without"
            raise InputError(
                f"{index} was made {was} guessed senses. {_ADVICE.format('--no-guess')}"
            )
        return upgrade

    def completing(self, loading: Loading, index: Path) -> Loading:
        def found(name: str, flag: str) -> str:
            if not (name.startswith(".") or Path(name).is_absolute()):
                return name
            if not (path := located(name, index)).exists():
                raise InputError(f"{index} was made with {path}, which is gone. Give it as {flag}.")
            return str(path)

        return replace(
            loading,
            model=loading.model or found(self.model, "--model"),
            inventory=loading.inventory or found(self.inventory, "--inventory"),
            language=loading.language or self.language,
            guess=loading.guess and self.guess,
        )


def with_maker(loading: Loading, paths: Iterable[Path]) -> Loading:
    """Whatever `loading` leaves unsaid is as it was for the first index among the paths."""
    if (index := next(filter(is_index, paths), None)) is None:
        return loading
    with connected(index) as db:
        return Maker.read(db, index).completing(loading, index)
