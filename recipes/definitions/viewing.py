"""Fit the viewer, and turn each word's passages into profiles."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.projection import Projection
from polyseme.definitions.cues import EncodedSense, stems_of
from polyseme.definitions.profiles import SIZE, Profile, TokenViews, Viewer
from polyseme.definitions.synsets import HeadwordSynsets
from recipes.definitions.material import CitedDictionary

TokenVectors = Mapping[tuple[str, ...], NDArray[np.float16]]

_SAMPLED_PASSAGES = 6000
# A word with this share of all tokens has a salience of a half, as in Arora et al. (2017).
_HALF_SALIENT = 2e-3
_RIDGE = 1e-2
# At 1 all components would count alike, which blurs the topic.
_WHITENING = 0.25
_PASSAGES_AT_ONCE = 32


@dataclass(frozen=True)
class ProfiledUse:
    profile: Profile
    stems: frozenset[str]
    sense: int


@dataclass(frozen=True)
class ProfiledWord:
    """Its senses have no examples: any of its uses may be shown as one."""

    dictionary: str
    running_text: bool
    headword: str
    senses: list[EncodedSense]
    uses: list[ProfiledUse]
    synsets: LinearClassifier


def fit_viewer(
    dictionaries: Sequence[CitedDictionary], vectors: TokenVectors, projection: Projection
) -> Viewer:
    rows, targets = [], []
    for dictionary in dictionaries:
        texts = list(dict.fromkeys(passage.tokens for passage in dictionary.passages()))
        counts = Counter(word.lower() for text in texts for word in text)
        half = _HALF_SALIENT * counts.total()
        size = min(len(texts), _SAMPLED_PASSAGES // len(dictionaries))
        for text in random.Random(0).sample(texts, size):
            rows.append(vectors[text])
            targets += [word[0].isalnum() * half / (half + counts[word.lower()]) for word in text]
    sample, salience = np.concatenate(rows, dtype=np.float32), np.array(targets, np.float32)
    near, far = np.hsplit(sample[salience > 0.5], 2)
    to_point = np.vstack([projection.weights.T, projection.bias])
    maps = np.hstack([to_point, _components(near)]), _components(far), _regression(sample, salience)
    # Rounded now, as they will be stored.
    return Viewer(*(weights.astype(np.float16).astype(np.float32) for weights in maps))


def _components(rows: Matrix) -> Matrix:
    """Onto the first principal components, with their variances a little evened out."""
    variances, directions = np.linalg.eigh(np.cov(rows.T))
    weights = directions[:, -SIZE:] / variances[-SIZE:] ** (_WHITENING / 2)
    return np.vstack([weights, -rows.mean(axis=0) @ weights])


def _regression(rows: Matrix, targets: Matrix) -> Matrix:
    mean = rows.mean(axis=0)
    centred = rows - mean
    gram = (centred.T @ centred).astype(np.float64)
    slopes = np.linalg.solve(gram + _RIDGE * np.diag(gram.diagonal()), centred.T @ targets)
    return np.append(slopes, targets.mean() - mean @ slopes)


def profiled_words(
    dictionary: CitedDictionary, vectors: TokenVectors, viewer: Viewer
) -> list[ProfiledWord]:
    passages, profiles = list(dict.fromkeys(dictionary.passages())), {}
    for first in range(0, len(passages), _PASSAGES_AT_ONCE):
        some = passages[first : first + _PASSAGES_AT_ONCE]
        tokens = viewer(np.concatenate([vectors[it.tokens] for it in some], dtype=np.float32))
        start = 0
        for passage in some:
            own = slice(start, start := start + len(passage.tokens))
            views = TokenViews._make(part[own] for part in tokens)
            profiles[passage] = Profile.of(views, range(passage.start, passage.end))

    synsets = HeadwordSynsets(dictionary.language)
    return [
        ProfiledWord(
            dictionary.name,
            dictionary.running_text,
            word.headword,
            [EncodedSense.of([passage], profiles) for passage in word.defining()],
            [ProfiledUse(profiles[it], stems_of(it), place) for it, place in word.citations],
            synsets([(word.headword, word.pos)]),
        )
        for word in dictionary.words
    ]
