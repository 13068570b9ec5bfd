"""From sentences to the vectors of their words. Training and tagging both come through here."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import add

import numpy as np

from polyseme.base.parallel import Plan, batched
from polyseme.base.text import Context, Sentence, plain_forms
from polyseme.encoders import Encoder, Vectors
from polyseme.encoders.transformer import TransformerEncoder

# Enough for most sentences to meet others of their length, at some 40 MB of vectors.
BATCH_TOKENS = 12_000
_NO_CONTEXT = Context()


def in_batches(
    sentences: Iterable[Sentence], tokens: int = BATCH_TOKENS
) -> Iterator[list[Sentence]]:
    return batched(sentences, tokens, lambda sentence: len(sentence.tokens))


def token_vectors(encoder: Encoder, sentences: Sequence[Sentence]) -> list[Vectors]:
    """Each sentence's token vectors. One that `Sentence.script` does not want may be zeros."""
    return token_plan(encoder, sentences).run(workers_of(encoder))


def workers_of(encoder: Encoder) -> int:
    """How many of the encoder's jobs may run at once."""
    return encoder.workers if isinstance(encoder, TransformerEncoder) else 1


def token_plan(encoder: Encoder, sentences: Sequence[Sentence]) -> Plan[list[Vectors]]:
    """`token_vectors` as a `Plan`, so that other threads can do the encoding."""
    pairs = [(sentence, sentence.context or _NO_CONTEXT) for sentence in sentences]
    shown = [
        [*c.before, *(s.script.forms if s.script else plain_forms(s.forms)), *c.after]
        for s, c in pairs
    ]
    if isinstance(encoder, TransformerEncoder):
        plan = encoder.plan(shown, [_wanted(*pair) for pair in pairs])
    else:
        plan = Plan([], lambda _: encoder.encode(shown))
    return plan.then(
        lambda encoded: [
            vectors[len(context.before) :][: len(sentence.tokens)]
            for (sentence, context), vectors in zip(pairs, encoded, strict=True)
        ]
    )


def _wanted(sentence: Sentence, context: Context) -> list[bool]:
    own = (sentence.script and sentence.script.wanted) or [True] * len(sentence.tokens)
    return [*[False] * len(context.before), *own, *[False] * len(context.after)]


def span_vector(vectors: Vectors, tokens: tuple[int, ...]) -> Vectors:
    vector: Vectors = vectors[tokens[0]]
    if len(tokens) > 1:
        vector = reduce(add, [vectors[i] for i in tokens]) / np.float32(len(tokens))
    return vector
