"""A wordnet compiled against WordNet 3.0: what a linked wordnet reads, and its file."""

import json
import lzma
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from polyseme.base.packing import Tensors
from polyseme.base.text import plain_form
from polyseme.classifiers.linear import LinearClassifier
from polyseme.languages.scripts import without_vowel_points

_PRIOR_STEP = 0.25
_LINE_TABLES = ("senses", "forms", "concepts")


def spelling(lemma: str) -> str:
    """What a lemma is looked up by: no case, typography or vowel points, and `_` for a space."""
    if not lemma.isascii():
        lemma = without_vowel_points(plain_form(lemma))
    return lemma.casefold().replace("i\u0307", "i").replace(" ", "_")


class Row(NamedTuple):
    """A sense. `sources` has a bit for each source that lists it, and so none if it is a guess."""

    lemma: str
    letter: str
    label: int
    key: str = ""
    prior: float = 0.0
    sources: int = 1


@dataclass(frozen=True)
class Heading:
    """An extension's senses come after those of the wordnet that it extends.

    `sources` are the names behind a sense's bits. `digest` is of the file that was compiled.
    """

    name: str
    language: str
    version: str | None = None
    is_extension: bool = False
    sources: tuple[str, ...] = ()
    digest: str = ""


@dataclass(frozen=True)
class LinkedTables:
    """Sorted lines of tab-separated fields, and arrays with an item for each line of `senses`.

    senses:   spelling, letter, the lemma if it is not the spelling, key if it has one of its own
    forms:    spelling, letter, the lemma's spelling
    concepts: as JSON, each synset that WordNet 3.0 lacks; `prototypes` has a row for each
    """

    heading: Heading
    senses: list[str]
    labels: NDArray[np.int32]
    priors: NDArray[np.float32]
    sources: NDArray[np.uint8]
    forms: list[str] = field(default_factory=list)
    concepts: list[str] = field(default_factory=list)
    prototypes: LinearClassifier | None = None

    @classmethod
    def of(cls, heading: Heading, rows: Iterable[Row]) -> "LinkedTables":
        """A word's senses stay in the order given."""
        spelled = sorted(((f"{spelling(r.lemma)}\t{r.letter}", r) for r in rows), key=_first)
        lines = [
            f"{start}\t{row.lemma if row.lemma != _as_written(start[:-2]) else ''}\t{row.key}"
            for start, row in spelled
        ]
        return cls(
            heading,
            lines,
            np.array([row.label for _, row in spelled], np.int32),
            np.array([row.prior for _, row in spelled], np.float32),
            np.array([row.sources for _, row in spelled], np.uint8),
        )

    def row(self, position: int) -> Row:
        spelled, letter, lemma, key = self.senses[position].split("\t")
        numbers = (self.labels[position].item(), key, self.priors[position].item())
        return Row(lemma or _as_written(spelled), letter, *numbers, self.sources[position].item())

    def to_bytes(self, effort: int) -> bytes:
        """Safetensors in xz, whose `effort` is from 0 to 9."""
        tensors: Tensors = {name: _text("\n".join(getattr(self, name))) for name in _LINE_TABLES}
        steps = np.rint(self.priors / _PRIOR_STEP).clip(-127, 127)
        tensors |= {
            "heading": _text(json.dumps(vars(self.heading))),
            # A number's bytes are unlike one another, so each compresses best among its own kind.
            "labels": self.labels.astype("<i4").view(np.uint8).reshape(-1, 4).T.copy(),
            "priors": steps.astype(np.int8),
            "sources": self.sources,
        }
        if self.prototypes:
            tensors |= {f"prototypes.{name}": t for name, t in vars(self.prototypes).items()}
        return lzma.compress(safetensors.numpy.save(tensors), preset=effort)

    @classmethod
    def from_bytes(cls, content: bytes) -> "LinkedTables":
        tensors = safetensors.numpy.load(lzma.decompress(content))
        senses, forms, concepts = (_lines(tensors[name]) for name in _LINE_TABLES)
        heading = json.loads(tensors["heading"].tobytes())
        rows = [tensors.get(f"prototypes.{name}") for name in ("weights", "scales", "biases")]
        return cls(
            Heading(**heading | {"sources": tuple(heading["sources"])}),
            senses,
            tensors["labels"].T.copy().view("<i4").ravel(),
            tensors["priors"] * np.float32(_PRIOR_STEP),
            tensors["sources"],
            forms,
            concepts,
            LinearClassifier(*rows) if concepts else None,  # type: ignore[arg-type]
        )


def _first(pair: tuple[str, Row]) -> str:
    return pair[0]


def _as_written(spelled: str) -> str:
    return spelled.replace("_", " ")


def _text(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode(), np.uint8)


def _lines(tensor: NDArray[np.uint8]) -> list[str]:
    return tensor.tobytes().decode().split("\n") if tensor.size else []
