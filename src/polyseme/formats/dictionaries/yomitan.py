"""Yomitan's dictionaries: a zip archive with `index.json` and banks of terms."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from polyseme.base.errors import InputError
from polyseme.formats.archives import open_archive
from polyseme.formats.dictionaries.grammar import part_of_speech
from polyseme.formats.dictionaries.jmdict import pos_of_codes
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

_TERM_BANK = re.compile(r"term_bank_(\d+)\.json")
_LARGEST_BANK = 1 << 28
_KANA = re.compile("[\u3040-\u30ff]+")
_BLOCKS = ("div", "li", "ol", "ul", "br", "tr", "td", "th", "table")
# Parts of an entry's layout, by the names that the makers of Jitendex and of the Wiktionary
# conversions give them in `data.content`.
_ASIDES = re.compile(
    r"preamble|backlink|attribution|synonyms|forms|xref|antonym|reference|graphic|tags?$|"
    r"part-of-speech|.*-info$|.*-label$|summary|sense-note|lang-source|details-entry-[A-Z]"
)
_EXAMPLE, _EXAMPLES = "example-sentence-a", ("extra-info", "example-sentence", "examples")
_KEYWORDS = ("bold-text", "example-keyword")
# Brackets the headword of an example while it is flattened; no text holds it.
_MARK = "\0"


def read_yomitan(stream: io.BufferedReader) -> Iterator[DictionaryRecord]:
    with open_archive(stream, "a zip archive") as (archive, _):
        banks = {int(n[1]): n[0] for n in map(_TERM_BANK.fullmatch, archive.namelist()) if n}
        if "index.json" not in archive.namelist() or not banks:
            raise InputError(
                f"{stream.name}: a Yomitan dictionary has index.json and term_bank_1.json at its "
                "top, and this archive has not. If it holds another dictionary, unpack it."
            )
        index = _member(archive, "index.json", dict, stream.name)
        language = str(index.get("sourceLanguage") or "") or None
        is_first_format = index.get("format", index.get("version")) == 1
        for _, bank in sorted(banks.items()):
            for number, term in enumerate(_member(archive, bank, list, stream.name), 1):
                place = f"{stream.name}, {bank}, term {number}"
                try:
                    glossary = term[5:] if is_first_format else term[5]
                    yield from _term(term, glossary, language, place)
                except (AttributeError, TypeError, LookupError, ValueError, RecursionError):
                    raise InputError(f"{place}: not a term as Yomitan's schema has it.") from None


def _member(archive: zipfile.ZipFile, name: str, kind: type, file: str) -> Any:
    if archive.getinfo(name).file_size > _LARGEST_BANK:
        raise InputError(f"{file}, {name}: over {_LARGEST_BANK >> 20} MiB, the limit for a bank.")
    try:
        content = json.loads(archive.read(name))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, {name}, line {error.lineno}: not JSON ({error.msg}).") from None
    except (ValueError, RecursionError):
        raise InputError(f"{file}, {name}: not JSON in UTF-8, or nested too deeply.") from None
    if not isinstance(content, kind):
        raise InputError(f"{file}, {name}: not as Yomitan's schema has it.")
    return content


def _term(
    term: list[Any], glossary: list[Any], language: str | None, place: str
) -> Iterator[DictionaryRecord]:
    """Plain items of a glossary are one sense's glosses. Laid-out ones may list several senses."""
    word, reading, tags = one_line(term[0]), one_line(term[1]), (term[2] or "").split()
    if not isinstance(glossary, list):
        raise TypeError
    if not word:
        yield PassedOver(NO_HEADWORD, place)
        return
    is_japanese = bool(_KANA.fullmatch(reading or word))
    pos = pos_of_codes(tags) if is_japanese else _pos([*term[3].split(), *tags])
    # Other languages' readings are transcriptions, which no text uses.
    spellings = (reading,) if is_japanese and reading not in ("", word) else ()
    head = DictionarySense(
        word,
        "",
        pos,
        "",
        spellings=spellings,
        rare_spellings=() if "uk" in tags else spellings,
        reading=reading if reading not in ("", word) else None,
        language=language or ("ja" if is_japanese else None),
        place=place,
    )
    lemmas = distinct(item[0] for item in glossary if isinstance(item, list))
    yield from (WordForm(word, lemma, pos, head.language, place) for lemma in lemmas)
    whole = _Layout()
    # JMdict's conversion lists an entry's spellings as if they were a further sense.
    for item in glossary if "forms" not in tags else ():
        if isinstance(item, dict):
            whole.add([item.get("content") or item.get("text") or item.get("description"), "\n"])
        elif isinstance(item, str):
            whole.add([item, "\n"])
    senses = list(whole.senses(""))
    for definition, examples in senses:
        yield replace(head, definition=definition, examples=examples)
    if not (senses or lemmas):
        yield PassedOver(NO_DEFINITION, place)


def _pos(tags: list[str]) -> str | None:
    return next(filter(None, map(part_of_speech, tags)), None)


@dataclass
class _Layout:
    """Structured content as lines of text, with a part for each item of a numbered list."""

    text: list[str] = field(default_factory=list)
    examples: list[SenseExample] = field(default_factory=list)
    parts: list["_Layout"] = field(default_factory=list)

    def add(self, node: Any, *, is_numbered: bool = False) -> None:
        if isinstance(node, str):
            self.text.append(node.replace(_MARK, ""))
        elif isinstance(node, list):
            for child in node:
                self.add(child, is_numbered=is_numbered)
        elif node is not None and node.get("tag") not in ("rt", "rp", "img", "summary"):
            self._add_element(node, is_numbered)

    def _add_element(self, node: dict[str, Any], is_numbered: bool) -> None:
        tag, role, content = (
            node.get("tag"),
            node.get("data", {}).get("content", ""),
            node.get("content"),
        )
        if role == _EXAMPLE:
            before, word, after = [*_flattened(content).split(_MARK, 2), "", ""][:3]
            self.examples.append(marked_example(before, word, after.replace(_MARK, "")))
        elif role in _EXAMPLES:
            aside = _Layout()
            aside.add(content)
            self.examples += aside.examples
        elif role in _KEYWORDS:
            self.text += [_MARK, _flattened(content).replace(_MARK, ""), _MARK]
        elif role == "sense" or (tag == "li" and is_numbered):
            self.parts.append(_Layout())
            self.parts[-1].add(content)
        elif not _ASIDES.match(role):
            edge = ["\n"] if tag in _BLOCKS else []
            self.add([*edge, content, *edge], is_numbered=tag == "ol")

    def senses(self, heading: str) -> Iterator[tuple[str, tuple[SenseExample, ...]]]:
        """The text above a list of subsenses begins each of them."""
        own = "; ".join(distinct("".join(self.text).replace(_MARK, "").split("\n")))
        definition = one_line(f"{heading} {own}")
        for part in self.parts:
            yield from part.senses(definition)
        if own and not self.parts:
            yield definition, tuple(example for example in self.examples if example.text)


def _flattened(content: Any) -> str:
    layout = _Layout()
    layout.add(content)
    return "".join(layout.text)
