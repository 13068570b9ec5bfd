"""What `--by` means: which group a sentence is in, and what that group is called."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import without_compression
from polyseme.formats.metadata import key_named

_PERIOD = re.compile(r"(.+):(year|decade|month|[1-9]\d{0,2}years)")
_DATE = re.compile(r"(?<!\d)([12]\d{3})(?:[-/.]?(0[1-9]|1[0-2])(?:[-/.]?[0-3]\d)?)?(?!\d)")
_NUMBER = re.compile(r"(\d{1,18})")
_MOST_NAMED = 20


@dataclass
class Column:
    """A name in the metadata, as the user typed it after `option`. It may end in a period."""

    typed: str
    option: str = "--by"
    is_found: bool = False
    _keys: dict[tuple[str, ...], str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        found = _PERIOD.fullmatch(self.typed)
        self.name, self.period = (found[1], found[2]) if found else (self.typed, "")

    def key(self, metadata: Mapping[str, str]) -> str | None:
        if (names := tuple(metadata)) not in self._keys:
            self._keys[names] = key_named(names, self.name)
        return self._keys[names]

    def value(self, metadata: Mapping[str, str]) -> str:
        """Empty if there is none."""
        if (key := self.key(metadata)) is None:
            return ""
        self.is_found = True
        value = " ".join(metadata[key].split())
        if not self.period:
            return value
        # A path may have other numbers, further from its file.
        year, month = (_DATE.findall(value) or [("", "")])[-1]
        if year and self.period.endswith("years"):
            length = int(self.period.removesuffix("years"))
            first = int(year) // length * length
            return f"{first}–{first + length - 1}"
        periods = {"year": year, "decade": f"{year[:3]}0s", "month": month and f"{year}-{month}"}
        return periods[self.period] if year else ""

    def require(self) -> None:
        if not self.is_found:
            names = list(dict.fromkeys(name for names in self._keys for name in names))
            raise InputError(
                f"{self.option} {self.typed}: nothing in the input is called '{self.name}'. "
                f"There is: {', '.join(names[:_MOST_NAMED]) or 'no text at all'}."
            )


def in_natural_order(groups: Collection[str]) -> list[str]:
    """So that 9 comes before 10."""

    def key(group: str) -> list[str | int]:
        return [int(p) if i % 2 else p.casefold() for i, p in enumerate(_NUMBER.split(group))]

    return sorted(sorted(groups), key=key)


def short_names(paths: Collection[str]) -> dict[str, str]:
    """Without the folders and the suffixes that do not tell them apart."""
    parts = {path: Path(path).parts for path in paths}
    levels = zip(*(own[:-1] for own in parts.values()), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    tails = {path: Path(*own[shared:]) for path, own in parts.items()}
    suffixes = {without_compression(tail).suffix for tail in tails.values()}
    names = {path: str(tail) for path, tail in tails.items()}
    if len(suffixes) == 1 and (suffix := suffixes.pop())[1:].isalpha():
        names = {path: name.rpartition(suffix)[0] for path, name in names.items()}
    return names if len(set(names.values())) == len(names) else {path: path for path in paths}
