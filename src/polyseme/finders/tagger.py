"""Parts of speech from the vectors that the sense model needs anyway."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from polyseme.base.products import Matrix, each_row_times
from polyseme.base.progress import stage
from polyseme.base.text import UPOS_TAGS, Token, plain_forms
from polyseme.finders.letter_case import case_cues, cases_of

INFLECTED = "inflected"
PARTICLE = "particle"
COPULA = "copula"
_MARK_OF_RELATION = {"compound:prt": PARTICLE, "cop": COPULA}

LEAST_CHANCE = 1e-3

_HIDDEN_UNITS = 256
_EPOCHS = 8
_AVERAGED_EPOCHS = 5


# Not frozen, which would make each of these three times as slow to build.
@dataclass(slots=True)
class Tag:
    """`chances` holds the probability of each part of speech that is worth considering.

    `inflection` and `particle` are the probabilities behind the flags.
    """

    pos: str
    chances: dict[str, float]
    is_inflected: bool = False
    is_particle: bool = False
    is_copula: bool = False
    inflection: float = 0.0
    particle: float = 0.0


def token_class(token: Token) -> str:
    """A treebank token's part of speech, and what else helps to find its lemma."""
    if token.relation in _MARK_OF_RELATION:
        return f"{token.pos}:{_MARK_OF_RELATION[token.relation]}"
    is_open = token.pos in ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
    if is_open and token.lemma and token.lemma.lower() != token.form.lower():
        return f"{token.pos}:{INFLECTED}"
    return str(token.pos)


@dataclass(frozen=True)
class Tagger:
    """A perceptron with one hidden layer. The weights are (outputs, inputs).

    If it has more inputs than the vectors have dimensions, the rest are the cues of letter case.
    """

    classes: tuple[str, ...]
    hidden_weights: Matrix
    hidden_bias: Matrix
    output_weights: Matrix
    output_bias: Matrix

    @cached_property
    def _membership(self) -> Matrix:
        """A row for each part of speech and then each mark: 1 for the classes that have it."""
        groups = (*UPOS_TAGS, INFLECTED, PARTICLE, COPULA)
        return np.array([[g in name.split(":") for name in self.classes] for g in groups], "f")

    def tag(self, vectors: Matrix, forms: Sequence[str]) -> list[Tag]:
        """Of one sentence's tokens."""
        return self.tag_some([vectors], [forms], range(len(forms)))

    def tag_some(
        self, sentences: Sequence[Matrix], forms: Sequence[Sequence[str]], only: Sequence[int]
    ) -> list[Tag]:
        """Of the tokens at these places, with the sentences laid end to end."""
        if not only:
            return []
        places = np.array(only)
        vectors = np.concatenate([own for own in sentences if len(own)])[places]
        if self.hidden_weights.shape[1] < vectors.shape[1]:
            # The second half is the layer that is given beside a vector, for reading definitions.
            vectors, _ = np.hsplit(vectors, 2)
        if self.hidden_weights.shape[1] > vectors.shape[1]:
            plain = [plain_forms(own) for own in forms if own]
            starts = np.cumsum([0, *map(len, plain[:-1])])
            cues = case_cues(cases_of(list(chain.from_iterable(plain))), starts)
            vectors = np.concatenate([vectors, cues[places]], axis=1)
        hidden = np.maximum(each_row_times(vectors, self.hidden_weights) + self.hidden_bias, 0)
        scores = each_row_times(hidden, self.output_weights) + self.output_bias
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances = each_row_times(odds / odds.sum(axis=1, keepdims=True), self._membership)
        of_pos, marks = chances[:, : len(UPOS_TAGS)], chances[:, len(UPOS_TAGS) :].tolist()
        tags = [
            Tag(UPOS_TAGS[best], {}, stem > 0.5, particle > 0.5, copula > 0.5, stem, particle)
            for best, (stem, particle, copula) in zip(
                of_pos.argmax(axis=1).tolist(), marks, strict=True
            )
        ]
        words, likely = np.nonzero(of_pos > LEAST_CHANCE)
        for word, pos, p in zip(
            words.tolist(), likely.tolist(), of_pos[words, likely].tolist(), strict=True
        ):
            tags[word].chances[UPOS_TAGS[pos]] = p
        return tags


def fit_tagger(vectors: Matrix, classes: Sequence[str], seed: int) -> Tagger:
    """Train on (n, dim) vectors, which are overwritten to save memory."""
    from sklearn.neural_network import MLPClassifier

    mean = vectors.mean(axis=0)
    vectors -= mean
    spread = np.sqrt(np.einsum("ij,ij->j", vectors, vectors) / len(vectors)) + np.float32(1e-6)
    vectors /= spread
    names, labels = np.unique(classes, return_inverse=True)
    network = MLPClassifier(
        (_HIDDEN_UNITS,),
        alpha=0.01,
        batch_size=min(256, len(labels)),
        random_state=np.random.RandomState(seed),
    )
    snapshots = []
    with stage("Learning parts of speech", _EPOCHS) as advance:
        for _ in range(_EPOCHS):
            # At least three classes, or scikit-learn would switch to a single output.
            network.partial_fit(vectors, labels, classes=np.arange(max(len(names), 3)))
            snapshots.append([array.copy() for array in (*network.coefs_, *network.intercepts_)])
            advance(1)
    hidden, output, hidden_bias, output_bias = (
        np.asarray(np.mean(arrays, axis=0), np.float32)
        for arrays in zip(*snapshots[-_AVERAGED_EPOCHS:], strict=True)
    )
    hidden = np.ascontiguousarray(hidden.T / spread)
    return Tagger(
        tuple(names.tolist()),
        hidden,
        hidden_bias - hidden @ mean,
        np.ascontiguousarray(output.T[: len(names)]),
        output_bias[: len(names)],
    )
