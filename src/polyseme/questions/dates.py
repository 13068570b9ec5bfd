"""Find the date in a cell or in a file's name."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from dateutil import parser

from polyseme.base.errors import InputError

_YEAR, _DAY = r"[12]\d{3}", r"\d\d?(?:st|nd|rd|th)?"
_MONTH = "|".join(name for names in parser.parserinfo.MONTHS for name in names)
_GAP = r"[-_/., ]+"
# These only find a date among other numbers. dateutil reads it, and rejects impossible ones.
_WHOLE_DATE = re.compile(
    rf"(?i)(?<!\d)(?:"
    rf"(?P<year_last>\d\d?[-_/.] ?\d\d?[-_/.] ?{_YEAR})"
    rf"|{_YEAR}[-_/.]\d\d?[-_/.]\d\d?(?!\d)"
    rf"|{_YEAR}[01]\d[0-3]\d(?=(?:\d{{4}}|\d{{6}})?(?!\d))"
    rf"|(?<![a-z])(?:{_MONTH})(?:{_GAP}{_DAY})?{_GAP}{_YEAR}(?!\d)"
    rf"|{_YEAR}{_GAP}(?:{_MONTH})(?![a-z])"
    r")"
)
# Six figures such as 110512 are likelier to be a day of 2011 than a month of 1105.
_YEAR_AND_MONTH = re.compile(rf"(?<!\d)(?!1[0-8]\d{{4}})({_YEAR})(?:[-_/.]?(0[1-9]|1[0-2]))?(?!\d)")
_MONTH_AND_YEAR = re.compile(rf"(0?[1-9]|1[0-2])[-/.]({_YEAR})")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[-+]\d{4}\b)?")
_SHORT_DATE = re.compile(r"\d\d?([-/.])\d\d?\1\d\d")
# As ISO 8601 and TEI write a year before 1000, or before our era. Programs write 0001-01-01 for
# no date, and catalogues write -1990 for "until 1990".
_EARLY_DATE = re.compile(
    r"(?!-?0000|0001-01-01)(-[03]\d{3}|0\d{3})(?:-(0[1-9]|1[0-2])(?:-[0-3]\d)?)?"
)
# Title pages have IIII as well as IV.
_ROMAN_YEAR = re.compile(r"M(?=.)M?(?:C[MD]|D?C{0,4})(?:X[CL]|L?X{0,4})(?:I[XV]|V?I{0,4})")
_ROMAN_DIGITS = {"M": 1000, "D": 500, "C": 100, "L": 50, "X": 10, "V": 5, "I": 1}
_FIRST_DAY = datetime(2000, 1, 1)


class Month(NamedTuple):
    year: int
    month: int | None


@lru_cache(1 << 14)
def readings(value: str) -> dict[str, Month]:
    """The value's date under "dmy" and under "mdy", as far as it can be read in that order."""
    text = _TIME_OF_DAY.sub(" ", value).strip()
    if _SHORT_DATE.fullmatch(text):
        raise InputError(f"'{value}' does not say its century. Write the year in full.")
    if month := _early_or_roman(text):
        return dict.fromkeys(("dmy", "mdy"), month)
    dated = [own for found in _WHOLE_DATE.finditer(text) if (own := _parsed(found))]
    if dated and all(own == dated[0] for own in dated):
        return dated[0]
    if found := _MONTH_AND_YEAR.fullmatch(text):
        months = {Month(int(found[2]), int(found[1]))}
    elif re.fullmatch(r"[1-9]\d\d", text):
        months = {Month(int(text), None)}
    else:
        months = {Month(int(y), int(m) if m else None) for y, m in _YEAR_AND_MONTH.findall(text)}
    # Beside a year that has been, a later one is only a serial number.
    months = {month for month in months if month.year <= date.today().year} or months
    months -= {Month(own.year, None) for own in months if own.month}
    if len(months) > 1:
        years = " and ".join(str(month.year) for month in sorted(months, key=lambda m: m.year))
        raise InputError(f"'{value}' has more than one date, in {years}.")
    return dict.fromkeys(("dmy", "mdy"), months.pop()) if months else {}


def _early_or_roman(text: str) -> Month | None:
    """Only a whole value is read so, as a name's 0975 or MIX is no year."""
    if found := _EARLY_DATE.fullmatch(text):
        return Month(int(found[1]), int(found[2]) if found[2] else None)
    if found := _ROMAN_YEAR.fullmatch(re.sub("[., ]", "", text)):
        digits = pairwise([*map(_ROMAN_DIGITS.__getitem__, found[0]), 0])
        return Month(sum(own if own >= after else -own for own, after in digits), None)
    return None


def _parsed(found: re.Match[str]) -> dict[str, Month]:
    text, dates = found[0].replace("_", "-"), {}
    for order in ("dmy", "mdy"):
        is_day_first = bool(found["year_last"]) and order == "dmy"
        try:
            read = parser.parse(text, default=_FIRST_DAY, dayfirst=is_day_first)
        except ValueError:
            continue
        # dateutil swaps day and month where the order that it was given is impossible.
        first = read.day if is_day_first else read.month
        if not found["year_last"] or first == int(re.split(r"\D", text)[0]):
            dates[order] = Month(read.year, read.month)
    return dates


def evident_order(values: Iterable[str]) -> str | None:
    """The order of day and month, if dates such as 25/03/1990 show it and none contradicts it."""
    orders = {next(iter(own)) for own in map(readings, values) if len(own) == 1}
    return orders.pop() if len(orders) == 1 else None


def year_in(value: str) -> int | None:
    return next((month.year for month in readings(value).values()), None)


def may_be_bc(value: str) -> bool:
    """Whether a dash that is read as an open range could be a minus."""
    return bool(re.match(rf"-{_YEAR}(?!\d)", value))


def refuse_future(name: str) -> None:
    """A file was written in the past, so its name has a serial number, as its fellows' may have."""
    if (year := year_in(name)) and year > date.today().year:
        raise InputError(f"'{name}' has no date, as {year} is still to come. Use --metadata.")


def month_in(value: str, order: str | None) -> Month | None:
    found = readings(value)
    if order and found:
        if order not in found:
            raise InputError(f"'{value}' is no date in the order {order}.")
        return found[order]
    if len({*found.values()}) > 1:
        raise InputError(
            f"'{value}' may begin with the day or with the month. "
            "Add --date-order dmy or --date-order mdy."
        )
    return next(iter(found.values()), None)
