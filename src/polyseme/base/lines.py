"""Many short lines in one string, at a third of the memory that a list of them would take."""

import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

_STRIDE = 16
LAST_CHARACTER = chr(sys.maxunicode)


class Lines(Sequence[str]):
    """A read-only list of lines. `starting_with` and `has_prefix` need them to be sorted."""

    def __init__(self, text: str) -> None:
        self.text = text
        # One byte for each character keeps the offsets those of the string.
        ends = np.flatnonzero(np.frombuffer(text.encode("ascii", "replace"), np.uint8) == ord("\n"))
        edges = np.concatenate([[0], ends + 1, [len(text) + 1]] if text else [[0]])
        self._edges = edges.astype(np.int32).data

    @classmethod
    def of(cls, lines: Iterable[str]) -> "Lines":
        return cls("\n".join(lines))

    def __reduce__(self) -> tuple[Any, ...]:
        return Lines, (self.text,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lines) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __len__(self) -> int:
        return len(self._edges) - 1

    def __iter__(self) -> Iterator[str]:
        return iter(self.text.split("\n") if self.text else ())

    def __getitem__(self, number: int) -> str:  # type: ignore[override]
        number += len(self) if number < 0 else 0
        return self.text[self._edges[number] : self._edges[number + 1] - 1]

    @cached_property
    def _stride_index(self) -> tuple[list[str], list[int]]:
        """The first line of each stride, and where the strides begin and end."""
        text, starts, ends = self.text, self._edges[:-1:_STRIDE].tolist(), self._edges[1::_STRIDE]
        firsts = [text[start : end - 1] for start, end in zip(starts, ends, strict=True)]
        return firsts, [*starts, len(text)]

    def _find(self, prefix: str) -> int:
        firsts, starts = self._stride_index
        stride = bisect_left(firsts, prefix)
        if stride and (at := self.text.find("\n" + prefix, *starts[stride - 1 : stride + 1]) + 1):
            return at
        return starts[stride] if stride < len(firsts) and firsts[stride].startswith(prefix) else -1

    def has_prefix(self, prefix: str) -> bool:
        return "\n" not in prefix and self._find(prefix) >= 0

    def starting_with(self, prefix: str) -> list[str]:
        if "\n" in prefix or (start := self._find(prefix)) < 0:
            return []
        text, (firsts, starts) = self.text, self._stride_index
        beyond = bisect_left(firsts, prefix + LAST_CHARACTER)
        last = max(text.rfind("\n" + prefix, start, starts[beyond]) + 1, start)
        end = text.find("\n", last)
        return text[start : len(text) if end < 0 else end].split("\n")
