"""Calibrate on foreign words in held-out English, whose senses are known."""

import math
from collections.abc import Sequence

import numpy as np

from polyseme.classifiers.calibration import Calibration
from polyseme.classifiers.fitness import LabelledCandidates, learn_fitness
from polyseme.classifiers.space import foreign_classifier
from polyseme.disambiguator.encoding import encoder_of
from polyseme.disambiguator.settings import Running
from polyseme.finders.scorer import candidate_scores
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.saved.parts import Parts
from polyseme.training.multilingual.lessons import Lesson, TokenMeaning
from polyseme.training.senses import HeldOutResult, calibrate_scores

# A word among its own language's is easier than one put into English. Chosen on SemEval-2013 es.
_BOLDNESS = 1.25


def _candidates_of(meaning: TokenMeaning) -> LabelledCandidates:
    wordnet, labels = shipped_wordnet(), np.array(meaning.rivals, np.intp)
    kinds = np.array(
        [wordnet.describe(wordnet.sense_of_label(i)).supersense for i in meaning.rivals]
    )
    right = labels == meaning.label
    return LabelledCandidates(labels, right, np.isin(kinds, kinds[right]))


def calibrated(
    parts: Parts, lessons: Sequence[Lesson], running: Running
) -> tuple[Calibration, HeldOutResult | None]:
    """On the scores that tagging gives: in int8, and with each wordnet's own priors."""
    assert parts.projection
    meanings = [meaning for lesson in lessons for meaning in lesson.meanings.values()]
    ambiguous = [row for row, meaning in enumerate(meanings) if len(meaning.senses) > 1]
    if not ambiguous:
        return Calibration(), None
    encoded = encoder_of(parts, running.threads, "cpu").encode([it.words for it in lessons])
    vectors = [own[list(lesson.meanings)] for lesson, own in zip(lessons, encoded, strict=True)]
    points = parts.projection.transform(np.concatenate(vectors))
    classifier = foreign_classifier(parts.classifier)
    candidates = list(map(_candidates_of, meanings))
    scores = candidate_scores(
        classifier, points[ambiguous], [meanings[i].senses for i in ambiguous]
    )
    right = [candidates[i].right for i in ambiguous]
    calibration, result = calibrate_scores(scores, right, are_log_odds=True)
    sharpness = (calibration.sharpness[0] + math.log(_BOLDNESS), *calibration.sharpness[1:])
    return Calibration(sharpness, fitness=learn_fitness(classifier, points, candidates)), result
