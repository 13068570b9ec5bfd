"""What speaks for each of a word's senses in one use, as a row of numbers.

The cues are similarities and counts. They mean the same in any language and any dictionary, which
is why weights learned from a few dictionaries serve for others.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix, each_row_times, unit_rows
from polyseme.classifiers.linear import LinearClassifier
from polyseme.definitions.passages import Passage
from polyseme.definitions.profiles import (
    CONTEXT_TOPIC,
    CONTEXT_VECTOR,
    N_VIEWS,
    POINT,
    TOPIC,
    VECTOR,
    Bytes,
    Profile,
    affine,
    as_floats,
)

# After a profile's own views comes the one that is learned, to tell senses apart.
LEARNED = N_VIEWS
# Each view is compared with its like. A word is also compared with a definition's text, which may
# be its synonym, and the word's context with the headword.
_OF_USE = [*range(N_VIEWS + 1), VECTOR, TOPIC, CONTEXT_VECTOR, CONTEXT_TOPIC]
_OF_SENSE = [*range(N_VIEWS + 1), CONTEXT_VECTOR, CONTEXT_TOPIC, VECTOR, TOPIC]
# The views that a headword has even with no context.
_OF_WORD = [POINT, VECTOR, TOPIC, LEARNED]
_LEAST_SPREAD = 0.02
# Two of the columns of the cues: the log of a sense's number, and of its chance by way of synsets.
RANK_CUE, SYNSET_CUES = -1, slice(20, 23)
_N_SYNSET_CUES = 25
# What a cosine is multiplied by, when a synset is shared out among the definitions.
_LINK_SHARPNESS = 15
_SMALL_CHANCE = 0.02
_STEM_LETTERS, _SHORTEST_STEM = 5, 4


class EncodedSense(NamedTuple):
    headword: Profile
    definition: Profile
    examples: Sequence[Profile]
    stems: frozenset[str]
    is_abbreviation: bool

    @classmethod
    def of(cls, passages: Sequence[Passage], profiles: Mapping[Passage, Profile]) -> "EncodedSense":
        """The first of the passages is the definition, and the others are examples.

        `profiles` has them all, and the definition's headword `alone`.
        """
        definition, *examples = (profiles[passage] for passage in passages)
        is_abbreviation = sum(map(str.isupper, passages[0].tokens[0])) > 1
        headword = profiles[passages[0].alone()]
        return cls(headword, definition, examples, stems_of(passages[0]), is_abbreviation)


class EncodedUse(NamedTuple):
    """`views` are from `Towers.views_of_uses`, and `context` is the profile's."""

    views: Matrix
    context: Bytes
    stems: frozenset[str]


@dataclass(frozen=True)
class Towers:
    """Linear maps from a profile's views to its learned view, for uses and for definitions.

    A definition's has one more output: how common a sense so defined tends to be.
    """

    use: Matrix
    definition: Matrix

    @cached_property
    def _halves(self) -> list[Matrix]:
        """Of the uses' map. Each fits the processor's cache, as the whole does not."""
        return np.vsplit(np.ascontiguousarray(self.use[:-1].T), 2)

    def views_of_uses(self, profiles: Sequence[Profile]) -> Matrix:
        """(n, N_VIEWS + 1, SIZE): each profile's views, and then the learned one."""
        views = as_floats(np.array([profile.views for profile in profiles]))
        rows = views.reshape(len(views), -1)
        learned = np.hstack([each_row_times(rows, half) for half in self._halves]) + self.use[-1]
        return np.concatenate([views, unit_rows(learned)[:, None]], axis=1)


def stems_of(passage: Passage) -> frozenset[str]:
    """The beginnings of the longer words around the word, which stand in for their lemmas."""
    others = passage.tokens[: passage.start] + passage.tokens[passage.end :]
    return frozenset(filter(None, map(_stem, others)))


@lru_cache(1 << 15)
def _stem(word: str) -> str:
    return word[:_STEM_LETTERS].lower() if len(word) >= _SHORTEST_STEM else ""


