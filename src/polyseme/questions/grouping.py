"""What `--by` means: which group a sentence is in, and what that group is called."""

import logging
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path, PurePath

from polyseme.base.errors import InputError
from polyseme.base.files import without_compression
from polyseme.formats.metadata import key_named
from polyseme.questions import dates

logger = logging.getLogger(__name__)

_COLUMN = re.compile(
    r"(?P<name>.+?)(?::part(?P<part>-?[1-9]\d?)|:/(?P<pattern>.+)/)?"
    r"(?::(?P<period>year|decade|century|month|[1-9]\d{0,2}years))?"
)
_SEPARATORS = re.compile(r"[-_./\s]+")
_DATE_FOLDER = re.compile(r"[\d._-]+s?")
_SPAN_OF_YEARS = re.compile(r"\d+s|\d{4}[-_]\d{4}")
_NUMBER = re.compile(r"(\d{1,18})")
_ORDINAL = re.compile(r"-?\d+(?:s|[-–./]\d+|–-\d+)*")
_PERIOD = re.compile(r"(-?\d{1,4})(?:s|-\d\d|–-?\d{1,4})")
_YEARS_IN = {"decade": 10, "century": 100}
_WHOLE_NUMBER = re.compile(r"-?\d{1,18}")
_DECIMAL = re.compile(r"-?\d+(?:\.\d+)?")
_YEAR_LAST = re.compile(r"\d\d?[-./](?:\d\d?[-./]\d\d(?:\d\d)?|\d{4})")
_MOST_NAMED = 20


class Column:
    """A name in the metadata, as typed after `option`: NAME[:partN or :/PATTERN/][:PERIOD]."""

    def __init__(self, typed: str, option: str = "--by", date_order: str | None = None) -> None:
        if (found := _COLUMN.fullmatch(typed)) is None:
            raise InputError(f"{option} takes the name of a column, and not {typed!r}.")
        self.typed, self.option, self._date_order = typed, option, date_order
        self.name, self.period = found["name"], found["period"]
        self._part = int(found["part"] or 0)
        try:
            self._pattern = re.compile(found["pattern"]) if found["pattern"] else None
        except re.error as error:
            raise InputError(f"{option} {typed}: the pattern is wrong: {error}.") from None
        self._keys: dict[tuple[str, ...], str | None] = {}
        self._example: str | None = None
        self.is_found = self._has_warned = False

    @property
    def is_whole_path(self) -> bool:
        return self.typed.casefold() in ("file", "folder")

    def key(self, metadata: Mapping[str, str]) -> str | None:
        if (names := tuple(metadata)) not in self._keys:
            self._keys[names] = key_named(names, self.name)
        return self._keys[names]

    def value(self, metadata: Mapping[str, str]) -> str:
        """Empty if there is none."""
        value = self._chosen_part(metadata)
        if value and self.period:
            try:
                if self.key(metadata) in ("file", "folder"):
                    dates.refuse_future(value)
                value = self._period_of(value)
            except InputError as error:
                advice = f" {self.name}:part1:{self.period} reads only the first part."
                has_several = "more than one" in str(error)
                raise InputError(
                    f"{self.option} {self.typed}: {error}{advice * has_several}"
                ) from None
        self.is_found |= bool(value)
        return value

    def look_for(self, described: Iterable[Mapping[str, str]]) -> None:
        """Refuses a column that no document has, before any is encoded."""
        if self.period == "month" and not self._date_order:
            described = list({self._chosen_part(own): own for own in described}.values())
            self._date_order = dates.evident_order(map(self._chosen_part, described))
        if any(map(self.value, described)):
            return
        if self._example is not None:
            lacking = "month" if self.period == "month" else "date" if self.period else "value"
            raise InputError(
                f"{self.option} {self.typed}: no {lacking} was found in any '{self.name}'. "
                f"The first is '{self._example}'."
            )
        names = list(dict.fromkeys(name for names in self._keys for name in names))
        raise InputError(
            f"{self.option} {self.typed}: nothing in the input is called '{self.name}'. "
            f"There is: {', '.join(names[:_MOST_NAMED]) or 'no text at all'}."
        )

    def _chosen_part(self, metadata: Mapping[str, str]) -> str:
        if (key := self.key(metadata)) is None:
            return ""
        value = " ".join(metadata[key].split())
        self._example = self._example or value
        if self._pattern:
            found = self._pattern.search(value)
            return (found[min(self._pattern.groups, 1)] or "") if found else ""
        if self._part:
            value = without_compression(Path(value)).stem if key == "file" and value else value
            parts = list(filter(None, _SEPARATORS.split(value)))
            position = self._part - 1 if self._part > 0 else self._part
            return parts[position] if -len(parts) <= position < len(parts) else ""
        return _dated_end(value, key) if self.period and key in ("file", "folder") else value

    def _period_of(self, value: str) -> str:
        if not self._has_warned and dates.may_be_bc(value):
            self._has_warned = True
            logger.warning(
                "%s: '%s' is read as a year of our era, and not as BC.", self.typed, value
            )
        if self.period == "month":
            found = dates.month_in(value, self._date_order)
            return f"{found.year}-{found.month:02}" if found and found.month else ""
        if (year := dates.year_in(value)) is None:
            return ""
        if self.period == "year":
            return str(year)
        if self.period == "decade" and year >= 10:
            return f"{year // 10}0s"
        length = _YEARS_IN.get(self.period) or int(self.period.removesuffix("years"))
        first = year // length * length
        return f"{first}–{first + length - 1}"


def _dated_end(path: str, key: str) -> str:
    """Its last name, with the folders of a path like 1990/03/a.txt.

    A folder such as thesis2024 says nothing of when its files were written, and one such as 1990s
    says less than a name that has a year.
    """
    *folders, name = PurePath(path).parts or ("",)
    dated = list(takewhile(_DATE_FOLDER.fullmatch, reversed(folders)))
    if re.search(r"(?<!\d)[12]\d{3}", name):
        if key == "folder":
            return name
        dated = list(takewhile(lambda folder: not _SPAN_OF_YEARS.fullmatch(folder), dated))
    return "/".join([*reversed(dated), name])


def are_ordered(groups: Sequence[str]) -> bool:
    """Whether they come in an order of their own, as numbers and dates do and names do not.

    Dates that end in the year are sorted by their day, and 0.25 after 0.5, as a section would be.
    """
    if all(map(_DECIMAL.fullmatch, groups)):
        return list(groups) == sorted(groups, key=float)
    return all(_ORDINAL.fullmatch(group) and not _YEAR_LAST.fullmatch(group) for group in groups)


def in_natural_order(groups: Collection[str]) -> list[str]:
    """So that 9 comes before 10, and -2 before -1."""
    if all(map(_WHOLE_NUMBER.fullmatch, groups)):
        return sorted(sorted(groups), key=int)
    starts = {group: int(found[1]) for group in groups if (found := _PERIOD.fullmatch(group))}
    if len(starts) == len(groups) and min(starts.values()) < 0:
        return sorted(sorted(groups), key=starts.__getitem__)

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
