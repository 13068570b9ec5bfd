"""Batches for a head that is trained on a frozen encoder's vectors."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from polyseme.base.parallel import batched
from polyseme.base.progress import stage
from polyseme.encoders import Encoder
from polyseme.training.prototypes.batches import Batch, BatchBuilder
from polyseme.training.prototypes.network import means_by
from polyseme.training.prototypes.training_data import TrainingData, starts_of
from polyseme.training.sources import TRAINING_BATCH_TOKENS


def frozen_batches(data: TrainingData, encoder: Encoder, size: int, seed: int) -> Iterator[Batch]:
    batch_builder, starts = BatchBuilder(data, None), starts_of(data.lengths)

    def words_of(sentence: int) -> list[str]:
        words = data.words[starts[sentence] : starts[sentence] + data.lengths[sentence]]
        return [data.vocabulary[word] for word in words.tolist()]

    with stage("Encoding", len(data.words)) as advance:
        for groups in batched(
            batch_builder.groups(size, seed), TRAINING_BATCH_TOKENS, lambda _: size
        ):
            encoded = iter(encoder.encode([words_of(s) for group in groups for s in group]))
            for sentences in groups:
                batch = batch_builder.batch(sentences)
                words = torch.from_numpy(np.concatenate([next(encoded) for _ in sentences]))
                vectors = means_by(words[batch.span_words], batch.span_targets, len(batch.targets))
                yield replace(batch, vectors=vectors.half())
                advance(len(words))
