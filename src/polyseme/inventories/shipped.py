"""The wordnets in the package. Each is read when its language is first wanted."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.linked_tables import Heading, LinkedTables
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named

FOLDER = Path(__file__).with_name("wordnets")
INDEX, MEASURED, WIDESPREAD = "index.json", "measured.json", "widespread.npy"
MODERN = "modern"
SUPPLEMENT = FOLDER / f"{MODERN}.toml"
_FEW_ENTRIES, _LITTLE_AGREEMENT = 0.85, 0.45


@dataclass(frozen=True)
class Coverage:
    """What a shipped wordnet lists. `coverage` is the share of WordNet's counted uses whose
    concept has a word in it. `guesses` are counted apart from the `senses`.
    """

    code: str
    words: int
    senses: int
    synsets: int
    coverage: float
    guesses: int
    sources: list[str]


@dataclass(frozen=True)
class Accuracy:
    """What was measured of a language, each a share, and each from raw text.

    recall:    the words that get the sense that people gave them, for each test set.
    entries:   a treebank's listed nouns, verbs and adjectives that reach their entry.
    agreement: the words that get the sense that an English model gives their translation.
    """

    recall: dict[str, float] = field(default_factory=dict)
    entries: float | None = None
    agreement: float | None = None

    @property
    def is_weak(self) -> bool:
        return (self.entries or 1) < _FEW_ENTRIES or (self.agreement or 1) < _LITTLE_AGREEMENT


def table_path(name: str, folder: Path = FOLDER) -> Path:
    return folder / f"{name}.safetensors.xz"


def retired_path(code: str, folder: Path = FOLDER) -> Path:
    return table_path(f"{code}.retired", folder)


@cache
def shipped_languages() -> dict[str, Coverage]:
    return {it["code"]: Coverage(**it) for it in json.loads((FOLDER / INDEX).read_bytes())}


@cache
def accuracy_in(code: str) -> Accuracy:
    return Accuracy(**json.loads((FOLDER / MEASURED).read_bytes()).get(code, {}))


def caveat(code: str) -> str | None:
    """What a user should know before trusting the senses of a weak or unmeasured language."""
    name, accuracy = language_named(code).name, accuracy_in(code)
    if accuracy == Accuracy():
        return f"Accuracy in {name} has not been measured, so check a sample of the senses."
    if accuracy.is_weak:
        return f"{name} is among the weaker languages, so check a sample of the senses."
    return None


@cache
def wordnet_of(code: str) -> LinkedWordnet:
    """Of one of the `shipped_languages`, other than WordNet's own."""
    return LinkedWordnet(LinkedTables.from_bytes(table_path(code).read_bytes()))


@cache
def with_retired_senses(code: str) -> LinkedWordnet:
    """Also what an earlier release listed, as a user's model may have been taught one of those."""
    if not (path := retired_path(code)).exists():
        return wordnet_of(code)
    return LinkedWordnet(LinkedTables.from_bytes(path.read_bytes()), wordnet_of(code))


def wordless(code: str) -> LinkedWordnet:
    return LinkedWordnet(LinkedTables.of(Heading("no wordnet", code), ()))


def widespread_labels() -> NDArray[np.intp]:
    """The synsets that many languages have a word for."""
    return np.flatnonzero(np.unpackbits(np.load(FOLDER / WIDESPREAD)))


@cache
def modern_wordnet() -> LinkedWordnet:
    return LinkedWordnet(
        LinkedTables.from_bytes(table_path(MODERN).read_bytes()), shipped_wordnet()
    )
