"""A training corpus as numbers on disk, so that it is read once and need not fit in memory."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from polyseme.base.errors import InputError
from polyseme.base.files import staged
from polyseme.base.parallel import batched
from polyseme.encoders.elmo.characters import SENTENCE_END, SENTENCE_START, spell

Ids = NDArray[np.int64]

UNKNOWN = "<UNK>"
_SPECIAL_WORDS = (SENTENCE_START, SENTENCE_END, UNKNOWN)
_MOST_HELD_OUT, _HELD_OUT_ONE_IN = 1000, 20
_TOKENS_AT_ONCE = 1 << 20


def write_index(
    sentences: Iterable[Sequence[str]], folder: Path, vocabulary_size: int, word_length: int
) -> None:
    """Every distinct word is a type, with a spelling. Only the commonest can be predicted."""
    type_of: dict[str, int] = defaultdict(count().__next__)
    start, end, unknown = (type_of[word] for word in _SPECIAL_WORDS)
    lengths, counts = array("q"), np.zeros(0, np.int64)
    with staged(folder) as scratch:
        scratch.mkdir()
        with (scratch / "tokens.int32").open("wb") as file:
            for batch in batched(sentences, _TOKENS_AT_ONCE, len):
                tokens = array("i")
                for sentence in batch:
                    tokens.extend([start, *map(type_of.__getitem__, sentence), end])
                    lengths.append(len(sentence) + 2)
                tokens.tofile(file)
                counts.resize(len(type_of), refcheck=False)
                counts += np.bincount(tokens, minlength=len(counts))
        if len(lengths) < _HELD_OUT_ONE_IN:
            raise InputError(
                f"The corpus has {len(lengths)} sentences, and ELMo needs at least "
                f"{_HELD_OUT_ONE_IN}. Is there a sentence or a paragraph on each line?"
            )
        # The sampler of negatives relies on this order. Words seen once teach what <UNK> is.
        counts[: len(_SPECIAL_WORDS)] = counts.max() + 2
        predicted = np.argsort(-counts, kind="stable")[: min(vocabulary_size, (counts > 1).sum())]
        targets = np.full(len(counts), unknown)
        targets[predicted] = np.arange(len(predicted))
        words = list(type_of)
        vocabulary = "".join(f"{words[i]}\n" for i in predicted)
        (scratch / "vocab.txt").write_bytes(vocabulary.encode("utf-8", "replace"))
        np.save(scratch / "targets.npy", targets)
        np.save(scratch / "spellings.npy", spell(words, word_length))
        np.save(scratch / "edges.npy", np.concatenate([[0], np.cumsum(lengths)]))


class Stream:
    """Sentences end to end, in one direction. A last marker is a target but never an input."""

    def __init__(self, corpus: "NumberedText", sentences: Ids, *, backward: bool) -> None:
        self._tokens, self._stride = corpus.tokens, -1 if backward else 1
        starts, ends = corpus.edges[sentences], corpus.edges[sentences + 1]
        self._ends = np.cumsum(ends - starts - 1)
        self._last_markers = starts if backward else ends - 1

    def __len__(self) -> int:
        return int(self._ends[-1])

    def at(self, positions: Ids) -> tuple[Ids, Ids]:
        """The types at these positions, and those that follow. The stream is a ring."""
        positions = positions % len(self)
        sentences = np.searchsorted(self._ends, positions, side="right")
        places = self._last_markers[sentences] - self._stride * (self._ends[sentences] - positions)
        inputs, targets = self._tokens[np.stack([places, places + self._stride])].astype(np.int64)
        return inputs, targets


class NumberedText:
    """What `write_index` wrote, with evenly spaced sentences held out."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary_path = folder / "vocab.txt"
        self.tokens = np.asarray(np.memmap(folder / "tokens.int32", np.int32, "r"))
        self.targets, self.spellings, self.edges = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            for name in ("targets", "spellings", "edges")
        )
        self.vocabulary_size = max(int(self.targets.max()) + 1, len(_SPECIAL_WORDS))
        sentences = np.arange(len(self.edges) - 1)
        is_held_out = sentences % max(_HELD_OUT_ONE_IN, len(sentences) // _MOST_HELD_OUT) == 0
        self._held_out, self._training = sentences[is_held_out], sentences[~is_held_out]
        self.n_words = len(self.tokens) - 2 * len(sentences)
        self.n_types = len(self.targets) - len(_SPECIAL_WORDS)
        self.epoch_length = int((np.diff(self.edges)[self._training] - 1).sum())

    def held_out(self) -> list[Stream]:
        return [Stream(self, self._held_out, backward=backward) for backward in (False, True)]

    def shuffled(self, generator: np.random.Generator) -> list[Stream]:
        """Each direction has an order of its own."""
        return [
            Stream(self, generator.permutation(self._training), backward=backward)
            for backward in (False, True)
        ]
