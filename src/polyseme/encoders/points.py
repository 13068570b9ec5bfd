"""An encoder whose vectors lie in a sense space."""

import hashlib
from collections.abc import Sequence

from polyseme.classifiers.projection import Projection
from polyseme.encoders import Encoder, EncoderSettings, Vectors


class PointEncoder:
    """Another encoder's vectors, projected. At length 1, the mean over a span is its point."""

    def __init__(self, encoder: Encoder, projection: Projection, settings: EncoderSettings) -> None:
        self._encoder, self._projection, self.settings = encoder, projection, settings
        recipe = encoder.fingerprint.encode() + projection.weights.tobytes()
        self.fingerprint = hashlib.sha256(recipe).hexdigest()[:24]
        self.dim = len(projection.weights)

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        return list(map(self._projection.unscaled, self._encoder.encode(sentences)))

    def encode_whole(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        return list(map(self._projection.unscaled, self._encoder.encode_whole(sentences)))
