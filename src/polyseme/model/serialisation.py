"""A model's parts as a manifest and named tensors. docs/models.md describes both."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polyseme.analysis.tagger import Tagger
from polyseme.classifiers.calibration import Calibration
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.projection import Projection
from polyseme.encoders import EncoderSettings
from polyseme.encoders.tuned import TunedWeights
from polyseme.inventories import Description
from polyseme.inventories.glossary import Entry, Glossary
from polyseme.inventories.tag_set import TagSet
from polyseme.inventories.wordnet import WordNet, WordNetTables
from polyseme.model.parts import Atoms, English, Parts
from polyseme.products import Matrix

if TYPE_CHECKING:
    from scipy import sparse

_TAGGER_ARRAYS = ("hidden_weights", "hidden_bias", "output_weights", "output_bias")
_TUNED = "encoder.weights."
_LARGEST_TABLE_BYTES = 1 << 30

Tensors = dict[str, NDArray[Any]]


def _deflate(content: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(zlib.compress(content, 9), np.uint8)


def _inflate(packed: NDArray[np.uint8]) -> bytes:
    inflater = zlib.decompressobj()
    content = inflater.decompress(packed.data, _LARGEST_TABLE_BYTES)
    if not inflater.eof:
        raise ValueError("a table unpacks to more than 1 GiB")
    return content


def _pack(lines: list[str]) -> NDArray[np.uint8]:
    return _deflate("\n".join(lines).encode())


def _unpack(packed: NDArray[np.uint8]) -> list[str]:
    text = _inflate(packed).decode()
    return text.split("\n") if text else []


def _pack_columns(weights: "sparse.csr_array") -> NDArray[np.uint8]:
    """Each column as its step from the last, modulo the width, and byte by byte.

    Most steps fit their lowest byte, so this takes under half the space of the columns themselves.
    """
    steps = np.diff(weights.indices, prepend=0) % weights.shape[1]
    return _deflate(steps.astype("<u2").view(np.uint8).reshape(-1, 2).T.tobytes())


def _unpack_columns(packed: NDArray[np.uint8], width: int) -> NDArray[np.int32]:
    low, high = np.frombuffer(_inflate(packed), np.uint8).reshape(2, -1)
    steps = (high.astype(np.uint16) << 8 | low).astype(np.int64)
    columns = np.cumsum(steps, out=steps)
    return np.remainder(columns, width, out=columns).astype(np.int32)


def _pack_rows(classifier: LinearClassifier) -> Tensors:
    """Dense bytes, without the labels that have no weights."""
    has_weights = classifier.weights.any(axis=1)
    # Sense vectors never repeat, so looking for repeats would only spoil the code.
    deflater = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    content = deflater.compress(classifier.weights[has_weights].tobytes()) + deflater.flush()
    return {
        "classifier.rows": _deflate(has_weights.tobytes()),
        "classifier.bytes": np.frombuffer(content, np.uint8),
    }


def _unpack_rows(tensors: Tensors, width: int) -> NDArray[np.int8]:
    has_weights = np.frombuffer(_inflate(tensors["classifier.rows"]), bool)
    weights = np.zeros((len(has_weights), width), np.int8)
    rows = np.frombuffer(_inflate(tensors["classifier.bytes"]), np.int8)
    weights[has_weights] = rows.reshape(-1, width)
    return weights


def _halved(weights: Matrix) -> NDArray[Any]:
    """In half precision, if that loses nothing."""
    with np.errstate(over="ignore"):
        halves = weights.astype(np.float16)
    return halves if np.array_equal(halves, weights) else weights


def _pack_tuned(tuned: TunedWeights) -> Tensors:
    tensors = {f"{_TUNED}{name}": tensor for name, tensor in tuned.tensors.items()}
    if tuned.config is not None:
        tensors["encoder.config"] = _deflate(json.dumps(tuned.config).encode())
        tensors["encoder.tokenizer"] = _deflate(str(tuned.tokenizer).encode())
    return tensors


def _unpack_tuned(tensors: Tensors) -> TunedWeights | None:
    weights = {k.removeprefix(_TUNED): v for k, v in tensors.items() if k.startswith(_TUNED)}
    if "encoder.config" not in tensors:
        return TunedWeights(weights) if weights else None
    config, tokenizer = (_inflate(tensors[f"encoder.{part}"]) for part in ("config", "tokenizer"))
    return TunedWeights(weights, json.loads(config), tokenizer.decode())


def flatten(parts: Parts) -> tuple[dict[str, Any], Tensors]:
    manifest: dict[str, Any] = {
        "encoder": asdict(parts.encoder),
        "method": parts.method,
        "calibration": asdict(parts.calibration),
    }
    tensors: Tensors = {}
    if parts.wordnet:
        tables = parts.wordnet.tables
        tensors |= {f"wordnet.{f.name}": _pack(getattr(tables, f.name)) for f in fields(tables)}
    if isinstance(glossary := parts.inventory, Glossary):
        manifest["glossary"] = {"language": glossary.language, "forms": glossary.forms}
        tensors["glossary"] = _pack([json.dumps(asdict(entry)) for entry in glossary.entries])
    if isinstance(own := parts.inventory, TagSet):
        manifest["tag_set"] = {"tags": own.tags, "column": own.column, "language": own.language}
    if parts.classifier.biases is not None:
        tensors["classifier.biases"] = parts.classifier.biases
    weights = parts.classifier.weights
    manifest["features"] = weights.shape[1]
    tensors["classifier.scales"] = parts.classifier.scales
    if isinstance(weights, np.ndarray):
        is_bytes = weights.dtype == np.int8
        tensors |= _pack_rows(parts.classifier) if is_bytes else {"classifier.dense": weights}
    else:
        if weights.dtype == np.int8:
            tensors["classifier.bytes"] = _deflate(weights.data.tobytes())
        else:
            tensors["classifier.data"] = weights.data
        tensors["classifier.columns"] = _pack_columns(weights)
        tensors["classifier.indptr"] = weights.indptr.astype(np.int32)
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
        tensors["multiwords"] = _pack([json.dumps(parts.english.multiword_weights)])
    if parts.projection:
        tensors["projection.weights"] = _halved(parts.projection.weights)
        tensors["projection.bias"] = parts.projection.bias
    return manifest, tensors | (_pack_tuned(parts.tuned) if parts.tuned else {})


def _inventory(manifest: Mapping[str, Any], tensors: Tensors) -> WordNet | Glossary | TagSet:
    def wordnet() -> WordNet:
        names = (field.name for field in fields(WordNetTables))
        return WordNet(WordNetTables(*(_unpack(tensors[f"wordnet.{name}"]) for name in names)))

    if "tag_set" in manifest:
        return TagSet(**manifest["tag_set"])
    if "glossary" not in manifest:
        return wordnet()
    entries = []
    for entry in map(json.loads, _unpack(tensors["glossary"])):
        about = Description(**entry["about"] | {"synonyms": tuple(entry["about"]["synonyms"])})
        entries.append(Entry(**entry | {"about": about}))
    base = wordnet() if "wordnet.senses" in tensors else None
    return Glossary(entries, **manifest["glossary"], base=base)


def assemble(manifest: Mapping[str, Any], tensors: Tensors, card: str) -> Parts:
    scales = tensors["classifier.scales"]
    weights = tensors.get("classifier.dense")
    if "classifier.rows" in tensors:
        weights = _unpack_rows(tensors, manifest["features"])
    elif weights is None:
        from scipy import sparse

        columns = _unpack_columns(tensors["classifier.columns"], manifest["features"])
        data = tensors.get("classifier.data")
        if data is None:
            data = np.frombuffer(_inflate(tensors["classifier.bytes"]), np.int8)
        arrays = (data, columns, tensors["classifier.indptr"])
        weights = sparse.csr_array(arrays, (len(scales), manifest["features"]))
        weights.check_format()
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
        english = English(tagger, json.loads(_unpack(tensors["multiwords"])[0]))
    encoder = manifest["encoder"]
    return Parts(
        EncoderSettings(**encoder | {"layers": tuple(encoder["layers"])}),
        manifest["method"],
        _inventory(manifest, tensors),
        atoms,
        LinearClassifier(weights, scales, tensors.get("classifier.biases")),
        Calibration(**manifest["calibration"]),
        english,
        card,
        projection,
        _unpack_tuned(tensors),
    )
