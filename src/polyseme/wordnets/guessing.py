"""Candidates that a thin wordnet lacks. Each of them is marked as a guess."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix
from polyseme.base.words import word_key
from polyseme.classifiers.space import shared_space
from polyseme.encoders import Vectors
from polyseme.encoders.pooling import span_vector
from polyseme.finders import Mention
from polyseme.finders.scorer import Scorer, features_of
from polyseme.inventories import Sense
from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.sense_keys import LETTER_OF_POS, supersense_of_key
from polyseme.inventories.shipped import widespread_labels
from polyseme.inventories.wordnet import shipped_wordnet

_NEAREST = 4
# With its nearest concept further off than this, a word is better left without a sense.
_LEAST_COSINE = 0.68
# Being near says less than being spelled alike, as something is always near.
_NEAR_PRIOR = -2.0


def with_guesses(
    mention: Mention, vectors: Vectors, inventory: LinkedWordnet, scorer: Scorer
) -> Mention:
    """A listed word gets the senses of its like in other languages. An unlisted one also gets
    those of the English word that is spelled so, and the concepts that are nearest to its point.
    """
    target, listed = mention.target, mention.candidates
    if (letter := LETTER_OF_POS.get(target.pos)) is None or target.pos == "AUX":
        return mention
    if target.pos == "PROPN":
        return mention if listed else replace(mention, candidates=_names(target.lemma, inventory))
    guesses = {sense.label: sense for sense in inventory.guesses(target.lemma, target.pos)}
    # The point of a multiword lies by its head, and that is not what the whole means.
    if not listed and len(word_key(target.lemma)) == 1:
        point = features_of([span_vector(vectors, target.tokens)], scorer.transformer)[0]
        loans = [(sense.label, 0.0) for sense in inventory.wordnet.senses(target.lemma, target.pos)]
        near = _nearest(point, letter, is_needed=bool(guesses or loans))
        for label, prior in (*loans, *((label, _NEAR_PRIOR) for label in near)):
            guesses.setdefault(label, inventory.guess(target.lemma, letter, label, prior))
    return replace(mention, candidates=(*listed, *guesses.values())) if guesses else mention


def _names(lemma: str, inventory: LinkedWordnet) -> tuple[Sense, ...]:
    """Places and bodies that have this name in English. A person is likely a namesake."""
    wordnet = inventory.wordnet
    return tuple(
        inventory.guess(lemma, "n", sense.label, 0)
        for sense in wordnet.senses(lemma, "NOUN")
        if supersense_of_key(sense.key) in ("noun.location", "noun.group")
        and lemma.replace(" ", "_") in wordnet.words(sense.label)
        and not lemma.islower()
    )


@cache
def _widespread(letter: str) -> tuple[NDArray[np.intp], Matrix, Matrix, Matrix]:
    """Labels, weights, scales and priors, in units of the cosine."""
    synsets = shipped_wordnet().tables.synsets
    labels = np.array([n for n in widespread_labels() if synsets[n][9].replace("s", "a") == letter])
    rows = shared_space().classifier.rows(labels)
    assert rows.biases is not None
    sharpness = np.float32(rows.sharpness)
    return labels, rows.weights.astype(np.float32), rows.scales / sharpness, rows.biases / sharpness


def _nearest(point: Vectors, letter: str, *, is_needed: bool) -> Iterator[int]:
    labels, weights, scales, biases = _widespread(letter)
    cosines = (weights @ point) * scales
    best = np.argpartition(-(cosines + biases), _NEAREST)[:_NEAREST]
    if is_needed or cosines[best].max() >= _LEAST_COSINE:
        yield from np.sort(labels[best]).tolist()
