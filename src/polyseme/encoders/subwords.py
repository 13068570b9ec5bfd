"""Words into subword ids, and long sequences into overlapping windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Ids = NDArray[np.int64]

_REMEMBERED_WORDS = 1 << 16


@dataclass(frozen=True, slots=True)
class Window:
    """Subwords `start:end` are read together; those in `keep_start:keep_end` take its vectors."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def windows(length: int, width: int) -> list[Window]:
    """Cover `length` subwords so that each is kept once, away from its window's edges."""
    if length <= width:
        return [Window(0, length, 0, length)]
    margin = width // 8
    covering: list[Window] = []
    kept = 0
    while kept < length:
        start = min(max(kept - margin, 0), length - width)
        end = start + width
        keep_end = length if end == length else end - margin
        covering.append(Window(start, end, kept, keep_end))
        kept = keep_end
    return covering


class Subwords:
    """Splits each word by itself, as Berend (2020) does, so no subword straddles two words."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # A "[SEP]" in a user's text is text.
        tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer
        probe = tokenizer.encode("a")
        ordinary = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
        self.prefix: list[int] = probe.ids[: ordinary[0]]
        self.suffix: list[int] = probe.ids[ordinary[-1] + 1 :]
        self.n_markers = len(self.prefix) + len(self.suffix)
        self._split_word = lru_cache(_REMEMBERED_WORDS)(self._split_new_word)

    def _split_new_word(self, word: str) -> list[int]:
        # Byte-level vocabularies mark the start of a word by its leading space.
        return self._ids_of(" " + word) if word.strip() else []

    def _ids_of(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def split(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """The subword ids of all the words, and how many each word has."""
        pieces = list(map(self._split_word, words))
        return list(chain.from_iterable(pieces)), list(map(len, pieces))

    def in_rows(self, sequences: Sequence[list[int]], length: int) -> tuple[Ids, Ids]:
        """Equally long sequences as a batch of at most `length` columns, with their markers.

        Also gives, for each sequence, where its markers and subwords are in the flattened batch.
        """
        size = len(sequences[0])
        covering = windows(size, length - self.n_markers)
        rows = [
            self.prefix + ids[window.start : window.end] + self.suffix
            for ids in sequences
            for window in covering
        ]
        width, places = len(rows[0]), []
        for number, window in enumerate(covering):
            shift = len(self.prefix) - window.start
            low = window.keep_start + shift if window.keep_start else 0
            high = window.keep_end + shift if window.keep_end < size else width
            places.append(np.arange(low, high, dtype=np.int64) + number * width)
        firsts = np.arange(len(sequences), dtype=np.int64) * len(covering) * width
        return np.array(rows, np.int64), firsts[:, None] + np.concatenate(places)
