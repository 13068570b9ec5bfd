"""The methods that need only sums: PMI and centroids, for any inventory."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.progress import stage
from polyseme.classifiers.methods import method_named
from polyseme.classifiers.space import Atoms
from polyseme.classifiers.sums import LabelSums
from polyseme.disambiguator.encoding import open_encoder
from polyseme.encoders import Encoder, EncoderSettings
from polyseme.encoders.cache import CachedEncoder
from polyseme.inventories import Inventory
from polyseme.saved import storage
from polyseme.saved.parts import Parts
from polyseme.sparse.coder import SparseCoder
from polyseme.training.recipe import Recipe
from polyseme.training.senses import (
    CodeShards,
    HeldOutResult,
    calibrate,
    fit_classifier,
    gather_evidence,
    train_coder,
)
from polyseme.training.sources import TrainingSource

logger = logging.getLogger(__name__)


def named_encoder(recipe: Recipe, default: str) -> tuple[Recipe, EncoderSettings]:
    """The encoder's settings, and the recipe with the default encoder filled in for the card."""
    own = replace(recipe.vectors, encoder=recipe.vectors.encoder or default)
    settings = EncoderSettings(str(own.encoder), own.layers, own.precision, None, own.lemmatizer)
    return replace(recipe, vectors=own), settings


def open_recipe_encoder(
    recipe: Recipe, default: str, threads: int | None, device: str
) -> tuple[Recipe, Encoder, Atoms | None]:
    """Open the encoder to train on. With `--atoms-from`, take that model's encoder and atoms."""
    is_sparse, atoms = method_named(recipe.method, for_corpora=True).is_sparse, None
    if recipe.coding.atoms_from:
        settled = "--encoder --layers --precision --lemmatizer --atoms --penalty"
        recipe.refuse(settled, "with --atoms-from, which settles it")
        lender, _ = storage.load(storage.locate(recipe.coding.atoms_from))
        if not is_sparse or lender.atoms is None or lender.projection:
            raise InputError(
                f"--atoms-from needs a sparse method such as nppmi, both here ({recipe.method}) "
                f"and in {recipe.coding.atoms_from} ({lender.method})."
            )
        settings, atoms = lender.encoder, lender.atoms
    else:
        recipe, settings = named_encoder(recipe, default)
    encoder = CachedEncoder(open_encoder(settings, threads=threads, device=device))
    logger.info("Vectors are kept in %s, so a second run resumes.", encoder.path)
    return recipe, encoder, atoms


def count_and_fit(
    recipe: Recipe,
    sources: Sequence[TrainingSource],
    inventory: Inventory,
    encoder: Encoder,
    atoms: Atoms | None,
    threads: int | None,
    device: str,
    code_shards: CodeShards,
) -> tuple[Parts, HeldOutResult | None]:
    """Learn the atoms, the classifier and its calibration. The tagger and the card come later."""
    method, coder = str(recipe.method), None
    if atoms:
        coder = SparseCoder(atoms.vectors, atoms.penalty, threads=threads, device=device)
    elif method_named(method).is_sparse:
        coder = train_coder(sources[0].sample, encoder, recipe.coding, recipe.seed, threads, device)
    width = len(coder.atoms) if coder else encoder.dim
    evidence = gather_evidence(
        code_shards(sources, encoder, coder),
        LabelSums.empty(inventory.n_labels, width, is_sparse=coder is not None),
        sum(source.n_tokens for source in sources),
    )
    with stage("Fitting and calibrating"):
        calibration, held_out = calibrate(evidence, inventory, recipe)
        sums = evidence.kept
        sums.merge(evidence.held_out)
        classifier = fit_classifier(sums, inventory, recipe)
    if coder:
        atoms = Atoms(coder.atoms, coder.penalty, sums.sums.sum(axis=0, dtype=np.float64))
    parts = Parts(encoder.settings, method, inventory, atoms, classifier, calibration, None, "")
    return parts, held_out
