"""The open wordnets that may be shipped, read from their publishers' files."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes
from polyseme.formats.decoding import decode_blocks
from polyseme.formats.omw_tab import offset_id, read_omw_tab
from polyseme.inventories.linked import label_of_offset
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from polyseme.languages.scripts import simplified

TUFS, WIKTIONARY = "TUFS Basic Vocabulary", "Wiktionary"
# The Persian wordnet has no licence but a line in an e-mail.
_NOT_SHIPPED = {"wn-data-fas.tab"}
# For French, the automatic wordnet would add noise to a full one.
_AUTOMATIC = {"ru_data.json": "ru"}
_TUFS_LICENCE = (
    "The heading of each file gives its licence as CC BY 4.0:\n"
    "https://creativecommons.org/licenses/by/4.0/legalcode"
)
# Notes and optional words, as in "blok (budov)" and "[se] risipi".
_ASIDE = re.compile(r"(?:^| )(?:\([^()]*\)|\[[^\[\]]*\]|\|\w+\|)(?= |$)")
_NO_LEMMA = re.compile(r'[|;=<>{}\[\]"*]|^-|-$|^[\W\d]*$')


@dataclass(frozen=True)
class Source:
    """`senses` are lemmas with labels. `licence` has the source's terms."""

    name: str
    language: str
    senses: list[tuple[str, int]]
    licence: str
    is_automatic: bool = False


def read_sources(folders: Sequence[Path]) -> list[Source]:
    """A language's own wordnets come first, then Wiktionary, CLDR, TUFS and what is automatic."""

    def found(pattern: str) -> list[Path]:
        return sorted(path for folder in folders for path in folder.rglob(pattern))

    tabs = [path for kind in ("data", "wikt", "cldr") for path in found(f"wn-{kind}-*.tab")]
    if not tabs:
        raise InputError("No wn-data-*.tab is in these folders. Name a clone of omwn/omw-data.")
    sources = [s for path in tabs if path.name not in _NOT_SHIPPED for s in _tab_sources(path)]
    languages = {source.language for source in sources}
    # TUFS has some 500 words of each language, which is too few for a wordnet by itself.
    basic = map(_tufs, found("tufs-vocab-*.tsv"))
    sources += [source for source in basic if source.language in languages]
    return sources + [_pawn(path) for name in _AUTOMATIC for path in found(name)]


def _licence(path: Path) -> str:
    """The publisher's file as it came."""
    for folder in path.parents[:3]:
        if (folder / "LICENSE").is_file():
            with open_bytes(folder / "LICENSE") as stream:
                return "".join(decode_blocks(stream)).replace("\r", "").strip()
    raise InputError(f"{path}: no LICENSE lies beside it, so it cannot be shipped.")


def _tab_sources(path: Path) -> Iterator[Source]:
    for listing in read_omw_tab(path):
        if listing.language is None:
            raise InputError(f"{path}: it does not name its language.")
        if (code := language_named(listing.language).code) != shipped_wordnet().language:
            senses = _usable(((word.lemma, word.concept) for word in listing.words), code)
            yield Source(" ".join(listing.name.split()), code, senses, _licence(path))


def _tufs(path: Path) -> Source:
    """Its files are like the others, but have more kinds of row, and concepts of their own."""
    heading, *rows = (line.split("\t") for line in path.read_text("utf-8").split("\n"))
    code = language_named(heading[1]).code
    words = ((row[2], offset_id(row[0])) for row in rows if row[1:] and row[1].endswith(":lemma"))
    senses = _usable(((lemma, synset) for lemma, synset in words if synset), code)
    return Source(TUFS, code, senses, _TUFS_LICENCE)


def _usable(words: Iterable[tuple[str, str]], code: str) -> list[tuple[str, int]]:
    senses = ((lemma_of(word, code), _label(synset)) for word, synset in words)
    return [(lemma, label) for lemma, label in senses if lemma and label is not None]


_label = cache(label_of_offset)


def lemma_of(written: str, code: str) -> str:
    """Empty if it is an affix, a list or a scrap of markup."""
    if code == "zh":
        # The sources are in both scripts, and one word should have one entry.
        written = simplified(written)
    if written.isalpha():
        return written
    plain = _ASIDE.sub("", html.unescape(written).replace("[[", "").replace("]]", "")).strip()
    return "" if _NO_LEMMA.search(plain) else " ".join(plain.split())


def _pawn(path: Path) -> Source:
    """Its synsets have names such as fecund.s.02, in which all adjectives are numbered together."""
    code, senses = _AUTOMATIC[path.name], []
    for lemma, names in json.loads(path.read_bytes()).items():
        for word, letter, number in (name.rsplit(".", 2) for name in names):
            own = shipped_wordnet().entries(word).get(letter.replace("s", "a"), ())
            if int(number) <= len(own) and (plain := lemma_of(lemma.replace("_", " "), code)):
                senses.append((plain, own[int(number) - 1].label))
    return Source("Princeton Automated WordNet", code, senses, _licence(path), is_automatic=True)
