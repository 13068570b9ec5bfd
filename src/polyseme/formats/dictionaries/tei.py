"""Dictionaries in TEI: Lex-0, FreeDict, and others that follow the Guidelines' chapter on them."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

from polyseme.formats.dictionaries.elements import (
    XML_LANG,
    Element,
    children,
    id_of,
    text_of,
    whole_elements,
)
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
from polyseme.formats.xml_events import local_name

_ENTRIES = ("entry", "entryFree", "re", "hom")
_PHRASES = ("compound", "phrase", "collocation", "idiom", "derivative")
_HEADWORDS = (None, "lemma", "headword", "simple", "root", "base", *_PHRASES)
_FORMS = ("inflected", "infl", "variant", "paradigm")
_EQUIVALENTS = ("translationEquivalent", "translation", "trans")
_SUBJECTS = ("domain", "dom", "socioCultural", "reg", "register", "style", "temporal", "time")
_SYNONYMS = ("synonymy", "syn")
# FreeDict's conversions add a hint or a homograph's number to the headword: "baje (peit por)".
_HINT = re.compile(r"(?<=\S) \([^()]*\)$")


def read_tei_dictionary(stream: io.BufferedReader) -> Iterator[DictionaryRecord]:
    declared = None
    for element, place in whole_elements(stream, ["language", *_ENTRIES]):
        if local_name(element) != "language":
            above = DictionarySense("", "", None, "", language=declared, place=place)
            yield from _entry(element, above, stream.name)
        elif element.get("role") in ("objectLanguage", "sourceLanguage") or (
            element.get("n") == "source"
        ):
            declared = declared or element.get("ident")


def _entry(entry: Element, above: DictionarySense, file: str) -> Iterator[DictionaryRecord]:
    """An entry within an entry inherits what it lacks: a homonym its headword, and so on."""
    place = f"{file}, line {entry.sourceline}"
    spelled = list(_spellings(entry, None, above.word))
    heads = [(text, orth) for kind, text, orth in spelled if kind not in _FORMS]
    head = replace(above, place=place)
    if heads:
        word, *spellings = distinct(text for text, _ in heads)
        language = _language(heads[0][1], entry) or above.language
        head = DictionarySense(
            word, "", None, "", spellings=tuple(spellings), language=language, place=place
        )
    elif not spelled and any(children(it, "orth") for it in (entry, *children(entry, "form"))):
        # Such as "-note": what it defines is not the headword above.
        head = replace(head, word="")
    head = replace(head, pos=_pos(entry) or head.pos)
    forms = [text for kind, text, _ in spelled if kind in _FORMS] + [
        text_of(ref)
        for xr in children(entry, "xr")
        if xr.get("type", "").endswith("-form")
        for ref in children(xr, "ref")
    ]
    for form in distinct(forms) if head.word else ():
        yield WordForm(form, head.word, head.pos, head.language, place)
    yield from _senses(entry, head, file)


def _language(orth: Element, entry: Element) -> str | None:
    """Not that of the body, which in FreeDict is the language of the definitions."""
    for element in (orth, *orth.iterancestors()):
        if element.get(XML_LANG) or element is entry:
            return element.get(XML_LANG) or None
    return None


def _spellings(
    holder: Element, kind: str | None, headword: str = ""
) -> Iterator[tuple[str | None, str, Element]]:
    """Each whole spelling, with the type of the form that it is in. It may refer to `headword`."""
    for child in children(holder, "form", "orth"):
        if local_name(child) == "form":
            own = child.get("type", kind)
            # FreeDict's Swahili has a noun's class as the type.
            if own in (*_HEADWORDS, *_FORMS) or (own and own.isupper()):
                yield from _spellings(child, own, headword)
        elif child.get("expand") or child.get("extent", "full") == "full":
            text = _HINT.sub("", child.get("expand") or _spelled_out(child, headword))
            if text and child.get("type") not in ("segmented", "transliterated"):
                yield kind, text, child


def _spelled_out(orth: Element, headword: str) -> str:
    parts = [orth.text or ""]
    for child in orth:
        text = "".join(child.itertext())
        parts += [text or "~" * (local_name(child) == "oRef"), child.tail or ""]
    return one_line("".join(parts).replace("~", headword or "~"))


def _pos(holder: Element) -> str | None:
    forms = (form for form in children(holder, "form") if form.get("type") not in _FORMS)
    groups = [group for own in (holder, *forms) for group in (own, *children(own, "gramGrp"))]
    for label in (label for group in groups for label in children(group, "pos", "gram")):
        if local_name(label) == "pos" or label.get("type") == "pos":
            return part_of_speech(label.get("norm") or label.get("value") or text_of(label))
    return None


def _senses(holder: Element, above: DictionarySense, file: str) -> Iterator[DictionaryRecord]:
    """Of an entry or a sense: its own definition if it has one, then all that is nested in it."""
    if local_name(holder) == "sense":
        phrases = (it for kind, it, _ in _spellings(holder, None, above.word) if kind in _PHRASES)
        if phrase := next(phrases, None):
            above = replace(above, word=phrase, spellings=(), pos=None)
    labels = (text_of(usg) for usg in children(holder, "usg") if usg.get("type") in _SUBJECTS)
    head = replace(
        above, pos=_pos(holder) or above.pos, subjects=distinct([*above.subjects, *labels])
    )
    notes = [note for note in children(holder, "note") if note.get("type") == "def"]
    definitions = distinct(map(text_of, [*children(holder, "def"), *notes]))
    glosses = distinct(map(text_of, children(holder, "gloss")))
    equivalents = distinct(_equivalents(holder))
    references = (xr for xr in children(holder, "xr") if xr.get("type") in _SYNONYMS)
    synonyms = distinct(text_of(ref) for xr in references for ref in children(xr, "ref"))
    nested = children(holder, "sense", *_ENTRIES)
    if equivalents and not definitions and nested and all(map(_only_defines, nested)):
        # As in WikDict's files, where the senses within say what the equivalents mean.
        for child in nested:
            for sense in _senses(child, head, file):
                if isinstance(sense, DictionarySense):
                    yield replace(sense, definition=f"{', '.join(equivalents)}: {sense.definition}")
        return
    # A gloss is often a mere hint before an equivalent, and some senses have only synonyms.
    definition = one_line(" ".join([*glosses, "; ".join(definitions or equivalents)]))
    definition = definition or ("" if nested else ", ".join(synonyms))
    if not definition:
        if not nested:
            yield PassedOver(NO_DEFINITION, head.place)
    elif not head.word:
        yield PassedOver(NO_HEADWORD, head.place)
    else:
        yield replace(
            head,
            id=id_of(holder),
            definition=definition,
            examples=tuple(_examples(holder, head.word)),
            translations=equivalents if definitions else (),
            synonyms=synonyms,
            form_of=lemma_pointed_to(definition),
        )
    for child in nested:
        read = _senses if local_name(child) == "sense" else _entry
        yield from read(child, replace(head, place=f"{file}, line {child.sourceline}"), file)


def _only_defines(sense: Element) -> bool:
    is_defined = local_name(sense) == "sense" and any(map(text_of, children(sense, "def")))
    return is_defined and not any(_equivalents(sense)) and not children(sense, "sense", *_ENTRIES)


def _equivalents(holder: Element) -> Iterator[str]:
    for citation in children(holder, "cit"):
        if citation.get("type") in _EQUIVALENTS:
            yield from map(text_of, children(citation, "quote", "q"))
            yield from (text for _, text, _ in _spellings(citation, None))
    for translation in children(holder, "trans"):
        yield from map(text_of, children(translation, "tr"))


def _examples(holder: Element, word: str) -> Iterator[SenseExample]:
    """A reference to the headword is often empty, or a tilde."""
    for citation in children(holder, "cit", "eg"):
        if citation.get("type", "example") != "example":
            continue
        for quote in children(citation, "quote", "q"):
            before, marked, after = quote.text or "", "", ""
            for child in quote:
                text, tail = "".join(child.itertext()), child.tail or ""
                if local_name(child) == "oRef" or child.get("type") == "oRef":
                    text = word if "~" in text or not text.strip() else text
                    if not marked:
                        marked, after = text, tail
                        continue
                if marked:
                    after += text + tail
                else:
                    before += text + tail
            if (example := marked_example(before, marked, after)).text:
                yield example
