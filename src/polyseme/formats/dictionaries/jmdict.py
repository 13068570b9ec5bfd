"""JMdict, the Japanese dictionary of the EDRDG, as XML."""

import io
import re
from collections.abc import Iterator, Mapping

from polyseme.formats.dictionaries.elements import XML_LANG, Element, text_of, whole_elements
from polyseme.formats.dictionaries.records import (
    NO_DEFINITION,
    NO_HEADWORD,
    DictionaryRecord,
    DictionarySense,
    PassedOver,
    SenseExample,
    distinct,
    marked_example,
)

_TAG_OF_CODE = {
    "n": "NOUN", "n-adv": "NOUN", "n-t": "NOUN", "n-pr": "PROPN", "pn": "PRON", "num": "NUM",
    "adv": "ADV", "adv-to": "ADV", "conj": "CCONJ", "int": "INTJ", "prt": "ADP", "adj-pn": "DET",
    "aux": "AUX", "aux-v": "AUX", "aux-adj": "AUX", "cop": "AUX", "cop-da": "AUX",
}  # fmt: skip
# These say what a noun can be joined to, or what a verb takes.
_NOT_CLASSES = ("vs", "vt", "vi", "adj-no", "adj-f")
_USUALLY_KANA = "uk"
_VERB = re.compile(r"v(?:[1-5].*|[knrz]|s-.|-unspec)?")


def pos_of_codes(codes: list[str]) -> str | None:
    """The universal tag for JMdict's codes, which Yomitan uses too; None unless they agree."""
    tags = {_pos_of_code(code) for code in codes if code not in _NOT_CLASSES} - {None}
    return tags.pop() if len(tags) == 1 else None


def _pos_of_code(code: str) -> str | None:
    inflecting = "ADJ" if code.startswith("adj") else "VERB" if _VERB.fullmatch(code) else None
    return _TAG_OF_CODE.get(code, inflecting)


def read_jmdict(stream: io.BufferedReader) -> Iterator[DictionaryRecord]:
    """Its labels are XML entities. They are looked up in the file's own list, never expanded."""
    labels: dict[str, str] | None = None
    for entry, place in whole_elements(stream, ["entry"], keeps_entities=True):
        if labels is None:
            declared = entry.getroottree().docinfo.internalDTD
            entities = declared.entities() if declared is not None else ()
            labels = {entity.name: entity.content or entity.name for entity in entities}
        yield from _entry(entry, labels, place)


def _texts(element: Element, path: str) -> list[str]:
    return list(distinct(map(text_of, element.iterfind(path))))


def _codes(element: Element, name: str) -> list[str]:
    return [text.strip("&;") for text in _texts(element, name)]


def _entry(entry: Element, labels: Mapping[str, str], place: str) -> Iterator[DictionaryRecord]:
    kanji, kana = _texts(entry, "k_ele/keb"), _texts(entry, "r_ele/reb")
    if not (kanji or kana):
        yield PassedOver(NO_HEADWORD, place)
        return
    common = {*_texts(entry, "k_ele[ke_pri]/keb"), *_texts(entry, "r_ele[re_pri]/reb")}
    senses = entry.findall("sense")
    glosses = [_glosses(sense) for sense in senses]
    # The full file has each language's senses apart. They would compete with the English ones.
    languages = [language for own in glosses for language in own]
    language = "eng" if "eng" in languages else next(iter(languages), "")
    codes: list[str] = []
    for number, (sense, own) in enumerate(zip(senses, glosses, strict=True), 1):
        # Older files give the part of speech only where it changes.
        codes = _codes(sense, "pos") or codes
        if language not in own:
            yield PassedOver("in a further language" if own else NO_DEFINITION, place)
            continue
        written = _texts(sense, "stagk") or kanji
        read = _texts(sense, "stagr") or _readings(entry, written)
        word, *spellings = distinct([*written, *read])
        notes = _codes(sense, "misc")
        usual = common if _USUALLY_KANA in notes or not kanji else common.difference(kana)
        notes = [*_codes(sense, "field"), *notes, *_codes(sense, "dial")]
        yield DictionarySense(
            word,
            f"{sequence}.{number}" if (sequence := entry.findtext("ent_seq", "").strip()) else "",
            pos_of_codes(codes),
            "; ".join(own[language]),
            tuple(_examples(sense)),
            distinct(gloss for other in own if other != language for gloss in own[other]),
            distinct(labels.get(note, note) for note in notes if note != _USUALLY_KANA),
            spellings=tuple(spellings),
            rare_spellings=tuple(s for s in (word, *spellings) if s not in usual),
            reading=read[0] if read and read[0] != word else None,
            language="ja",
            place=place,
        )
    if not senses:
        yield PassedOver(NO_DEFINITION, place)


def _readings(entry: Element, kanji: list[str]) -> list[str]:
    """Those that are not restricted to other spellings."""
    return [
        reading
        for element in entry.iterfind("r_ele")
        if not (only := _texts(element, "re_restr")) or set(only).intersection(kanji)
        for reading in _texts(element, "reb")
    ]


def _glosses(sense: Element) -> dict[str, list[str]]:
    by_language: dict[str, list[str]] = {}
    for gloss in sense.iterfind("gloss"):
        if text := text_of(gloss):
            by_language.setdefault(gloss.get(XML_LANG, "eng"), []).append(text)
    return by_language


def _examples(sense: Element) -> Iterator[SenseExample]:
    for example in sense.iterfind("example"):
        form = example.findtext("ex_text", "")
        for sentence in example.iterfind("ex_sent"):
            if sentence.get(XML_LANG) == "jpn" and (text := text_of(sentence)):
                yield marked_example(*text.partition(form)) if form else SenseExample(text)
