"""Wiktionary's senses with their translations, from the WikDict dictionaries of FreeDict."""

import gzip
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from polyseme.languages import language_named

NAME = "WikDict"
LICENCE = """\
The WikDict dictionaries of FreeDict (edition 2022.11.18), by Karl Bartel, from Wiktionary by way
of DBnary. The heading of each gives its licence as CC BY-SA 3.0:
https://creativecommons.org/licenses/by-sa/3.0/legalcode"""

# FreeDict's other dictionaries are under the GPL.
_OPEN_HEADING = re.compile(r"FreeDict\+WikDict.*Attribution-ShareAlike 3\.0", re.DOTALL)
_HEADING_LENGTH = 600
# As in "Bank /baŋk/ <n, fem>". An entry with no part of speech has only the sounds.
_HEADWORD = re.compile(r"\n([^\n/<]+) (?:/[^\n<]*/(?: <(\w+)[^\n]*>)?|<(\w+)[^\n]*>)(?=\n)")
_LETTERS = {"n": "n", "pn": "n", "v": "v", "adj": "a", "adv": "r"}
_STRESS_AND_LINKS = dict.fromkeys(map(ord, "\u0301[]"))


class TranslatedSense(NamedTuple):
    """One sense of a headword. `words` has that and its translations, by language."""

    letter: str
    words: dict[str, list[str]]


def read_translated_senses(folders: Sequence[Path]) -> list[TranslatedSense]:
    """From files such as freedict-deu-spa.dict.dz. A definition is the same in each of them."""
    senses: dict[tuple[str, str, str, str], dict[str, list[str]]] = defaultdict(dict)
    for path in sorted(it for folder in folders for it in folder.rglob("freedict-*.dict.dz")):
        text = gzip.decompress(path.read_bytes()).decode()
        if not _OPEN_HEADING.search(text, endpos=_HEADING_LENGTH):
            continue
        codes = path.name.partition(".")[0].split("-")[1:]
        ours, theirs = (language_named(code).code for code in codes)
        parts = _HEADWORD.split(text)
        for headword, pos, bare_pos, body in zip(*(parts[n::4] for n in (1, 2, 3, 4)), strict=True):
            if letter := _LETTERS.get(pos or bare_pos):
                for definition, translations in _senses(body):
                    words = senses[ours, headword, letter, definition]
                    words[ours], words[theirs] = [headword], translations
    return [TranslatedSense(key[2], words) for key, words in senses.items()]


def _senses(body: str) -> Iterator[tuple[str, list[str]]]:
    """Each definition with its translations. Definitions that share them are numbered apart:

    1. cumbre, cima 2.
    the top of a mountain
     3.
    a meeting of leaders
    2. copa
    the top of a tree
    """
    lines = body.strip().split("\n")
    blocks = [lines]
    if lines[0].startswith("1. "):
        blocks = []
        for line in lines:
            if line.startswith(number := f"{len(blocks) + 1}. "):
                blocks.append([line.removeprefix(number)])
            else:
                blocks[-1].append(line)
    for first, *rest in blocks:
        plain = first if first.isalpha() else first.translate(_STRESS_AND_LINKS)
        translations = plain.removesuffix(" 2.").split(", ")
        for definition in rest[::2] or [""]:
            yield definition, translations
