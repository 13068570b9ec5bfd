"""Token lists in, a vector per token out. Encoders know nothing of senses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from polyseme.base.errors import InputError

Vectors = NDArray[np.float32]
PRECISIONS = ("int8", "fp32")


@dataclass(frozen=True)
class EncoderSettings:
    """All that decides an encoder's vectors.

    `name` is a hub id, a folder or a file. The `layers` are averaged: 0 is the embeddings, negative
    numbers count from the top, and None means a transformer's top four or ELMo's top one.
    `revision` pins a hub commit. With a `lemmatizer`, the encoder reads lemmas in place of tokens.
    """

    name: str
    layers: tuple[int, ...] | None = None
    precision: str = "int8"
    revision: str | None = None
    lemmatizer: str | None = None

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise InputError(f"Unknown precision '{self.precision}'. Choose int8 or fp32.")


class Encoder(Protocol):
    @property
    def settings(self) -> EncoderSettings:
        """The settings in force, with nothing left to defaults."""

    @property
    def fingerprint(self) -> str:
        """An id that changes whenever the vectors would."""

    @property
    def dim(self) -> int: ...

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """An `(n_tokens, dim)` array for each sentence, whatever else is in the batch."""

    def encode_whole(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """A `(1, dim)` array for each sentence."""
