"""Words as ELMo reads them: UTF-8 bytes between markers, padded to one length."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

SENTENCE_START, SENTENCE_END = "<S>", "</S>"
WORD_START, WORD_END, PAD = 258, 259, 260
_MARKERS = {SENTENCE_START: [256], SENTENCE_END: [257]}

Spellings = NDArray[np.int16]


def spell(words: Sequence[str], word_length: int) -> Spellings:
    """Character ids, (n_words, word_length). The cut of a long word may split a character."""
    ids = np.full((len(words), word_length), PAD, np.int16)
    for row, word in zip(ids, words, strict=True):
        characters = _MARKERS.get(word) or word.encode("utf-8", "ignore")[: word_length - 2]
        row[: len(characters) + 2] = [WORD_START, *characters, WORD_END]
    return ids


def trimmed(spellings: Spellings, widest_filter: int) -> Spellings:
    """The character ids, without the padding that cannot change the result.

    Padding takes part in each filter's maximum, but one window of it is as good as many.
    """
    longest = int((spellings != PAD).any(axis=0).sum())
    return spellings[:, : longest + widest_filter]
