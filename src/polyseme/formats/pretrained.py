"""Find the files of an ELMo or of word vectors: in a folder, in an NLPL zip, or on their own."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal

from polyseme.base.digests import remembered_digest
from polyseme.base.errors import ModelError
from polyseme.base.files import open_bytes

ELMO_OPTIONS, ELMO_WEIGHTS, WORD_VECTORS = "options.json", "model.hdf5", "model.bin"
# What `polyseme pretrain` adds: how the text was prepared, and how training went.
RECORD = "pretraining.json"
UNFINISHED = "unfinished"

_HDF5 = (".hdf5", ".h5")


@dataclass(frozen=True)
class Member:
    """A file, or the file `inside` a zip."""

    path: Path
    inside: str | None = None

    def __str__(self) -> str:
        return f"{self.path}, {self.inside}" if self.inside else str(self.path)

    @property
    def name(self) -> str:
        return PurePosixPath(self.inside).name if self.inside else self.path.name

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        if self.inside is None:
            with open_bytes(self.path) as stream:
                yield stream
            return
        try:
            with zipfile.ZipFile(self.path) as archive, archive.open(self.inside) as member:
                member.name = str(self)  # type: ignore[misc]
                yield io.BufferedReader(member)  # type: ignore[arg-type]
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise ModelError(f"{self}: damaged or cut short ({error}).") from error

    def in_memory(self) -> IO[bytes]:
        """HDF5 is read by seeking, and each seek in a zip would unpack it from the start."""
        with self.open() as stream:
            return io.BytesIO(stream.read())

    def json(self) -> dict[str, Any]:
        try:
            content = json.load(self.in_memory())
        except ValueError as error:
            raise ModelError(f"{self}: not valid JSON ({error}).") from None
        if not isinstance(content, dict):
            raise ModelError(f"{self}: a JSON object was expected.")
        return content


@dataclass(frozen=True)
class _Files:
    weights: Member
    record: Member | None

    @property
    def name(self) -> str:
        """A path that finds these files again, from any folder."""
        path = self.weights.path
        folder = path.parent.resolve()
        return str(folder if self.record and not self.weights.inside else folder / path.name)

    @property
    def lemmatizer(self) -> str | None:
        """What the training text went through, if polyseme trained the model."""
        name = self.record.json().get("lemmatizer") if self.record else None
        return str(name) if name else None

    def fingerprint(self, *settings: object) -> str:
        recipe = repr((remembered_digest(self.weights.path), self.weights.inside, settings))
        return hashlib.sha256(recipe.encode()).hexdigest()[:24]


@dataclass(frozen=True)
class PretrainedVectors(_Files):
    kind: Literal["static"] = "static"


@dataclass(frozen=True)
class PretrainedElmo(_Files):
    options: Member
    kind: Literal["elmo"] = "elmo"


Pretrained = PretrainedVectors | PretrainedElmo


def find_pretrained(name: str) -> Pretrained | None:
    """None if `name` is not on this machine, or is a folder of something else."""
    path = Path(name).expanduser()
    if path.is_dir():
        if (path / "config.json").exists():
            return None
        if (path / UNFINISHED).is_dir() and not (path / ELMO_OPTIONS).exists():
            raise ModelError(
                f"{path}: its training has not finished. Run it again, and it resumes."
            )
        return _among([Member(file) for file in sorted(path.iterdir())])
    if not path.is_file():
        return None
    if path.suffix in _HDF5:
        return _with_options(Member(path), [Member(file) for file in sorted(path.parent.iterdir())])
    if path.suffix != ".zip":
        record = path.with_name(RECORD)
        is_ours = path.name == WORD_VECTORS and record.is_file()
        return PretrainedVectors(Member(path), Member(record) if is_ours else None)
    try:
        with zipfile.ZipFile(path) as archive:
            members = [Member(path, inside) for inside in sorted(archive.namelist())]
    except zipfile.BadZipFile as error:
        raise ModelError(f"{path}: damaged or cut short ({error}). Download it again.") from None
    if found := _among(members):
        return found
    raise ModelError(f"{path}: this zip has no {ELMO_WEIGHTS}, {WORD_VECTORS} or model.txt.")


def _among(members: list[Member]) -> Pretrained | None:
    by_name = {member.name: member for member in members if not member.name.startswith(".")}
    weights = [member for name, member in by_name.items() if name.endswith(_HDF5)]
    if ELMO_WEIGHTS in by_name:
        return _with_options(by_name[ELMO_WEIGHTS], members)
    weights = [member for member in weights if "weights" in member.name] or weights
    if len(weights) > 1:
        names = ", ".join(member.name for member in weights)
        raise ModelError(f"{weights[0].path.parent}: name one of its files of weights: {names}.")
    if weights:
        return _with_options(weights[0], members)
    vectors = by_name.get(WORD_VECTORS) or by_name.get("model.txt")
    return PretrainedVectors(vectors, by_name.get(RECORD)) if vectors else None


def _with_options(weights: Member, beside: list[Member]) -> Pretrained:
    by_name = {member.name: member for member in beside}
    # AllenNLP's pairs are NAME_weights.hdf5 and NAME_options.json.
    twin = PurePosixPath(weights.name.replace("weights", "options")).with_suffix(".json").name
    options = by_name.get(twin) if "weights" in weights.name else None
    if (options := options or by_name.get(ELMO_OPTIONS)) is None:
        raise ModelError(f"{weights}: ELMo's weights need their {ELMO_OPTIONS} beside them.")
    return PretrainedElmo(weights, by_name.get(RECORD), options)
