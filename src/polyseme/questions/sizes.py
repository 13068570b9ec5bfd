"""The documents and distinct lines that a word's uses fall into, and how much text there is."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np

from polyseme.questions.statistics.clustering import Labels
from polyseme.uses.use import Use

Unit = Literal["documents", "passages", "lines"]

# Fewer distinct lines than this get no share and no test.
FEWEST_LINES = 5
_FEWEST_DOCUMENTS, _PASSAGES = 5, 20


def numbered(keys: Iterable[Hashable]) -> Labels:
    """Equal keys get one number, in the order in which they first come."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def distinct(uses: Sequence[Use]) -> Labels:
    """The positions of the uses that repeat no earlier line of their group."""
    return np.unique(numbered((use.group, line_of(use)) for use in uses), return_index=True)[1]


def lines_of(uses: Sequence[Use]) -> tuple[Labels, Labels]:
    """Whatever the group: where each distinct line first is, and which of those each use is."""
    numbers = numbered(map(line_of, uses))
    return np.unique(numbers, return_index=True)[1], numbers


def line_of(use: Use) -> str:
    """The same for two uses that repeat each other."""
    return " ".join(f"{use.left}\0{use.form}\0{use.right}".split())


@dataclass(slots=True)
class _Extent:
    start: int
    end: int
    words: int = 0


class Sizes:
    """How much text each group has, and in which documents.

    Uses in one document are not independent, so intervals and tests count in documents. A group
    of very few is cut into passages instead or, if it is only a list of lines, taken by the line.
    """

    def __init__(self) -> None:
        self._documents: dict[str, dict[Hashable, _Extent]] = defaultdict(dict)
        self.is_whole_text = True
        self.is_running_text = True

    def add(self, group: str, document: Hashable, start: int, end: int, words: int) -> None:
        extent = self._documents[group].setdefault(document, _Extent(start, end))
        extent.start, extent.end = min(extent.start, start), max(extent.end, end)
        extent.words += words

    def rename(self, names: Mapping[str, str]) -> None:
        """Groups that get no name are dropped."""
        self._documents = defaultdict(
            dict, {new: self._documents[old] for old, new in names.items()}
        )

    @property
    def groups(self) -> list[str]:
        return list(self._documents)

    def n_documents(self, group: str) -> int:
        return len(self._documents[group])

    @property
    def n_all_documents(self) -> int:
        """One that has sentences in several groups counts once."""
        return len({document for own in self._documents.values() for document in own})

    def words(self, group: str) -> int:
        return sum(extent.words for extent in self._documents[group].values())

    def unit(self, group: str) -> Unit:
        if self.n_documents(group) >= _FEWEST_DOCUMENTS:
            return "documents"
        return "passages" if self.is_running_text else "lines"

    def _parts(self, group: str) -> int:
        is_cut = self.unit(group) == "passages"
        return ceil(_PASSAGES / max(self.n_documents(group), 1)) if is_cut else 1

    def unit_of(self, use: Use) -> Hashable:
        if self.unit(use.group) == "lines":
            return use.group, use.text
        extent, parts = self._documents[use.group][use.document], self._parts(use.group)
        part = (use.offset + use.start - extent.start) * parts // max(extent.end - extent.start, 1)
        return use.group, use.document, min(part, parts - 1)

    def words_by_unit(self, group: str) -> dict[Hashable, float]:
        parts = self._parts(group)
        return {
            (group, document, part): extent.words / parts
            for document, extent in self._documents[group].items()
            for part in range(parts)
        }
