"""From sentences to what the classifier reads. Training and tagging both come through here."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Protocol

import numpy as np

from polyseme.base.parallel import batched
from polyseme.base.products import unit_rows
from polyseme.base.text import Context, Sentence, plain_forms
from polyseme.classifiers.calibration import Scores
from polyseme.classifiers.linear import LinearClassifier, Rows
from polyseme.encoders import Encoder, Vectors
from polyseme.inventories import Sense

# Enough for most sentences to meet others of their length, at some 40 MB of vectors.
BATCH_TOKENS = 12_000
_SCORED_AT_ONCE = 2048
_NO_CONTEXT = Context()


class Transformer(Protocol):
    """A sparse coder or a projection."""

    def transform(self, vectors: Vectors) -> Rows: ...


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


def features_of(vectors: Sequence[Vectors], transformer: Transformer | None) -> Rows:
    """With no transformer, the vectors at length 1. There must be at least one."""
    rows = np.stack(vectors)
    return transformer.transform(rows) if transformer else unit_rows(rows)


def candidate_scores(
    classifier: LinearClassifier, features: Rows, candidates: Sequence[Sequence[Sense]]
) -> list[Scores]:
    """For row i of the features, the score of each of candidates[i]."""
    sizes = [len(senses) for senses in candidates]
    rows = np.repeat(np.arange(len(sizes)), sizes)
    labels = np.array([sense.label for senses in candidates for sense in senses], np.intp)
    blocks = (slice(i, i + _SCORED_AT_ONCE) for i in range(0, len(rows), _SCORED_AT_ONCE))
    scores = np.concatenate([classifier.scores(features[rows[b]], labels[b]) for b in blocks])
    return [scores[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]
