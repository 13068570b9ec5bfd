"""One vector for each word, whatever its context."""

from collections.abc import Sequence

import numpy as np

from polyseme.base.text import UPOS_TAGS, plain_form
from polyseme.encoders import EncoderSettings, Vectors
from polyseme.encoders.checkpoint import resolve_layers
from polyseme.formats.pretrained import PretrainedVectors
from polyseme.formats.word2vec import read_word2vec


class StaticEncoder:
    """Static word vectors, looked up as written and then in lower case. Unknown words get zeros."""

    def __init__(self, settings: EncoderSettings, files: PretrainedVectors) -> None:
        layers = resolve_layers(
            (0,) if settings.layers is None else settings.layers, 0, settings.name
        )
        with files.weights.open() as stream:
            words, vectors = read_word2vec(stream)
        self.settings = EncoderSettings(files.name, layers, "fp32")
        self.fingerprint = files.fingerprint()
        self.dim = int(vectors.shape[1])
        self._vectors = np.concatenate([vectors, np.zeros_like(vectors[:1])])
        # Files begin with their commonest words, so of two that are spelled alike the first stays.
        spellings = list(enumerate(map(plain_form, _without_tags(words))))
        self._rows = {word: row for row, word in reversed(spellings)}

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        return [self._vectors[[self._row(word) for word in words]] for words in sentences]

    def encode_whole(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """The mean of the known words."""
        return [
            vectors.sum(axis=0, keepdims=True) / max(int(vectors.any(axis=1).sum()), 1)
            for vectors in self.encode(sentences)
        ]

    def _row(self, word: str) -> int:
        return self._rows.get(word, self._rows.get(word.lower(), -1))


def _without_tags(words: list[str]) -> list[str]:
    """Many of NLPL's models have "bank_NOUN" for "bank"."""
    parts = [word.rpartition("_") for word in words]
    if 2 * sum(tag in UPOS_TAGS for _, _, tag in parts) <= len(words):
        return words
    return [stem if tag in UPOS_TAGS else stem + mark + tag for stem, mark, tag in parts]
