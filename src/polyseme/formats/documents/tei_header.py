"""The title, author and date that a TEI header gives a work."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polyseme.formats.documents.flow import Omissions
from polyseme.formats.documents.tei_text import TeiText
from polyseme.formats.documents.xinclude import XmlEvent, rest_of_element, skip_element

_LONGEST_FIELD = 1000
_MOST_DATES = 100
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# A field may hold these beside its value, as an author's has identifiers and dates of life.
_NOT_THE_VALUE = frozenset(
    ["idno", "note", "ptr", "birth", "death", "affiliation", "email", "address", "listBibl"]
)
_DATED = ("creation", "sourceDesc", "correspAction")
# A date inside one of these is not the work's.
_OTHER_SUBJECTS = frozenset([
    "author", "editor", "respStmt", "person", "listPerson", "listOrg", "listPlace", "title", "note",
    "notesStmt", "series", "seriesStmt", "availability", "provenance", "acquisition", "additional",
    "physDesc", "relatedItem", "revisionDesc", "event", "listEvent",
])  # fmt: skip
_POINTS = ("when", "when-iso", "value")
_BOUNDS = ("from", "notBefore", "from-iso", "notBefore-iso", "to", "notAfter")
_YEAR = re.compile(r"^-\d{1,4}|\d{4}|^\d{3}\b")
_DIGITAL = re.compile("digital|electronic|online|access|download", re.IGNORECASE)
# Some headers give the print's date in the entry for its digital copy.
_FIRST_DIGITAL_YEAR = 1970


class _Date(NamedTuple):
    value: str
    year: int | None
    is_digital: bool


class TeiHeader:
    """`events` are those inside <teiHeader>."""

    def __init__(self, events: Iterator[XmlEvent]) -> None:
        self.fields: dict[str, str] = {}
        self._dates: list[_Date] = []
        around: list[XmlEvent] = []
        for event in events:
            names = {outer.name for outer in around} if event.step == 1 else set()
            if event.name in ("title", "author") and "titleStmt" in names:
                self._add_field(event.name, _value(events))
            elif _dates_the_work(event.name, names):
                self._add_date(event, _value(events), around)
            elif event.step == 1:
                around.append(event)
            elif event.step:
                around.pop()
        own = [date for date in self._dates if not date.is_digital]
        if own:
            # No edition is older than the work. Of equal years, the first is kept.
            earliest = min(own, key=lambda date: (date.year is None, date.year))
            self.fields["date"] = earliest.value

    def _add_field(self, name: str, value: str) -> None:
        """A further title is a subtitle or a translation, but a further author is as much one."""
        known = self.fields.get(name, "")
        is_further = name == "author" and value not in known.split("; ")
        if value and (not known or (is_further and len(known) < _LONGEST_FIELD)):
            self.fields[name] = f"{known}; {value}" if known else value

    def _add_date(self, date: XmlEvent, text: str, around: list[XmlEvent]) -> None:
        point, bound = (
            next(filter(None, map(date.attributes.get, keys)), "") for keys in (_POINTS, _BOUNDS)
        )
        value = point or (text if _YEAR.search(text) else bound or text)
        year = int(found[0]) if (found := _YEAR.search(value)) else None
        # The nearest counts, as a digital source's entry may hold that of its original.
        entry = next((outer for outer in reversed(around) if outer.name.startswith("bibl")), date)
        kinds = date.attributes.get("type", "") + entry.attributes.get("type", "")
        is_digital = bool(_DIGITAL.search(kinds)) and (year or 0) >= _FIRST_DIGITAL_YEAR
        if value and len(self._dates) < _MOST_DATES:
            self._dates.append(_Date(value[:_LONGEST_FIELD], year, is_digital))

    @property
    def doubt(self) -> str:
        """What the user should know of the date, if anything."""
        years = sorted({date.year for date in self._dates if date.year is not None})
        if years and "date" not in self.fields:
            return f"its header dates only a digital copy ({years[0]}), so it has no date"
        if len(years) > 1:
            listed = ", ".join(map(str, years))
            return f"its header has the dates {listed}, and {self.fields['date']} is taken"
        return ""


def _dates_the_work(name: str, around: set[str]) -> bool:
    is_date = name in ("date", "origDate") and not around.isdisjoint(_DATED)
    return is_date and around.isdisjoint(_OTHER_SUBJECTS)


def _value(events: Iterator[XmlEvent]) -> str:
    """The text of an element that has just started. A name in a second language is left out."""
    text, inside, has_name = TeiText(Omissions()), rest_of_element(events), False
    for event in inside:
        has_name |= event.name == "persName" and event.step == -1
        is_variant = has_name and event.name == "persName" and _LANGUAGE in event.attributes
        if event.step == 1 and (is_variant or event.name in _NOT_THE_VALUE):
            skip_element(inside)
        elif event.step or len(text.flow.text) < _LONGEST_FIELD:
            text.meet(event, inside)
    return " ".join(text.flow.finish().split())
