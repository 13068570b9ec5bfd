"""A saved model: a folder of JSON and safetensors."""

import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from polyseme.base.digests import remembered_digest
from polyseme.base.errors import InputError, ModelError
from polyseme.base.files import staged
from polyseme.base.packing import SHIPPED, Tensors, UnreadTensors
from polyseme.encoders.tuned import TunedWeights
from polyseme.resources.hub import hub_folder
from polyseme.saved import MODEL_FILES
from polyseme.saved.parts import Parts
from polyseme.saved.serialisation import TUNED, assemble, flatten

FORMAT_VERSION = 3
DEFAULT_MODEL = "en-small"

_MANIFEST, _TENSORS, _CARD = MODEL_FILES


@cache
def built_in_names() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in SHIPPED.glob(f"*/{_MANIFEST}")))


def locate(model: str | os.PathLike[str] | None) -> Path:
    """The folder of a model given by built-in name, path or hub id, in that order."""
    name = DEFAULT_MODEL if model is None else os.fspath(model)
    built_in = built_in_names()
    if not isinstance(model, os.PathLike) and name in built_in:
        return SHIPPED / name
    if name and (folder := Path(name).expanduser()).exists():
        return folder
    owner, *rest = name.split("/")
    if (
        isinstance(model, str)
        and len(rest) == 1
        and owner[:1].isalnum()
        and not Path(owner).exists()
    ):
        return hub_folder(name, (_MANIFEST, _TENSORS, _CARD))
    raise ModelError(
        f"Unknown model '{name}'. Name a built-in model ({', '.join(built_in)}), a folder that "
        "`polyseme train` wrote, or a Hugging Face id such as owner/name."
    )


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse early what `save` would refuse. Only a model and nothing else is ever replaced."""
    if not folder.exists():
        parent = next(path for path in folder.resolve().parents if path.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise InputError(f"{folder}: cannot be created, as {parent} is not a writable folder.")
    elif not folder.is_dir() or {p.name for p in folder.iterdir()} - {_MANIFEST, _TENSORS, _CARD}:
        raise InputError(f"{folder}: exists and holds more than a model. Choose another folder.")
    elif any(folder.iterdir()) and not (overwrite and (folder / _MANIFEST).exists()):
        raise InputError(f"{folder}: already exists. Choose another folder, or use --overwrite.")


def serialised(parts: Parts) -> tuple[dict[str, Any], bytes]:
    """The manifest, and the file of tensors."""
    manifest, tensors = flatten(parts)
    content = safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in tensors.items()})
    digest = hashlib.sha256(content).hexdigest()
    return {"format_version": FORMAT_VERSION, **manifest, "sha256": digest}, content


def deserialised(manifest: dict[str, Any], tensors: Tensors, card: str) -> tuple[Parts, str]:
    """The model, and a digest that identifies it together with any model that it builds on."""
    base, base_digest = load(_base_folder(manifest["base"])) if "base" in manifest else (None, "")
    digest = hashlib.sha256((json.dumps(manifest) + base_digest).encode()).hexdigest()[:8]
    return assemble(manifest, tensors, card, base), digest


def _base_folder(name: str) -> Path:
    if name not in built_in_names():
        raise ModelError(f"The model builds on '{name}', of a newer polyseme. Upgrade polyseme.")
    return SHIPPED / name


def save(parts: Parts, folder: Path, *, overwrite: bool = False) -> None:
    check_destination(folder, overwrite)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    manifest, content = serialised(parts)
    with _set_aside(folder) as make_room, staged(folder) as scratch:
        scratch.mkdir()
        (scratch / _TENSORS).write_bytes(content)
        (scratch / _MANIFEST).write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")
        (scratch / _CARD).write_bytes(parts.card.encode(errors="replace"))
        make_room()


@contextmanager
def _set_aside(folder: Path) -> Iterator[Any]:
    """A folder cannot be renamed over another, so the old one steps aside at the last moment."""
    old = folder.with_name(f"{folder.name}.replaced-{os.getpid()}")
    try:
        yield lambda: folder.exists() and folder.rename(old)
    finally:
        if old.exists() and folder.exists():
            shutil.rmtree(old)
        elif old.exists():
            old.rename(folder)


def _tensors(folder: Path) -> Tensors:
    """Without a built-in encoder's, which only the building of its graph needs."""
    with safetensors.safe_open(folder / _TENSORS, "numpy") as file:
        names = file.keys()
        if folder.parent == SHIPPED:
            names = [name for name in names if not name.startswith(TUNED)]
        return {name: file.get_tensor(name) for name in names}


def load(folder: Path) -> tuple[Parts, str]:
    """The model, and a digest that identifies it."""
    try:
        text = (folder / _MANIFEST).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise ModelError(f"{folder}: not a polyseme model, as it has no {_MANIFEST}.") from None
    try:
        manifest = json.loads(text)
        if (version := manifest["format_version"]) > FORMAT_VERSION:
            raise ModelError(
                f"{folder}: saved in format {version} by a newer polyseme; this one reads formats "
                f"up to {FORMAT_VERSION}. Upgrade polyseme."
            )
        checksum = remembered_digest(folder / _TENSORS)
        if checksum != manifest["sha256"]:
            raise ModelError(f"{folder / _TENSORS}: damaged or cut short. Copy the model again.")
        card = (folder / _CARD).read_text("utf-8", "replace") if (folder / _CARD).exists() else ""
        parts, digest = deserialised(manifest, _tensors(folder), card)
    except FileNotFoundError as error:
        raise ModelError(f"{error.filename}: missing. Copy the whole model again.") from None
    except (ValueError, LookupError, TypeError, zlib.error, safetensors.SafetensorError) as error:
        raise ModelError(
            f"{folder / _MANIFEST}: damaged or cut short ({type(error).__name__}: {error}). "
            "Copy the model again."
        ) from error
    if folder.parent == SHIPPED and (unread := UnreadTensors(folder / _TENSORS, TUNED, checksum)):
        tuned = replace(parts.tuned, tensors=unread) if parts.tuned else TunedWeights(unread)
        parts = replace(parts, tuned=tuned)
    if parts.encoder.name.startswith("."):
        encoder = replace(parts.encoder, name=str((folder / parts.encoder.name).resolve()))
        parts = replace(parts, encoder=encoder)
    return parts, digest
