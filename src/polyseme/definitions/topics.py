"""What the text around a word is about, which its point has forgotten."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from polyseme.base.parallel import batched
from polyseme.base.products import Matrix
from polyseme.base.text import plain_forms
from polyseme.definitions.passages import Passage
from polyseme.definitions.profiles import CONTEXT_TOPIC, REACH, Profile, as_floats
from polyseme.definitions.scorer import definition_encoder
from polyseme.definitions.weights import shipped_weights
from polyseme.encoders import Encoder
from polyseme.encoders.pooling import BATCH_TOKENS


class TopicEncoder:
    """The built-in `model`'s encoder is opened when it is first needed."""

    def __init__(self, model: str, threads: int | None) -> None:
        self._model, self._threads = model, threads

    @cached_property
    def _encoder(self) -> Encoder:
        return definition_encoder(self._model, self._threads)

    def __call__(self, passages: Iterable[Passage]) -> Matrix:
        """A row of length 1 for each."""
        viewer, topics = shipped_weights(self._model).viewer, []
        near = (passage.cut(REACH) for passage in passages)
        for batch in batched(near, BATCH_TOKENS, lambda passage: len(passage.tokens)):
            encoded = self._encoder.encode([plain_forms(passage.tokens) for passage in batch])
            for passage, vectors in zip(batch, encoded, strict=True):
                profile = Profile.of(viewer(vectors), range(passage.start, passage.end))
                topics.append(profile.views[CONTEXT_TOPIC])
        return as_floats(np.array(topics))
