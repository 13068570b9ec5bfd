"""Wiktionary as wiktextract writes it and kaikki.org publishes it: an entry on each line."""

import io
import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from polyseme.base.errors import InputError
from polyseme.formats.decoding import numbered_lines
from polyseme.formats.dictionaries.grammar import part_of_speech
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

Json = dict[str, Any]

# Rows of an inflection table that are no form of the word.
_NOT_FORMS = frozenset(
    [
        "table-tags",
        "inflection-template",
        "class",
        "auxiliary",
        "romanization",
        "transliteration",
        "canonical",
        "stem",
        "multiword-construction",
        "error-unrecognized-form",
        "classifier",
        "counter",
        "diminutive",
        "augmentative",
        "relational",
        "adverb",
        "noun-from-verb",
        "noun-from-adj",
        "abbreviation",
    ]
)
# "Agent noun of drive" and "initialism of ..." are words of their own.
_DERIVED = frozenset(
    [
        "agent",
        "diminutive",
        "augmentative",
        "noun-from-verb",
        "abbreviation",
        "initialism",
        "acronym",
        "clipping",
        "ellipsis",
    ]
)
_REGISTERS = frozenset(
    [
        "archaic",
        "obsolete",
        "dated",
        "rare",
        "slang",
        "colloquial",
        "informal",
        "formal",
        "vulgar",
        "derogatory",
        "humorous",
        "figuratively",
        "literary",
        "poetic",
        "dialectal",
        "historical",
    ]
)
# Their dictionaries mark the length of vowels, and their texts do not.
_MARKS_LENGTH = ("la", "grc", "ang")
_LENGTH_MARKS = re.compile("[\u0304\u0306]")
_MOST_EXAMPLES = _MOST_TRANSLATIONS = 8


def read_wiktextract(stream: io.BufferedReader) -> Iterator[DictionaryRecord]:
    for number, line in numbered_lines(stream, "utf-8"):
        if not line.strip():
            continue
        place = f"{stream.name}, line {number}"
        try:
            entry = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deeply nested, or too long a number")
            raise InputError(f"{place}: not JSON ({cause}). Is the file cut short?") from None
        try:
            yield from _entry(entry, place)
        except (AttributeError, TypeError, LookupError, ValueError):
            raise InputError(
                f"{place}: not an entry as wiktextract writes it, with a `word` and a list of "
                "`senses` that have `glosses`."
            ) from None


def _entry(entry: Json, place: str) -> Iterator[DictionaryRecord]:
    word, language = one_line(entry.get("word", "")), one_line(entry.get("lang_code", "")) or None
    if not word:
        yield PassedOver(
            "redirecting to another page" if "redirect" in entry else NO_HEADWORD, place
        )
        return
    pos = part_of_speech(entry.get("pos", ""))
    if lemmas := distinct(_listed(entry, "redirects")):
        # A spelling in kana or in simplified characters only leads to its entries.
        yield from (WordForm(word, lemma, None, language, place) for lemma in lemmas)
        return
    for sense in entry.get("senses") or [{}]:
        # A subsense repeats the glosses of the senses above it.
        glosses = distinct(_listed(sense, "glosses") or _listed(sense, "raw_glosses"))
        definition = " ".join(_as_heading(gloss) for gloss in glosses[:-1])
        definition = one_line(" ".join([definition, *glosses[-1:]]))
        lemma = _lemma_of(sense if definition else entry | sense, definition)
        lemma = lemma and _as_in_text(lemma, language)
        if definition:
            yield DictionarySense(
                word,
                one_line(sense.get("id", "")),
                pos,
                definition,
                _examples(sense),
                _translations(entry, sense),
                _subjects(sense),
                distinct(synonym.get("word", "") for synonym in sense.get("synonyms", ())),
                form_of=lemma,
                language=language,
                place=place,
            )
        elif lemma:
            yield WordForm(word, lemma, pos, language, place)
        else:
            yield PassedOver(NO_DEFINITION, place)
    for form in _forms(entry, word, pos):
        yield WordForm(_as_in_text(form, language), word, pos, language, place)


def _listed(holder: Json, key: str) -> list[str]:
    value = holder.get(key, [])
    return [value] if isinstance(value, str) else list(value)


def _as_heading(gloss: str) -> str:
    return gloss if gloss[-1] in ".:;。" else f"{gloss}:"


def _lemma_of(sense: Json, definition: str) -> str | None:
    """None if the definition says something of its own, as that of a participle may."""
    pointers = sense.get("form_of") or sense.get("alt_of")
    if not pointers or not _DERIVED.isdisjoint(sense.get("tags", ())):
        return None
    lemma = one_line(pointers[0].get("word", ""))
    if "equivalent of" in definition:
        return None  # An actress is no form of "actor".
    return lemma if lemma and (not definition or lemma in definition) else None


def _as_in_text(form: str, language: str | None) -> str:
    if language not in _MARKS_LENGTH:
        return form
    return unicodedata.normalize("NFC", _LENGTH_MARKS.sub("", unicodedata.normalize("NFD", form)))


def _forms(entry: Json, word: str, pos: str | None) -> tuple[str, ...]:
    """Without periphrases such as "will have eaten", whose main word is listed alone too."""
    forms = (
        form.get("form", "")
        for form in entry.get("forms", ())
        if _NOT_FORMS.isdisjoint(tags := form.get("tags", ()))
        # The other gender of a noun and the other aspect of a verb have their own entries.
        and not (pos != "ADJ" and tags in (["feminine"], ["masculine"]))
        and tags not in (["perfective"], ["imperfective"])
    )
    return tuple(
        form
        for form in distinct(forms)
        if form != word and form.count(" ") <= word.count(" ") and any(map(str.isalpha, form))
    )


def _examples(sense: Json) -> tuple[SenseExample, ...]:
    """Those that editors made up come first, as quotations are long and often old."""
    examples = []
    for example in sorted(sense.get("examples", ()), key=lambda example: "ref" in example):
        if (text := example.get("text", "")).strip():
            start, end = (example.get("bold_text_offsets") or [(0, 0)])[0]
            examples.append(marked_example(text[:start], text[start:end], text[end:]))
    return tuple(examples[:_MOST_EXAMPLES])


def _translations(entry: Json, sense: Json) -> tuple[str, ...]:
    """A sense has its own on kaikki.org. In other editions they name it by its number."""
    index = sense.get("sense_index")
    numbered = (t for t in entry.get("translations", ()) if index and t.get("sense_index") == index)
    own = sorted(
        [*sense.get("translations", ()), *numbered],
        key=lambda translation: translation.get("lang_code") != "en",
    )
    return distinct(translation.get("word", "") for translation in own)[:_MOST_TRANSLATIONS]


def _subjects(sense: Json) -> tuple[str, ...]:
    registers = (tag for tag in sense.get("tags", ()) if tag in _REGISTERS)
    return distinct([*_listed(sense, "topics"), *_listed(sense, "raw_tags"), *registers])
