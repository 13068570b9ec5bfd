"""A model's parts as a manifest and named tensors. docs/models.md describes both."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix
from polyseme.classifiers.calibration import Calibration
from polyseme.classifiers.projection import Projection
from polyseme.disambiguator.packing import (
    Tensors,
    deflate,
    inflate,
    pack_classifier,
    pack_lines,
    unpack_classifier,
    unpack_lines,
)
from polyseme.disambiguator.parts import Atoms, English, Parts
from polyseme.encoders import EncoderSettings
from polyseme.encoders.tuned import TunedWeights
from polyseme.finders.tagger import Tagger
from polyseme.inventories import Description
from polyseme.inventories.glossary import Entry, Glossary
from polyseme.inventories.tag_set import TagSet
from polyseme.inventories.wordnet import WordNet, WordNetTables

_TAGGER_ARRAYS = ("hidden_weights", "hidden_bias", "output_weights", "output_bias")
_CLASSIFIER, _TUNED = "classifier.", "encoder.weights."


def _under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}


def _halved(weights: Matrix) -> NDArray[Any]:
    """In half precision, if that loses nothing."""
    with np.errstate(over="ignore"):
        halves = weights.astype(np.float16)
    return halves if np.array_equal(halves, weights) else weights


def _pack_tuned(tuned: TunedWeights) -> Tensors:
    tensors = {f"{_TUNED}{name}": tensor for name, tensor in tuned.tensors.items()}
    if tuned.config is not None:
        tensors["encoder.config"] = deflate(json.dumps(tuned.config).encode())
        tensors["encoder.tokenizer"] = deflate(str(tuned.tokenizer).encode())
    return tensors


def _unpack_tuned(tensors: Tensors) -> TunedWeights | None:
    weights = _under(_TUNED, tensors)
    if "encoder.config" not in tensors:
        return TunedWeights(weights) if weights else None
    config, tokenizer = (inflate(tensors[f"encoder.{part}"]) for part in ("config", "tokenizer"))
    return TunedWeights(weights, json.loads(config), tokenizer.decode())


def flatten(parts: Parts) -> tuple[dict[str, Any], Tensors]:
    manifest: dict[str, Any] = {
        "encoder": asdict(parts.encoder),
        "method": parts.method,
        "calibration": asdict(parts.calibration),
        "context": parts.context,
    }
    tensors: Tensors = {}
    if parts.wordnet:
        tables = parts.wordnet.tables
        tensors |= {
            f"wordnet.{f.name}": pack_lines(getattr(tables, f.name)) for f in fields(tables)
        }
    if isinstance(glossary := parts.inventory, Glossary):
        manifest["glossary"] = {"language": glossary.language, "forms": glossary.forms}
        tensors["glossary"] = pack_lines([json.dumps(asdict(entry)) for entry in glossary.entries])
    if isinstance(own := parts.inventory, TagSet):
        manifest["tag_set"] = {"tags": own.tags, "column": own.column, "language": own.language}
    manifest["features"] = parts.classifier.weights.shape[1]
    tensors |= {_CLASSIFIER + name: t for name, t in pack_classifier(parts.classifier).items()}
    if parts.atoms:
        manifest["penalty"] = parts.atoms.penalty
        tensors["atoms.vectors"] = parts.atoms.vectors.astype(np.float16)
        tensors["atoms.totals"] = parts.atoms.totals
    if parts.english:
        manifest["english"] = {"classes": parts.english.tagger.classes}
        tensors |= {
            f"tagger.{name}": _halved(getattr(parts.english.tagger, name))
            for name in _TAGGER_ARRAYS
        }
        tensors["multiwords"] = pack_lines([json.dumps(parts.english.multiword_weights)])
    if parts.projection:
        tensors["projection.weights"] = _halved(parts.projection.weights)
        tensors["projection.bias"] = parts.projection.bias
    return manifest, tensors | (_pack_tuned(parts.tuned) if parts.tuned else {})


def _inventory(manifest: Mapping[str, Any], tensors: Tensors) -> WordNet | Glossary | TagSet:
    def wordnet() -> WordNet:
        names = (field.name for field in fields(WordNetTables))
        return WordNet(WordNetTables(*(unpack_lines(tensors[f"wordnet.{name}"]) for name in names)))

    if "tag_set" in manifest:
        return TagSet(**manifest["tag_set"])
    if "glossary" not in manifest:
        return wordnet()
    entries = []
    for entry in map(json.loads, unpack_lines(tensors["glossary"])):
        about = Description(**entry["about"] | {"synonyms": tuple(entry["about"]["synonyms"])})
        entries.append(Entry(**entry | {"about": about}))
    base = wordnet() if "wordnet.senses" in tensors else None
    return Glossary(entries, **manifest["glossary"], base=base)


def assemble(manifest: Mapping[str, Any], tensors: Tensors, card: str) -> Parts:
    atoms = english = projection = None
    if "projection.weights" in tensors:
        matrix = tensors["projection.weights"].astype(np.float32)
        projection = Projection(matrix, tensors["projection.bias"])
    if "atoms.vectors" in tensors:
        vectors = tensors["atoms.vectors"].astype(np.float32)
        atoms = Atoms(vectors, float(manifest["penalty"]), tensors["atoms.totals"])
    if "english" in manifest:
        classes = tuple(manifest["english"]["classes"])
        layers = (tensors[f"tagger.{name}"].astype(np.float32) for name in _TAGGER_ARRAYS)
        tagger = Tagger(classes, *layers)
        english = English(tagger, json.loads(unpack_lines(tensors["multiwords"])[0]))
    encoder = manifest["encoder"]
    return Parts(
        EncoderSettings(**encoder | {"layers": tuple(encoder["layers"])}),
        manifest["method"],
        _inventory(manifest, tensors),
        atoms,
        unpack_classifier(_under(_CLASSIFIER, tensors), manifest["features"]),
        Calibration(**manifest["calibration"]),
        english,
        card,
        projection,
        _unpack_tuned(tensors),
        int(manifest.get("context", 0)),
    )
