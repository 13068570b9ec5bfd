"""The paper's 3,000 atoms for bert-base-cased, which the peers need. Learned once, and cached."""

from pathlib import Path

import numpy as np

from polyseme.base.locations import cache_folder
from polyseme.base.text import plain_forms
from polyseme.corpora.reading import corpus_path, read_with_senses
from polyseme.encoders import EncoderSettings
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.transformer import TransformerEncoder
from polyseme.training.recipe import ENGLISH_ENCODER, SparseCodeOptions
from polyseme.training.senses import train_coder

ONE_SENTENCE_IN = 8


def plain_encoder() -> CachedEncoder:
    return CachedEncoder(TransformerEncoder(EncoderSettings(ENGLISH_ENCODER)))


def plain_atoms() -> Path:
    path = cache_folder("benchmarks") / "atoms.npy"
    if not path.exists():
        words = [plain_forms(s.forms) for s in read_with_senses(corpus_path("semcor"))]
        order = np.random.default_rng(0).permutation(len(words))[::ONE_SENTENCE_IN]
        sample = [words[i] for i in order]
        np.save(
            path, train_coder(sample, plain_encoder(), SparseCodeOptions(), 0, None, "cpu").atoms
        )
    return path


if __name__ == "__main__":
    print(plain_atoms())
