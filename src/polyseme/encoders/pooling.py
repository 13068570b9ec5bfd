"""From sentences to the vectors of their words. Training and tagging both come through here."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from polyseme.base.parallel import batched
from polyseme.base.text import Context, Sentence, plain_forms
from polyseme.encoders import Encoder, Vectors

# Enough for most sentences to meet others of their length, at some 40 MB of vectors.
BATCH_TOKENS = 12_000
_NO_CONTEXT = Context()


def in_batches(
    sentences: Iterable[Sentence], tokens: int = BATCH_TOKENS
) -> Iterator[list[Sentence]]:
    return batched(sentences, tokens, lambda sentence: len(sentence.tokens))


def token_vectors(encoder: Encoder, sentences: Sequence[Sentence]) -> list[Vectors]:
    pairs = [(sentence, sentence.context or _NO_CONTEXT) for sentence in sentences]
    encoded = encoder.encode([[*c.before, *plain_forms(s.forms), *c.after] for s, c in pairs])
    return [
        vectors[len(context.before) :][: len(sentence.tokens)]
        for (sentence, context), vectors in zip(pairs, encoded, strict=True)
    ]


def span_vector(vectors: Vectors, tokens: tuple[int, ...]) -> Vectors:
    return np.asarray(vectors[tokens[0]] if len(tokens) == 1 else vectors[list(tokens)].mean(0))
