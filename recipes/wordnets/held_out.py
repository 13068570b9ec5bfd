"""Translations that no table learned from, with the senses of their English words.

The labels are model-labelled and noisy: a translator often chooses a word of another sense.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from polyseme.base.products import Matrix
from polyseme.base.text import Sentence, Token
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.pooling import token_vectors
from polyseme.languages import language_named
from polyseme.model import Disambiguator, pipeline_of


class AlignedWord(NamedTuple):
    """`labels` are the senses that its English word might have, the likeliest first."""

    token: int
    lemma: str
    pos: str
    labels: list[int]
    chances: list[float]

    def chance_of(self, label: int) -> float:
        return self.chances[self.labels.index(label)] if label in self.labels else 0


class HeldOut(NamedTuple):
    """A foreign sentence. `spans` are of its tokens, and `labels` of all its English words."""

    language: str
    text: str
    spans: list[tuple[int, int]]
    labels: list[int]
    words: list[AlignedWord]
    is_news: bool

    @classmethod
    def of(cls, fields: Any) -> "HeldOut":
        """From what JSON makes of one."""
        sentence = cls(*fields)
        return sentence._replace(words=[AlignedWord(*word) for word in sentence.words])

    def sentence(self) -> Sentence:
        """As the encoder is shown it."""
        standard = language_named(self.language).standard
        tokens = tuple(Token(standard(self.text[a:b]), a, b) for a, b in self.spans)
        return Sentence(self.text, tokens, language=self.language)


def halves(sentences: Sequence[HeldOut]) -> tuple[list[HeldOut], list[HeldOut]]:
    """Of one language's: those that weights are fitted to, and those that are measured.

    The halves of the news are of different articles.
    """
    kinds = [[it for it in sentences if it.is_news == is_news] for is_news in (True, False)]
    return (
        [it for own in kinds for it in own[: len(own) // 2]],
        [it for own in kinds for it in own[len(own) // 2 :]],
    )


def write_held_out(sentences: Sequence[HeldOut], path: Path) -> None:
    path.write_text("".join(f"{json.dumps(sentence)}\n" for sentence in sentences), "ascii")


def read_held_out(path: Path) -> dict[str, list[HeldOut]]:
    """By language."""
    sentences = map(HeldOut.of, map(json.loads, path.read_bytes().splitlines()))
    return {code: list(own) for code, own in groupby(sentences, lambda it: it.language)}


def remembering(model: Disambiguator) -> Disambiguator:
    """The model, with its vectors kept in the cache, as the recipes read each sentence often."""
    pipeline = pipeline_of(model)
    pipeline.encoder = CachedEncoder(pipeline.encoder)
    return model


def with_points(
    sentences: Sequence[HeldOut], model: Disambiguator
) -> Iterator[tuple[AlignedWord, Matrix]]:
    pipeline = pipeline_of(model)
    assert pipeline.parts.projection
    encoded = token_vectors(pipeline.encoder, [it.sentence() for it in sentences])
    for sentence, vectors in zip(sentences, encoded, strict=True):
        points = pipeline.parts.projection.transform(vectors[[it.token for it in sentence.words]])
        yield from zip(sentence.words, points, strict=True)
