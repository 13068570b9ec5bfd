"""Open whichever kind of encoder the settings name."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from polyseme.base.errors import InputError, ModelError
from polyseme.encoders import Encoder, EncoderSettings, Vectors
from polyseme.encoders.checkpoint import Checkpoint, open_checkpoint
from polyseme.encoders.points import PointEncoder
from polyseme.encoders.transformer import TransformerEncoder
from polyseme.saved import storage
from polyseme.saved.parts import Parts

# Tagging with a transformer should not wait for what only other encoders need.
if TYPE_CHECKING:
    from polyseme.formats.pretrained import Pretrained
    from polyseme.languages.lemmatizers import Lemmatizer


class LemmatizingEncoder:
    """Takes tokens, and shows the encoder their lemmas."""

    def __init__(self, encoder: Encoder, lemmatizer: "Lemmatizer") -> None:
        self._encoder, self._lemmatizer = encoder, lemmatizer
        self.settings = replace(encoder.settings, lemmatizer=lemmatizer.name)
        recipe = repr((encoder.fingerprint, lemmatizer.name, lemmatizer.version))
        self.fingerprint = hashlib.sha256(recipe.encode()).hexdigest()[:24]
        self.dim = encoder.dim

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        return self._encoder.encode([self._lemmatizer(words) for words in sentences])

    def encode_whole(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        return self._encoder.encode_whole([self._lemmatizer(words) for words in sentences])


def open_encoder(
    settings: EncoderSettings, *, threads: int | None = None, device: str = "cpu"
) -> Encoder:
    """Open an encoder. It takes tokens, and lemmatises them itself if its vectors are of lemmas."""
    lemmatizer = lemmatizer_for(settings)
    encoder = open_bare_encoder(settings, threads=threads, device=device)
    return LemmatizingEncoder(encoder, lemmatizer) if lemmatizer else encoder


def encoder_of(
    parts: Parts, threads: int | None, device: str, beside: tuple[int, ...] = ()
) -> Encoder:
    """A model's encoder, with its fine-tuning. A tuned one can also give the layers `beside`."""
    if parts.tuned is None:
        return open_encoder(parts.encoder, threads=threads, device=device)
    checkpoint = parts.tuned.checkpoint(parts.encoder)
    return TransformerEncoder(
        parts.encoder, checkpoint, threads=threads, device=device, beside=beside
    )


def is_built_in(settings: EncoderSettings) -> bool:
    return settings.name in storage.built_in_names()


def checkpoint_named(name: str) -> Checkpoint:
    """The checkpoint of a hub id, a folder, or a built-in model with its fine-tuning."""
    if name not in storage.built_in_names():
        return open_checkpoint(name)
    parts, _ = storage.load(storage.locate(name))
    assert parts.tuned
    return parts.tuned.checkpoint(parts.encoder)


def _built_in(settings: EncoderSettings, threads: int | None, device: str) -> Encoder:
    """A built-in model as an encoder of points, as only those stay valid after an upgrade."""
    if settings.layers:
        raise InputError(f"--layers cannot be used with {settings.name}, which gives points.")
    parts, _ = storage.load(storage.locate(settings.name))
    parts = replace(parts, encoder=replace(parts.encoder, precision=settings.precision))
    assert parts.projection
    own = EncoderSettings(settings.name, (), settings.precision, parts.space)
    return PointEncoder(encoder_of(parts, threads, device), parts.projection, own)


def lemmatizer_for(settings: EncoderSettings) -> "Lemmatizer | None":
    """The lemmatizer that the settings name, or else the one that the encoder was trained with."""
    name = settings.lemmatizer
    if name is None and (files := _pretrained(settings)):
        name = files.lemmatizer
    if name is None:
        return None
    from polyseme.languages.lemmatizers import open_lemmatizer

    return open_lemmatizer(name)


def open_bare_encoder(
    settings: EncoderSettings,
    *,
    carry_state: bool = False,
    threads: int | None = None,
    device: str = "cpu",
) -> Encoder:
    """Open an encoder without its lemmatizer, for a caller that lemmatises the text itself."""
    files = _pretrained(settings)
    if carry_state and (files is None or files.kind != "elmo"):
        raise InputError(f"--carry-state is for ELMo, and '{settings.name}' is not one.")
    if is_built_in(settings):
        return _built_in(settings, threads, device)
    if files is None:
        return TransformerEncoder(settings, threads=threads, device=device)
    from polyseme.encoders.elmo.encoder import ElmoEncoder
    from polyseme.encoders.static import StaticEncoder

    if files.kind == "elmo":
        return ElmoEncoder(settings, files, carry_state=carry_state, threads=threads, device=device)
    return StaticEncoder(settings, files)


def _pretrained(settings: EncoderSettings) -> "Pretrained | None":
    if settings.revision or is_built_in(settings):
        return None
    if not Path(settings.name).expanduser().exists():
        if settings.name.endswith((".zip", ".hdf5", ".bin", ".txt", ".vec")):
            raise ModelError(f"{settings.name}: no such file. Check the name and the folder.")
        return None
    from polyseme.formats.pretrained import find_pretrained

    return find_pretrained(settings.name)
