"""Capitals, for a tagger whose encoder does not see them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

N_CASE_CUES = 5
_LOWER, _CAPITALISED, _UPPER = range(3)


def cases_of(words: Sequence[str]) -> NDArray[np.uint8]:
    cases = [
        _LOWER if not word[:1].isupper() else _UPPER if word[1:].isupper() else _CAPITALISED
        for word in words
    ]
    return np.array(cases, np.uint8)


def case_cues(cases: NDArray[np.uint8], sentence_starts: NDArray[Any]) -> NDArray[np.bool_]:
    """For each word: is it a first word with a capital, a later one, all capitals, after or
    before a later word with a capital?"""
    cues = np.zeros((len(cases), N_CASE_CUES), bool)
    cues[:, 1] = cases != _LOWER
    cues[sentence_starts, 0] = cues[sentence_starts, 1]
    cues[sentence_starts, 1] = False
    cues[:, 2] = cases == _UPPER
    cues[1:, 3], cues[:-1, 4] = cues[:-1, 1], cues[1:, 1]
    cues[sentence_starts, 3] = False
    return cues
