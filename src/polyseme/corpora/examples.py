"""Encode the targets of sentences, for training, evaluating and clustering."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from polyseme.base.products import Matrix
from polyseme.base.text import Sentence, Target
from polyseme.encoders import Encoder, Vectors
from polyseme.encoders.pooling import BATCH_TOKENS, in_batches, span_vector, token_vectors


@dataclass(frozen=True, slots=True)
class Example:
    """A target with its vector, which is not yet scaled to length 1."""

    sentence: Sentence
    target: Target
    vector: Vectors


def examples(
    encoder: Encoder, sentences: Iterable[Sentence], batch_tokens: int = BATCH_TOKENS
) -> Iterator[Example]:
    """Yield each target with its vector, in order. A sentence with no targets is not encoded."""
    for batch in in_batches((sentence for sentence in sentences if sentence.targets), batch_tokens):
        for sentence, vectors in zip(batch, token_vectors(encoder, batch), strict=True):
            for target in sentence.targets or ():
                # A view would keep the whole sentence's vectors alive.
                yield Example(sentence, target, span_vector(vectors, target.tokens).copy())


def example_vectors(encoder: Encoder, sentences: Iterable[Sentence]) -> Matrix:
    """The vectors of all the targets, as (n_targets, dim)."""
    vectors = [example.vector for example in examples(encoder, sentences)]
    return np.array(vectors, np.float32).reshape(-1, encoder.dim)
