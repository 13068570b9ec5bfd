"""A dictionary as a sheet: a row for each sense, with its word and its definition."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from polyseme.base.errors import InputError
from polyseme.base.records import quick
from polyseme.formats.columns import ReadOptions
from polyseme.formats.dictionaries.grammar import lemma_pointed_to, part_of_speech
from polyseme.formats.dictionaries.records import (
    NO_DEFINITION,
    NO_HEADWORD,
    DictionaryRecord,
    DictionarySense,
    PassedOver,
    SenseExample,
    WordForm,
    distinct,
    marked_example,
    one_line,
)
from polyseme.formats.recognition import read_table
from polyseme.formats.sheet import usages_in
from polyseme.formats.tables import TableRow, Wanted, cell_text

MOST_SENSES_IN_A_SHEET = 1_000_000
_MOST_EXAMPLES = 100
# Columns that only a dictionary has, by the names that they go by.
_LIST_COLUMNS = {
    "translations": ("translations", "translation", "equivalents"),
    "subjects": ("subjects", "subject", "domain", "field", "topic", "topics", "category", "class"),
    "synonyms": ("synonyms", "synonym"),
}
# Each of these holds one phrase, which may have commas of its own.
_EXPANSIONS = ("expansion", "stands for", "full form", "long form")
# A sheet may have several of these.
_FORM_COLUMNS = (
    "forms", "form", "inflections", "variants", "aliases", "alias", "also known as", "abbreviation",
    "abbreviations", "acronym", "acronyms", *_EXPANSIONS,
)  # fmt: skip
# A vocabulary list has one of these in place of definitions.
_STAND_INS = (
    "meaning", "translation", "translations", "expansion", "explanation", "english",
    "what it means", "stands for", "full form", "long form",
    "значение", "перевод", "bedeutung", "significado", "definición", "definizione",
)  # fmt: skip
_BETWEEN_ITEMS = re.compile(r"[,;|\r\n]")
_ADVICE = (
    "A dictionary's sheet needs columns called word and definition, so rename yours. (A sheet of "
    "labelled sentences is for `polyseme train`.)"
)

_sense = quick(DictionarySense)


def _has_words(roles: Collection[str]) -> bool:
    return "word" in roles or "lemma" in roles


def _defines_words(roles: Collection[str]) -> bool:
    """A column called "meaning" has the role of a sense in other sheets."""
    return _has_words(roles) and ("definition" in roles or "sense" in roles)


DICTIONARY_COLUMNS = Wanted(_defines_words, _ADVICE)


def read_sheet(stream: io.BufferedReader) -> Iterator[DictionaryRecord]:
    """Further rows of a sense add examples to it, so senses are held until the end."""
    senses: dict[tuple[str, str, str | None], DictionarySense] = {}
    for row in read_table(stream, ReadOptions(), Wanted(_has_words, _ADVICE)):
        cells = _cells(row)
        sense = _sense_in(row, cells)
        if not sense.word:
            yield PassedOver(NO_HEADWORD, row.place)
            continue
        key = (sense.word, sense.id or sense.definition, sense.pos)
        if not sense.definition and key not in senses and senses:
            # A row that only adds an example seldom repeats the part of speech.
            above = next(reversed(senses))
            key = above if above[:2] == key[:2] and not sense.pos else key
        senses[key] = _merged(senses[key], sense) if key in senses else sense
        if len(senses) > MOST_SENSES_IN_A_SHEET:
            raise InputError(
                f"{row.place}: more than {MOST_SENSES_IN_A_SHEET:,} senses, the limit for a sheet."
            )
        for form in _forms(cells):
            yield WordForm(form, sense.word, sense.pos, place=row.place)
    for sense in senses.values():
        yield sense if sense.definition else PassedOver(NO_DEFINITION, sense.place)


def _forms(cells: dict[str, str]) -> tuple[str, ...]:
    return distinct(
        form
        for role, cell in cells.items()
        if role in _FORM_COLUMNS
        for form in ((cell,) if role in _EXPANSIONS else _items(cell))
    )


def _cells(row: TableRow) -> dict[str, str]:
    """By role. The items of a list in JSON or Parquet are on lines of their own."""
    try:
        positions = _positions(tuple(row.header))
    except InputError as error:
        raise InputError(f"{row.file}: {error}") from None
    return {role: _text(row.values[position]) for role, position in positions.items()}


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return "\n".join(map(cell_text, value)) if isinstance(value, list) else cell_text(value)


@lru_cache(16)
def _positions(header: Sequence[str]) -> dict[str, int]:
    names = [name.strip().casefold() for name in header]
    positions = ReadOptions().roles(header)
    words = [positions[role] for role in ("word", "lemma") if role in positions]
    own = {
        role: names.index(name)
        for role, known in (_LIST_COLUMNS | {name: (name,) for name in _FORM_COLUMNS}).items()
        for name in reversed(known)
        if name in names and names.index(name) not in words
    }
    stand_in = next((names.index(name) for name in _STAND_INS if name in names), None)
    defining = positions.get("definition")
    if defining is None and stand_in is None:
        raise InputError(f"its columns are {', '.join(header)[:100]!r}. {_ADVICE}")
    # Beside a meaning, a description is a remark.
    if stand_in is not None and (
        defining is None or (names[defining], names[stand_in]) == ("description", "meaning")
    ):
        own = {role: at for role, at in own.items() if at != stand_in} | {"definition": stand_in}
    return {role: at for role, at in positions.items() if at not in own.values()} | own


def _sense_in(row: TableRow, cells: dict[str, str]) -> DictionarySense:
    definition = one_line(cells["definition"])
    return _sense(
        one_line(cells.get("lemma") or cells.get("word", "")),
        one_line(cells.get("sense") or cells.get("id", "")),
        part_of_speech(cells.get("pos", "")),
        definition,
        _examples(row) if cells.get("examples") or cells.get("sentence") else (),
        _items(cells.get("translations")),
        _items(cells.get("subjects")),
        _items(cells.get("synonyms")),
        form_of=lemma_pointed_to(definition),
        place=row.place,
    )


def _merged(first: DictionarySense, later: DictionarySense) -> DictionarySense:
    if first.definition and later.definition and first.definition != later.definition:
        raise InputError(
            f"{later.place}: the sense '{later.id}' of '{later.word}' has another definition in "
            f"{first.place.rpartition(', ')[2]}. Give each sense an id of its own."
        )
    return replace(
        first,
        definition=first.definition or later.definition,
        form_of=first.form_of or later.form_of,
        examples=tuple(dict.fromkeys(first.examples + later.examples))[:_MOST_EXAMPLES],
        translations=distinct(first.translations + later.translations),
        subjects=distinct(first.subjects + later.subjects),
        synonyms=distinct(first.synonyms + later.synonyms),
    )


def _examples(row: TableRow) -> tuple[SenseExample, ...]:
    examples = []
    try:
        for usage in usages_in(row):
            text, (start, end) = usage.text, usage.spans[0] if usage.spans else (0, 0)
            examples.append(marked_example(text[:start], text[start:end], text[end:]))
    except InputError as error:
        raise InputError(f"{row.place}: {error}.") from None
    return tuple(examples)


def _items(cell: str | None) -> tuple[str, ...]:
    return distinct(_BETWEEN_ITEMS.split(cell)) if cell else ()
