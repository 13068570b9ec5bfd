"""What is kept of a word in its passage. Uses, definitions and examples are all kept alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix
from polyseme.encoders import Vectors

SIZE = 256
# A token is seen in three ways: as a point of the shared space, as the vector that the point is
# made from, and by the layer beside it. The last two still know the topic.
POINT, VECTOR, TOPIC = range(3)
# A profile has those three views of its word, and the last two of the word's context.
CONTEXT_VECTOR, CONTEXT_TOPIC = 3, 4
N_VIEWS = 5
# The elements of a vector of length 1 seldom pass a half, so a byte holds them well.
_LEVELS = 254
# A word's context is so many tokens on either side.
REACH = 24
_LEAST_SALIENCE = 0.35

Bytes = NDArray[np.int8]


class TokenViews(NamedTuple):
    """`views` is (n_tokens, 3, SIZE). `salience` is near 0 for "the", and 1 for a rare word.

    `as_context` is (n_tokens, 2, SIZE): the point and the topic, at a length that is the salience.
    """

    views: Matrix
    salience: Matrix
    as_context: Bytes


@dataclass(frozen=True)
class Viewer:
    """The linear maps from an encoder's vector, which has a layer beside it, to a token's views.

    `near` gives the point and the vector's main components, from the first half. `far` gives the
    topic, from the second. `salience` reads both. They are (inputs, outputs), with the bias last.
    """

    near: Matrix
    far: Matrix
    salience: Matrix

    def __call__(self, vectors: Vectors) -> TokenViews:
        near, far = np.hsplit(vectors, 2)
        views = np.hstack([affine(near, self.near), affine(far, self.far)])
        # A token that the encoder was not shown, such as a tag of markup, has no vector.
        salience = affine(vectors, self.salience).clip(0.01, 1) * vectors.any(axis=1)
        views = views.reshape(len(vectors), 3, SIZE)
        as_context = _unit(views[:, ::TOPIC]) * salience[:, None, None]
        return TokenViews(views, salience, _in_bytes(as_context))


class Profile(NamedTuple):
    """`views` is (N_VIEWS, SIZE). `context` has the salient tokens near the word, at least one."""

    views: Bytes
    context: Bytes

    @classmethod
    def of(cls, tokens: TokenViews, word: Sequence[int]) -> "Profile":
        """`word` holds the places of the word's own tokens, in order."""
        low, high = max(word[0] - REACH, 0), word[-1] + REACH + 1
        views, salience = tokens.views[low:high], tokens.salience[low:high].copy()
        own = [place - low for place in word]
        # A word that stands alone is its own context.
        salience[own] = 1e-4
        context = (salience @ views.reshape(len(views), -1)).reshape(3, SIZE)
        pooled = np.concatenate([views[own].sum(axis=0), context[VECTOR:]])
        salient = salience >= min(_LEAST_SALIENCE, salience.max())
        return cls(_in_bytes(_unit(pooled)), tokens.as_context[low:high][salient])

    def to_bytes(self) -> bytes:
        return self.views.tobytes() + self.context.tobytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Profile":
        rows = np.frombuffer(content, np.int8).reshape(-1, SIZE)
        return cls(rows[:N_VIEWS], rows[N_VIEWS:].reshape(-1, 2, SIZE))


def affine(rows: Matrix, weights: Matrix) -> Matrix:
    """The last row of the weights is the bias."""
    return np.asarray(rows @ weights[:-1] + weights[-1])


def as_floats(rounded: Bytes) -> Matrix:
    return np.multiply(rounded, np.float32(1 / _LEVELS), dtype=np.float32)


def _in_bytes(vectors: Matrix) -> Bytes:
    return np.rint(vectors * _LEVELS).clip(-127, 127).astype(np.int8)


def _unit(vectors: Matrix) -> Matrix:
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-12)[..., None])
