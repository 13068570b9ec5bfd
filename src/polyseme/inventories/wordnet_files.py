"""Read WordNet 3.0's own database files, from a folder or from NLTK's zip."""

import logging
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.locations import data_roots
from polyseme.inventories.sense_keys import lemma_of_key, letter_of_key, without_marker

logger = logging.getLogger(__name__)

FILE_SUFFIXES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_TYPE_DIGITS = {"n": 1, "v": 2, "a": 3, "r": 4, "s": 5}
_EXAMPLES = re.compile(r'[;:]\s*"|\s\s+"')
_SYSTEM_FOLDERS = ("/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib")


@dataclass(frozen=True, slots=True)
class Synset:
    """`type` is n, v, a, r, or s for a satellite adjective, whose `head` is another's offset.

    `pointers` has four fields for each relation: symbol, offset, type and words.
    """

    offset: int
    type: str
    lexicographer_file: int
    words: tuple[tuple[str, int], ...]
    head: int | None
    is_individual: bool
    definition: str
    pointers: list[str]


class WordNetFiles:
    def __init__(self, path: Path) -> None:
        self.path = path / "dict" if (path / "dict").is_dir() else path
        self._contents: dict[str, bytes] = {}
        if b"WordNet 3.0 " not in self._read("data.adv")[:4096]:
            raise InputError(f"{path}: not WordNet 3.0, and sense keys differ between versions.")

    def _read(self, name: str) -> bytes:
        if name not in self._contents:
            try:
                if self.path.is_file():
                    with zipfile.ZipFile(self.path) as archive:
                        content = archive.read(f"{self.path.stem}/{name}")
                else:
                    content = (self.path / name).read_bytes()
            except (OSError, KeyError, zipfile.BadZipFile) as error:
                raise InputError(
                    f"{self.path}: cannot read WordNet's file {name}. "
                    "For a whole copy, run: polyseme data fetch wordnet"
                ) from error
            # Offsets count bytes, so line ends that were converted must be converted back.
            is_converted = b"\r\n" in content[:4096]
            self._contents[name] = content.replace(b"\r\n", b"\n") if is_converted else content
        return self._contents[name]

    def lines(self, name: str) -> Iterator[str]:
        """A file's lines, without its licence."""
        text = self._read(name).decode(errors="replace")
        return (line for line in text.splitlines() if line and line[0] != " ")

    def synsets(self, letter: str) -> Iterator[Synset]:
        return (self._parse(line, letter) for line in self.lines(f"data.{FILE_SUFFIXES[letter]}"))

    def definition(self, key: str, likely_offset: int = 0) -> str | None:
        """Found by sense key, since some copies of WordNet 3.0 have other offsets."""
        lemma, letter = lemma_of_key(key), letter_of_key(key)
        data, place = self._read(f"data.{FILE_SUFFIXES[letter]}"), key[len(lemma) + 3 :]
        if data.startswith(f"\n{likely_offset:08d} {place[:2]} ".encode(), likely_offset - 1):
            line = data[likely_offset : data.find(b"\n", likely_offset)].decode(errors="replace")
            words, _, gloss = line.partition("|")
            if gloss and f" {lemma} {int(place[3:5]):x} " in words.lower():
                return _without_examples(gloss)
        entry = _find_line(self._read(f"index.{FILE_SUFFIXES[letter]}"), f"{lemma} ".encode())
        fields = entry.split()
        for offset in fields[-int(fields[2]) :] if fields else ():
            synset = self._synset_at(int(offset), letter, having=place[:2])
            if synset and key in self._keys(synset):
                return synset.definition
        return None

    def _synset_at(self, offset: int, letter: str, having: str = "") -> Synset | None:
        """None if it is not in the lexicographer file `having`, which saves parsing it."""
        data = self._read(f"data.{FILE_SUFFIXES[letter]}")
        if not data.startswith(b"%08d " % offset, offset):
            raise self._damaged(letter, f"{offset:08d}")
        if not data.startswith(having.encode(), offset + 9):
            return None
        return self._parse(data[offset : data.find(b"\n", offset)].decode(errors="replace"), letter)

    def _keys(self, synset: Synset) -> list[str]:
        head = ":"
        if synset.head is not None and (head_synset := self._synset_at(synset.head, "a")):
            head = "{}:{:02d}".format(*head_synset.words[0]).lower()
        middle = f"%{_TYPE_DIGITS[synset.type]}:{synset.lexicographer_file:02d}"
        return [f"{word.lower()}{middle}:{lex_id:02d}:{head}" for word, lex_id in synset.words]

    def _parse(self, line: str, letter: str) -> Synset:
        try:
            entry, gloss = line.split("|", 1)
            offset, lexicographer_file, synset_type, n_words, *rest = entry.split()
            end = 2 * int(n_words, 16)
            words = tuple((without_marker(rest[i]), int(rest[i + 1], 16)) for i in range(0, end, 2))
            pointers = rest[end + 1 : end + 1 + 4 * int(rest[end])]
            head = int(pointers[pointers.index("&") + 1]) if synset_type == "s" else None
            definition = _without_examples(gloss)
            is_individual = "@i" in pointers
            return Synset(
                int(offset), synset_type, int(lexicographer_file), words, head, is_individual,
                definition, pointers,
            )  # fmt: skip
        except (ValueError, IndexError):
            raise self._damaged(letter, line[:8]) from None

    def _damaged(self, letter: str, offset: str) -> InputError:
        return InputError(
            f"{self.path}: data.{FILE_SUFFIXES[letter]} is damaged at synset {offset}. "
            "For a whole copy, run: polyseme data fetch wordnet"
        )


def _without_examples(gloss: str) -> str:
    return _EXAMPLES.split(gloss.strip(), 1)[0].rstrip("; ")


def _find_line(index: bytes, prefix: bytes) -> bytes:
    """Bisect a sorted file for the line with this prefix; empty if there is none."""
    low, high = 0, len(index)
    while low < high:
        start = index.rfind(b"\n", 0, (low + high) // 2) + 1
        end = index.find(b"\n", start) + 1 or len(index)
        line = index[start:end]
        if line.startswith(prefix):
            return line
        low, high = (end, high) if line < prefix else (low, start)
    return b""


def _usual_places() -> Iterator[Path]:
    yield from (root / "allwords" / "wordnet-3.0" for root in data_roots())
    nltk_roots = [Path(root) for root in os.environ.get("NLTK_DATA", "").split(os.pathsep) if root]
    parents = [os.path.expanduser("~"), os.environ.get("APPDATA"), sys.prefix, *_SYSTEM_FOLDERS]
    nltk_roots += [Path(parent, "nltk_data") for parent in parents if parent]
    for root in nltk_roots:
        yield from (root / "corpora" / name for name in ("wordnet", "wordnet.zip"))
    yield from (Path(parent, "wordnet") for parent in _SYSTEM_FOLDERS[:2])


def find_wordnet() -> WordNetFiles | None:
    """The first WordNet 3.0 in POLYSEME_DATA, the cache, NLTK's data or the system's packages."""
    for place in filter(os.path.exists, _usual_places()):
        try:
            return WordNetFiles(place)
        except InputError as error:
            logger.warning("%s", error)
    return None
