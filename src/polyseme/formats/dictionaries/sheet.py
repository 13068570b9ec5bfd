"""A dictionary as a sheet: a row for each sense, with its word and its definition."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from polyseme.base.errors import InputError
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
from polyseme.formats.tables import Row, Wanted, cell_text

# Columns that only a dictionary has, by the names that they go by.
_LIST_COLUMNS = {
    "forms": ("forms", "form", "inflections", "variants", "aliases"),
    "translations": ("translations", "translation", "equivalents"),
    "subjects": ("subjects", "subject", "domain", "field", "topic", "topics"),
    "synonyms": ("synonyms", "synonym"),
}
_BETWEEN_ITEMS = re.compile(r"[,;|\r\n]")


def _has_definitions(roles: Collection[str]) -> bool:
    return "definition" in roles and ("word" in roles or "lemma" in roles)


DICTIONARY_COLUMNS = Wanted(
    _has_definitions,
    "A dictionary's sheet has columns called word, sense and definition. (A sheet of labelled "
    "sentences is for `polyseme train`.)",
)


def read_sheet(stream: io.BufferedReader) -> Iterator[DictionaryRecord]:
    """Further rows of a sense add examples to it, so senses are held until the end."""
    senses: dict[tuple[str, str, str | None], DictionarySense] = {}
    for row in read_table(stream, ReadOptions(), DICTIONARY_COLUMNS):
        sense = _sense(row)
        if not sense.word:
            yield PassedOver(NO_HEADWORD, row.place)
            continue
        key = (sense.word, sense.id or sense.definition, sense.pos)
        if not sense.definition and key not in senses and senses:
            # A row that only adds an example seldom repeats the part of speech.
            above = next(reversed(senses))
            key = above if above[:2] == key[:2] and not sense.pos else key
        senses[key] = _merged(senses[key], sense) if key in senses else sense
        for form in _items(row, "forms"):
            yield WordForm(form, sense.word, sense.pos, place=row.place)
    for sense in senses.values():
        yield sense if sense.definition else PassedOver(NO_DEFINITION, sense.place)


def _sense(row: Row) -> DictionarySense:
    definition = one_line(row["definition"])
    return DictionarySense(
        one_line(row["lemma"] or row["word"]),
        one_line(row["sense"] or row["id"]),
        part_of_speech(row["pos"]),
        definition,
        _examples(row),
        _items(row, "translations"),
        _items(row, "subjects"),
        _items(row, "synonyms"),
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
        examples=tuple(dict.fromkeys(first.examples + later.examples)),
        translations=distinct(first.translations + later.translations),
        subjects=distinct(first.subjects + later.subjects),
        synonyms=distinct(first.synonyms + later.synonyms),
    )


def _examples(row: Row) -> tuple[SenseExample, ...]:
    if not (row["examples"] or row["sentence"]):
        return ()
    examples = []
    try:
        for usage in usages_in(row):
            text, (start, end) = usage.text, usage.spans[0] if usage.spans else (0, 0)
            examples.append(marked_example(text[:start], text[start:end], text[end:]))
    except InputError as error:
        raise InputError(f"{row.place}: {error}.") from None
    return tuple(examples)


@lru_cache(16)
def _list_columns(header: Sequence[str]) -> dict[str, int]:
    names = [name.strip().casefold() for name in header]
    return {
        role: names.index(name)
        for role, own in _LIST_COLUMNS.items()
        for name in reversed(own)
        if name in names
    }


def _items(row: Row, role: str) -> tuple[str, ...]:
    position = _list_columns(tuple(row.header)).get(role)
    if position is None:
        return ()
    value = row.values[position]
    cells = value if isinstance(value, list) else _BETWEEN_ITEMS.split(cell_text(value))
    return distinct(map(cell_text, cells))
