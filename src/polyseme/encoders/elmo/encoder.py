"""Token vectors from ELMo."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from polyseme.base.devices import torch_device
from polyseme.base.errors import missing_extra
from polyseme.base.parallel import thread_count
from polyseme.encoders import EncoderSettings, Vectors
from polyseme.encoders.checkpoint import resolve_layers
from polyseme.encoders.elmo.architecture import Architecture
from polyseme.formats.pretrained import PretrainedElmo

_BATCH_SIZE = 128
# Kutuzov and Kuzmenko's batch size. It affects the vectors only when the state is carried.
_CARRYING_BATCH_SIZE = 30


class ElmoEncoder:
    """ELMo as an encoder. It gives the top layer, unless the settings name others.

    With `carry_state`, each call starts from zeros and carries the state through its sentences as
    the original tools do. The vectors then depend on the order, and must not be cached.
    """

    def __init__(
        self,
        settings: EncoderSettings,
        files: PretrainedElmo,
        *,
        carry_state: bool = False,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        try:
            import torch

            from polyseme.encoders.elmo.inference import Embedder
            from polyseme.encoders.elmo.weights import read_weights
        except ImportError:
            raise missing_extra("torch", f"The ELMo model '{settings.name}'") from None
        shape = Architecture.from_options(files.options.json(), str(files.options))
        asked = (-1,) if settings.layers is None else settings.layers
        layers = resolve_layers(asked, shape.n_layers, settings.name)
        torch.set_num_threads(thread_count(threads))
        place = torch_device(device)
        elmo = read_weights(files.weights.in_memory(), shape, str(files.weights)).to(place)
        self.settings = EncoderSettings(files.name, layers, "fp32")
        self.fingerprint = files.fingerprint(shape, layers, carry_state)
        self.dim = 2 * shape.projection_dim
        self._steady = None if carry_state else Embedder(elmo, layers, batch_size=_BATCH_SIZE)
        self._carrying = partial(
            Embedder, elmo, layers, batch_size=_CARRYING_BATCH_SIZE, carry_state=True
        )

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        return (self._steady or self._carrying())(sentences)

    def encode_whole(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """The mean of the words, without the sentence's markers."""
        return [
            vectors.sum(axis=0, keepdims=True) / np.float32(max(len(vectors), 1))
            for vectors in self.encode(sentences)
        ]
