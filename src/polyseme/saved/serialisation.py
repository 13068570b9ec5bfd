"""A model's parts as a manifest and named tensors. docs/models.md describes both."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from polyseme.base.packing import Stored, Tensors, deflate, halved, inflate, prefixed, under
from polyseme.classifiers.calibration import Calibration
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.packing import pack_classifier, unpack_classifier
from polyseme.classifiers.projection import Projection
from polyseme.classifiers.space import Atoms, shared_space
from polyseme.encoders import EncoderSettings
from polyseme.encoders.tuned import TunedWeights
from polyseme.finders.english.weights import EnglishWeights
from polyseme.inventories import Inventory
from polyseme.inventories.glossary import Glossary
from polyseme.inventories.tag_set import TagSet
from polyseme.inventories.wordnet import WordNet, WordNetTables, shipped_wordnet
from polyseme.saved.one_language import narrowed, shipped_classifier, shipped_in
from polyseme.saved.parts import Parts

Manifest = Mapping[str, Any]

_CLASSIFIER, _LIKENESS, TUNED = "classifier.", "likeness.", "encoder.weights."


def _pack_tuned(tuned: TunedWeights) -> Tensors:
    tensors = prefixed(TUNED, dict(tuned.tensors))
    if tuned.config is not None:
        tensors["encoder.config"] = deflate(json.dumps(tuned.config).encode())
        tensors["encoder.tokenizer"] = deflate(str(tuned.tokenizer).encode())
    return tensors


def _unpack_tuned(tensors: Tensors) -> TunedWeights | None:
    weights = under(TUNED, tensors)
    if "encoder.config" not in tensors:
        return TunedWeights(weights) if weights else None
    config, tokenizer = (inflate(tensors[f"encoder.{part}"]) for part in ("config", "tokenizer"))
    return TunedWeights(weights, json.loads(config), tokenizer.decode())


def _pack_senses(parts: Parts) -> Tensors:
    """The classifier's tensors. Rows that are the same in the shared space are not stored."""
    if not parts.space:
        own = prefixed(_CLASSIFIER, pack_classifier(parts.classifier))
        return own | (parts.atoms.packed() if parts.atoms else {})
    labels = parts.classifier.changed_from(shipped_classifier(parts.space, parts.inventory))
    rows = pack_classifier(parts.classifier.rows(labels)) if len(labels) else {}
    return prefixed(_CLASSIFIER, rows | {"labels": labels.astype(np.int32)})


def _unpack_senses(
    manifest: Manifest, tensors: Tensors, inventory: Inventory
) -> tuple[Atoms | None, LinearClassifier]:
    own, width = under(_CLASSIFIER, tensors), manifest["features"]
    if not manifest.get("space"):
        has_atoms = "atoms.vectors" in tensors
        atoms = Atoms.unpacked(tensors, float(manifest["penalty"])) if has_atoms else None
        return atoms, unpack_classifier(own, width)
    classifier = shipped_classifier(manifest["space"], inventory)
    if len(own["labels"]):
        classifier = classifier.amended(own["labels"], unpack_classifier(own, width))
    return shared_space(manifest["space"]).atoms, classifier


def flatten(parts: Parts) -> Stored:
    inventory = parts.inventory
    manifest, tensors = inventory.stored()
    lineage = filter(None, (inventory, inventory.base))
    manifest |= {
        "language": parts.language,
        "inventory": [{"name": own.name, "version": own.version} for own in lineage],
        "method": parts.method,
        "space": parts.space,
        "features": parts.classifier.weights.shape[1],
    }
    tensors |= _pack_senses(parts)
    if parts.base:
        return manifest | {"base": parts.base}, tensors
    manifest |= {
        "encoder": asdict(parts.encoder),
        "calibration": asdict(parts.calibration),
        "context": parts.context,
        "multilingual": parts.is_multilingual,
    }
    if parts.atoms:
        manifest["penalty"] = parts.atoms.penalty
    if parts.finder_factory:
        own_manifest, own_tensors = parts.finder_factory.stored()
        manifest, tensors = manifest | own_manifest, tensors | own_tensors
    if parts.likeness:
        tensors |= prefixed(_LIKENESS, pack_classifier(parts.likeness))
    if parts.projection:
        tensors["projection.weights"] = halved(parts.projection.weights)
        tensors["projection.bias"] = parts.projection.bias
    return manifest, tensors | (_pack_tuned(parts.tuned) if parts.tuned else {})


def _inventory(manifest: Manifest, tensors: Tensors) -> Inventory:
    if "tag_set" in manifest:
        return TagSet(**manifest["tag_set"])
    wordnet: Inventory | None = None
    lineage = manifest.get("inventory", ())
    if "wordnet.senses" in tensors:
        wordnet = WordNet(WordNetTables.unpacked(tensors))
    elif any(own["name"] == WordNet.name for own in lineage):
        wordnet = shipped_wordnet()
    elif len(lineage) > 1:
        wordnet = shipped_in(manifest["language"])
    if wordnet and "glossary" not in manifest:
        return wordnet
    return Glossary.restored(manifest, tensors, wordnet)


def assemble(manifest: Manifest, tensors: Tensors, card: str, base: Parts | None) -> Parts:
    """Rebuild a model's parts. `base` is the built-in model that the manifest names, if any."""
    inventory = _inventory(manifest, tensors)
    atoms, classifier = _unpack_senses(manifest, tensors, inventory)
    if base:
        own = replace(base, inventory=inventory, classifier=classifier)
        return narrowed(replace(own, card=card, base=manifest["base"]))
    projection = None
    if "projection.weights" in tensors:
        matrix = tensors["projection.weights"].astype(np.float32)
        projection = Projection(matrix, tensors["projection.bias"])
    encoder, likeness = manifest["encoder"], under(_LIKENESS, tensors)
    parts = Parts(
        EncoderSettings(**encoder | {"layers": tuple(encoder["layers"])}),
        manifest["method"],
        inventory,
        atoms,
        classifier,
        Calibration(**manifest["calibration"]),
        EnglishWeights.restored(manifest, tensors) if "english" in manifest else None,
        card,
        projection,
        _unpack_tuned(tensors),
        int(manifest.get("context", 0)),
        manifest.get("space"),
        is_multilingual=bool(manifest.get("multilingual")),
        likeness=unpack_classifier(likeness, manifest["features"]) if likeness else None,
    )
    return narrowed(parts)
