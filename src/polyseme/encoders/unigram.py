"""Split words by a unigram model (Kudo, 2018) without building its trie.

For XLM-R's 250,000 pieces the library's trie takes a second and 200 MB at each start. Words are
short, so looking up each of their substrings is as quick.
"""

import json
from math import inf
from operator import itemgetter
from typing import Any

from tokenizers import Tokenizer

from polyseme.encoders.subwords import Subwords

# SentencePiece scores an unknown character so far below the rarest piece.
_UNKNOWN_PENALTY = 10


def is_plain_unigram(description: dict[str, Any]) -> bool:
    """Whether the pieces alone decide how this tokenizer.json splits a word."""
    model = description["model"]
    return (
        model.get("type") == "Unigram"
        and model.get("unk_id") is not None
        and not model.get("byte_fallback")
        and all(token["special"] for token in description["added_tokens"])
        and bool(description["normalizer"] and description["pre_tokenizer"])
    )


class UnigramSubwords(Subwords):
    """The library still normalises the words and gives the markers."""

    def __init__(self, description: dict[str, Any]) -> None:
        vocabulary, self._unknown = description["model"]["vocab"], description["model"]["unk_id"]
        self._ids = {piece: number for number, (piece, _) in enumerate(vocabulary)}
        self._scores: list[float] = list(map(itemgetter(1), vocabulary))
        self._unknown_score = min(self._scores) - _UNKNOWN_PENALTY
        self._longest = max(map(len, self._ids))
        empty = {"type": "Unigram", "unk_id": 0, "vocab": [vocabulary[self._unknown]]}
        super().__init__(Tokenizer.from_str(json.dumps(description | {"model": empty})))

    def _ids_of(self, text: str) -> list[int]:
        text = self._tokenizer.normalizer.normalize_str(text)
        parts = self._tokenizer.pre_tokenizer.pre_tokenize_str(text)
        return [number for part, _ in parts for number in self._likeliest(part)]

    def _likeliest(self, text: str) -> list[int]:
        """Viterbi's algorithm. `best` has, for each end, a score and its last piece's start."""
        ids, scores, best = self._ids, self._scores, [(0.0, 0)]
        for end in range(1, len(text) + 1):
            most, last = -inf, 0
            for start in range(max(end - self._longest, 0), end):
                if (number := ids.get(text[start:end])) is not None:
                    score = best[start][0] + scores[number]
                elif start == end - 1:
                    score = best[start][0] + self._unknown_score
                else:
                    continue
                if score > most:
                    most, last = score, start
            best.append((most, last))
        backwards: list[int] = []
        end = len(text)
        while end:
            number = ids.get(text[(start := best[end][1]) : end], self._unknown)
            # A run of unknown characters is one piece.
            if number != self._unknown or backwards[-1:] != [number]:
                backwards.append(number)
            end = start
        return backwards[::-1]
