"""CC-CEDICT: `傳統 传统 [chuan2 tong3] /tradition/traditional/`."""

import io
import re
from collections.abc import Iterator

from polyseme.base.errors import InputError
from polyseme.formats.decoding import numbered_lines
from polyseme.formats.dictionaries.records import (
    NO_DEFINITION,
    DictionaryRecord,
    DictionarySense,
    PassedOver,
    distinct,
)

# The second version of the format has the pinyin in double brackets.
ENTRY = re.compile(r"(\S+) +(\S+) +\[\[?([^\[\]]*)\]\]? +(?:\{[^{}]*\} +)?/(.*)/\s*")
_POINTER = re.compile(r"(?:(?:\w+ )?variant of|see) (?:[^\s|\[]+\|)?([^\s|\[,a-z]+)(?:\[[^\]]*\])?")
# Measure words and pronunciations stand between slashes as senses do.
_NOTE = re.compile(r"CL:|\(?(?:also|Taiwan|colloquial|coll\.) pr\. ")
_LABEL = re.compile(r"\(([a-z][\w. ]{1,24})\) ")


def read_cedict(stream: io.BufferedReader) -> Iterator[DictionaryRecord]:
    for number, line in numbered_lines(stream, "utf-8"):
        if not line.strip() or line.startswith("#"):
            continue
        place = f"{stream.name}, line {number}"
        if not (entry := ENTRY.fullmatch(line)):
            raise InputError(
                f"{place}: {line[:60]!r} is no entry of CC-CEDICT, which is written as: "
                "傳統 传统 [chuan2 tong3] /tradition/"
            )
        traditional, simplified, pinyin, body = entry.groups()
        glosses = [gloss for gloss in distinct(body.split("/")) if not _NOTE.match(gloss)]
        if not glosses:
            yield PassedOver(NO_DEFINITION, place)
        headword = "|".join(distinct([traditional, simplified]))
        for position, gloss in enumerate(glosses, 1):
            pointer, label = _POINTER.fullmatch(gloss), _LABEL.match(gloss)
            is_rare = gloss.startswith("surname ") or pointer
            yield DictionarySense(
                simplified,
                f"{headword}[{pinyin}].{position}",
                None,
                gloss,
                subjects=(label[1],) if label else (),
                spellings=(traditional,) if traditional != simplified else (),
                rare_spellings=distinct([simplified, traditional]) if is_rare else (),
                form_of=pointer[1] if pointer else None,
                language="zh",
                place=place,
            )
