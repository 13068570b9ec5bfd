"""Batches for a head that is trained on a frozen encoder's vectors."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from polyseme.base.parallel import batched
from polyseme.base.progress import stage
from polyseme.encoders import Encoder
from polyseme.training.prototypes.batches import Batch, Batcher
from polyseme.training.prototypes.material import Material, starts_of
from polyseme.training.prototypes.network import means_by
from polyseme.training.sources import TRAINING_BATCH_TOKENS


def frozen_batches(material: Material, encoder: Encoder, size: int, seed: int) -> Iterator[Batch]:
    batcher, starts = Batcher(material, None), starts_of(material.lengths)

    def words_of(sentence: int) -> list[str]:
        words = material.words[starts[sentence] : starts[sentence] + material.lengths[sentence]]
        return [material.vocabulary[word] for word in words.tolist()]

    with stage("Encoding", len(material.words)) as advance:
        for groups in batched(batcher.groups(size, seed), TRAINING_BATCH_TOKENS, lambda _: size):
            encoded = iter(encoder.encode([words_of(s) for group in groups for s in group]))
            for sentences in groups:
                batch = batcher.batch(sentences)
                words = torch.from_numpy(np.concatenate([next(encoded) for _ in sentences]))
                vectors = means_by(words[batch.span_words], batch.span_targets, len(batch.targets))
                yield replace(batch, vectors=vectors.half())
                advance(len(words))
