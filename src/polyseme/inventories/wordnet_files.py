"""Read WordNet 3.0's own database files, from a folder or from NLTK's zip."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.inventories.sense_keys import without_marker

FILE_SUFFIXES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_BEFORE_EXAMPLES = re.compile(r'[;:]\s*"|\s\s+"')
_EXAMPLE = re.compile(r'"([^"]*)(?:"|$)')


@dataclass(frozen=True, slots=True)
class Synset:
    """`type` is n, v, a, r, or s for a satellite adjective.

    `pointers` has four fields for each relation: symbol, offset, type and words.
    """

    offset: int
    type: str
    words: tuple[tuple[str, int], ...]
    definition: str
    examples: tuple[str, ...]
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
            self._contents[name] = content
        return self._contents[name]

    def lines(self, name: str) -> Iterator[str]:
        """A file's lines, without its licence."""
        text = self._read(name).decode(errors="replace")
        return (line for line in text.splitlines() if line and line[0] != " ")

    def every_synset(self) -> Iterator[tuple[str, Synset]]:
        """With its letter. A synset's place in this order is its label."""
        for letter, suffix in FILE_SUFFIXES.items():
            yield from (
                (letter, self._parse(line, letter)) for line in self.lines(f"data.{suffix}")
            )

    def _parse(self, line: str, letter: str) -> Synset:
        try:
            entry, gloss = line.split("|", 1)
            offset, _, synset_type, n_words, *rest = entry.split()
            end = 2 * int(n_words, 16)
            words = tuple((without_marker(rest[i]), int(rest[i + 1], 16)) for i in range(0, end, 2))
            pointers = rest[end + 1 : end + 1 + 4 * int(rest[end])]
            definition = _BEFORE_EXAMPLES.split(gloss.strip(), 1)[0].rstrip("; ")
            examples = _examples(gloss.strip()[len(definition) :])
            return Synset(int(offset), synset_type, words, definition, examples, pointers)
        except (ValueError, IndexError):
            raise self._damaged(letter, line[:8]) from None

    def _damaged(self, letter: str, offset: str) -> InputError:
        return InputError(
            f"{self.path}: data.{FILE_SUFFIXES[letter]} is damaged at synset {offset}. "
            "For a whole copy, run: polyseme data fetch wordnet"
        )


def _examples(gloss: str) -> tuple[str, ...]:
    """Without the names of their authors. A few in WordNet lack their closing mark."""
    return tuple(filter(None, (example.strip() for example in _EXAMPLE.findall(gloss))))