class RivalSenses:
    """A word's senses in the dictionary's order, with all that does not depend on the use.

    `synsets` has the prototypes and priors of the same word's senses in a wordnet, if any. The
    built-in models learned those from far more text than any dictionary has, so a definition gains
    from the synsets that it resembles.
    """

    def __init__(
        self,
        senses: Sequence[EncodedSense],
        ranks: Sequence[int],
        synsets: LinearClassifier,
        towers: Towers,
    ) -> None:
        views = as_floats(np.array([sense.definition.views for sense in senses]))
        outputs = affine(views.reshape(len(senses), -1), towers.definition)
        views = np.concatenate([views, unit_rows(outputs[:, :-1])[:, None]], axis=1)
        self._views = views[:, _OF_SENSE]
        self._headword = towers.views_of_uses([senses[0].headword])[0, _OF_WORD]
        self._to_headword = np.vecdot(views[:, _OF_WORD], self._headword).T
        self._spread = _spread_beside(self._to_headword)
        self._stems = [sense.stems for sense in senses]
        self._n_stems = np.array([len(stems) or 1 for stems in self._stems])

        contexts = [sense.definition.context for sense in senses]
        self._lengths = np.array(list(map(len, contexts)))
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._tokens: Bytes = np.concatenate(contexts).transpose(1, 0, 2).copy()

        self._shown = np.flatnonzero([len(sense.examples) for sense in senses])
        self._examples = [towers.views_of_uses(it.examples) for it in senses if it.examples]

        rank = np.array(ranks)
        is_abbreviation = [sense.is_abbreviation for sense in senses]
        # A definition that resembles its own headword is near to every use of the word.
        generality = np.vecdot(views[:, [VECTOR, TOPIC]], views[:, [CONTEXT_VECTOR, CONTEXT_TOPIC]])
        own = [is_abbreviation, outputs[:, -1], np.log(self._lengths), rank == 0, np.log1p(rank)]
        self._own = np.array([*generality.T, *own], np.float32)
        self.has_synsets = bool(len(synsets.weights))
        self._link_to(synsets, views)

    def _link_to(self, synsets: LinearClassifier, views: Matrix) -> None:
        """By the headword's point, by the learned view, and by the definition's nearest word."""
        self._prototypes = unit_rows(synsets.weights.astype(np.float32))
        if not len(self._prototypes):
            return
        assert synsets.biases is not None
        self._sharpness, self._priors = synsets.sharpness, synsets.biases
        by_word = self._best_of_each(as_floats(self._tokens[0]) @ self._prototypes.T)
        by_view = views[:, [POINT, LEARNED]].transpose(1, 0, 2) @ self._prototypes.T
        nearness = np.concatenate([by_view, by_word[None]])
        # Each synset is shared out among the definitions, and each definition among the synsets.
        links = [_softmax(_LINK_SHARPNESS * nearness, axis) for axis in (1, 2)]
        # A likely synset that no definition is near is a sense that the dictionary lacks.
        coverage = np.broadcast_to(nearness.max(axis=1, keepdims=True), nearness.shape)
        self._by_synset = np.concatenate([*links, nearness, coverage])
        self._before_use = np.zeros((_N_SYNSET_CUES, len(views)), np.float32)
        priors = _softmax(self._priors, axis=0)
        self._before_use[12:15] = np.log(links[0] @ priors + _SMALL_CHANCE)
        self._before_use[15:18], self._before_use[18:21] = coverage @ priors, nearness.max(axis=2)
        self._before_use[21:23] = [[1], [np.log(len(priors))]]

    def _best_of_each(self, rows: Matrix) -> Matrix:
        """From a row for each token of the definitions to a row for each definition."""
        return np.asarray(np.maximum.reduceat(rows, self._starts))

    def cues(self, use: EncodedUse) -> Matrix:
        """A row for each sense."""
        n_shared = np.array([len(use.stems & stems) for stems in self._stems])
        shared = [np.log1p(n_shared), (n_shared / self._n_stems) ** 2]
        similarities = np.vecdot(self._views, use.views[_OF_USE]).T
        groups = (self._token_cues(use), self._synset_cues(use), self._example_cues(use))
        beyond = self._beyond_the_headword(use, similarities[_OF_WORD])
        cues = [similarities, *groups, beyond, shared, self._own]
        return np.concatenate(cues, dtype=np.float32).T

    def _beyond_the_headword(self, use: EncodedUse, similarities: Matrix) -> Matrix:
        """A use and a definition are alike just by having the same word. These are the cosines of
        each with that word alone, and their partial correlation, which leaves it out.
        """
        of_use = np.vecdot(use.views[_OF_WORD], self._headword)[:, None]
        cues = np.empty((3, *similarities.shape), np.float32)
        cues[0], cues[1] = of_use, self._to_headword
        spread = np.sqrt(_spread_beside(of_use) * self._spread)
        cues[2] = (similarities - of_use * self._to_headword) / spread
        return cues.reshape(-1, len(self._stems))

    def _token_cues(self, use: EncodedUse) -> Matrix:
        """How near the definition's words come to the word itself, and to its neighbours."""
        tokens = as_floats(self._tokens)
        to_word = np.vecdot(tokens, use.views[[POINT, TOPIC], None])
        to_context = (tokens @ as_floats(use.context).transpose(1, 2, 0)).max(axis=2)
        both = np.concatenate([to_word, to_context]).T
        means = np.add.reduceat(both, self._starts) / self._lengths[:, None]
        # A definition's first noun or verb is usually its genus.
        return np.concatenate([self._best_of_each(both).T, means.T, to_word[:, self._starts]])

    def _synset_cues(self, use: EncodedUse) -> Matrix:
        """What the synsets' chances in this use give each sense, and then what their priors do."""
        if not len(self._prototypes):
            return np.zeros((_N_SYNSET_CUES, len(self._stems)), np.float32)
        cosines = self._prototypes @ use.views[POINT]
        chances = _softmax(self._sharpness * cosines + self._priors, axis=0)
        cues = self._before_use.copy()
        cues[:12] = self._by_synset @ chances
        cues[:6] = np.log(cues[:6] + _SMALL_CHANCE)
        cues[-2], cues[-1] = cosines.max(), chances.max()
        return cues

    def _example_cues(self, use: EncodedUse) -> Matrix:
        """The nearest example in each view, and by how much it beats the other senses' examples."""
        cues = np.zeros((1 + 2 * len(use.views), len(self._stems)), np.float32)
        if len(self._shown):
            nearest = np.array([np.vecdot(own, use.views).max(axis=0) for own in self._examples])
            ahead = nearest - nearest.mean(axis=0)
            cues[:, self._shown] = np.column_stack([np.ones(len(nearest)), nearest, ahead]).T
        return cues


def _spread_beside(cosines: Matrix) -> Matrix:
    """What is left of a vector's variance. A word that stands alone in its text would have none."""
    return np.asarray(np.maximum(1 - cosines**2, 0) + _LEAST_SPREAD)


def _softmax(scores: NDArray[np.floating], axis: int) -> Matrix:
    odds = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return np.asarray(odds / odds.sum(axis=axis, keepdims=True))
