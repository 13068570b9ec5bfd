"""Score a word's use against each of its senses' definitions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polyseme.base.products import Matrix
from polyseme.base.text import UNTAGGED, Sentence, Target, spaced_tokens
from polyseme.classifiers.calibration import Scores
from polyseme.corpora.examples import example_vectors
from polyseme.encoders import Encoder, Vectors
from polyseme.encoders.pooling import span_vector
from polyseme.finders import Mention
from polyseme.inventories import Sense
from polyseme.inventories.dictionary import Dictionary
from polyseme.languages import language_named
from polyseme.saved.parts import Parts
from polyseme.saved.storage import DEFAULT_MODEL

_LONGEST_DEFINITION = 48


class Judgement(NamedTuple):
    """A score and a probability for each candidate, and the chance that any of them fits."""

    scores: Scores
    probabilities: Scores
    fit: float | None


def default_model(language: str) -> str:
    return DEFAULT_MODEL if language == "en" else "multi"


class DefinitionScorer:
    """A sense's prototype is the point of its headword in "headword - definition"."""

    def __init__(
        self,
        dictionary: Dictionary,
        parts: Parts,
        encoder: Encoder,
        threads: int | None,
        device: str,
    ) -> None:
        assert parts.projection
        self._dictionary, self._encoder, self._projection = dictionary, encoder, parts.projection
        self._sharpness = parts.classifier.sharpness
        self._prototypes: dict[int, Vectors] = {}

    def judge(self, uses: Sequence[tuple[Sentence, Mention, Vectors]]) -> list[Judgement]:
        """Each mention has a candidate or more, and the vectors are of its whole sentence."""
        self.prototypes([sense for _, mention, _ in uses for sense in mention.candidates])
        judgements = []
        for _, mention, vectors in uses:
            (point,) = self._projection.transform(span_vector(vectors, mention.target.tokens)[None])
            scores = self._sharpness * (self.prototypes(mention.candidates) @ point).astype(float)
            scores += [sense.prior for sense in mention.candidates]
            odds = np.exp(scores - scores.max())
            judgements.append(Judgement(scores, odds / odds.sum(), None))
        return judgements

    def prototypes(self, senses: Sequence[Sense]) -> Matrix:
        """A row of length 1 for each, in the shared space."""
        if new := sorted({sense.label for sense in senses} - self._prototypes.keys()):
            vectors = example_vectors(self._encoder, map(self._sentence, new))
            self._prototypes.update(zip(new, self._projection.transform(vectors), strict=True))
        return np.array([self._prototypes[sense.label] for sense in senses], np.float32)

    def _sentence(self, label: int) -> Sentence:
        entry, language = self._dictionary.entry(label), language_named(self._dictionary.language)
        head = entry.word.split()
        words = [token.form for token in language.tokenize(entry.definition)]
        forms = [*head, "-", *words[:_LONGEST_DEFINITION]]
        target = Target(tuple(range(len(head))), entry.word, UNTAGGED)
        return Sentence(" ".join(forms), spaced_tokens(forms), (target,))
