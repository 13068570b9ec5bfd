"""LIFT, the format in which FieldWorks and WeSay exchange lexicons."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from polyseme.formats.dictionaries.elements import Element, text_of, whole_elements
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
)

_DATE = re.compile(r"\d{4}")
_DOMAIN_NUMBER = re.compile(r"^[\d.]+ ")


def read_lift(stream: io.BufferedReader) -> Iterator[DictionaryRecord]:
    """FieldWorks writes a variant as an entry with no senses that refers to its main entry."""
    headwords: dict[str, str] = {}
    variants: list[tuple[WordForm, str]] = []
    for entry, place in whole_elements(stream, ["entry"]):
        if _DATE.match(entry.get("dateDeleted", "")):
            yield PassedOver("marked as deleted", place)
            continue
        units = _by_language(entry.iterfind("lexical-unit/form"))
        cited = _by_language(entry.iterfind("citation/form"))
        if not (language := next(iter(units or cited), None)):
            yield PassedOver(NO_HEADWORD, place)
            continue
        # The lexical unit may be a bare root, and then the citation form is the headword.
        word, *spellings = distinct([*cited.get(language, ()), *_all(units or cited)])
        headwords |= {entry.get(name): word for name in ("id", "guid") if entry.get(name)}
        head = DictionarySense(
            word, "", None, "", spellings=tuple(spellings), language=language, place=place
        )
        senses = entry.findall("sense")
        for sense in senses:
            yield from _senses(sense, head)
        for form in _all(_by_language(entry.iterfind("variant/form"))):
            yield WordForm(form, word, None, language, place)
        if not senses:
            main = entry.find("relation[@type='_component-lexeme']")
            reference = "" if main is None else main.get("ref", "")
            variants.append((WordForm(word, "", None, language, place), reference))
    for variant, reference in variants:
        lemma = headwords.get(reference)
        yield replace(variant, lemma=lemma) if lemma else PassedOver(NO_DEFINITION, variant.place)


def _by_language(forms: Iterable[Element]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for form in forms:
        inner = form.find("text")
        if inner is not None and (text := text_of(inner)):
            texts.setdefault(form.get("lang") or "und", []).append(text)
    return texts


def _all(texts: dict[str, list[str]]) -> list[str]:
    return [text for own in texts.values() for text in own]


def _senses(sense: Element, above: DictionarySense) -> Iterator[DictionaryRecord]:
    """The definition is the English one if there is one, and the glosses stand in for it."""
    grammar = sense.find("grammatical-info")
    pos = above.pos if grammar is None else part_of_speech(grammar.get("value", ""))
    definitions = _by_language(sense.iterfind("definition/form"))
    glosses = _by_language(sense.iterfind("gloss"))
    chosen = definitions or glosses
    shown = chosen.get("en") or next(iter(chosen.values()), [])
    subsenses = sense.findall("subsense")
    if shown:
        others = [*glosses.get("en", ()), *_all(glosses), *_all(definitions)]
        domains = (
            _DOMAIN_NUMBER.sub("", trait.get("value", ""))
            for trait in sense.iterfind("trait")
            if trait.get("name", "").replace("_", "-").startswith("semantic-domain")
        )
        examples = (_by_language(e.iterfind("form")) for e in sense.iterfind("example"))
        yield replace(
            above,
            id=sense.get("id", ""),
            pos=pos,
            definition="; ".join(shown),
            examples=tuple(SenseExample(_all(texts)[0]) for texts in examples if texts),
            translations=distinct(text for text in others if text not in shown),
            subjects=distinct(domains),
            form_of=lemma_pointed_to(shown[0]),
        )
    elif not subsenses:
        yield PassedOver(NO_DEFINITION, above.place)
    for subsense in subsenses:
        yield from _senses(subsense, replace(above, pos=pos))
