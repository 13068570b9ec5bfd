"""The wordnets in the package. Each is read when its language is first wanted."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.linked_tables import Heading, LinkedTables
from polyseme.inventories.wordnet import shipped_wordnet

FOLDER = Path(__file__).with_name("wordnets")
INDEX, WIDESPREAD = "index.json", "widespread.npy"
MODERN = "modern"
SUPPLEMENT = FOLDER / f"{MODERN}.toml"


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


def table_path(name: str, folder: Path = FOLDER) -> Path:
    return folder / f"{name}.safetensors.xz"


@cache
def shipped_languages() -> dict[str, Coverage]:
    return {it["code"]: Coverage(**it) for it in json.loads((FOLDER / INDEX).read_bytes())}


@cache
def wordnet_of(code: str) -> LinkedWordnet:
    """Of one of the `shipped_languages`, other than WordNet's own."""
    return LinkedWordnet(LinkedTables.from_bytes(table_path(code).read_bytes()))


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
