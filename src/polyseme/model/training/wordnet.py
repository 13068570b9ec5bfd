"""Train a model of WordNet's senses, from labelled corpora and glosses."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from polyseme.classifiers.methods import method_named
from polyseme.classifiers.sums import LabelSums
from polyseme.encoders import EncoderSettings
from polyseme.errors import InputError
from polyseme.inventories.wordnet import WordNet, read_tables
from polyseme.inventories.wordnet_files import WordNetFiles
from polyseme.model.encoding import open_encoder
from polyseme.model.parts import Atoms, Parts
from polyseme.model.training.card import corpus_card
from polyseme.model.training.english import train_english
from polyseme.model.training.recipe import ENGLISH_ENCODER, GLOSSES, Recipe
from polyseme.model.training.senses import (
    CodeShards,
    calibrate,
    fit_classifier,
    gather_evidence,
    train_coder,
)
from polyseme.model.training.sources import Corpus, Glosses, Source
from polyseme.model.vector_cache import CachedEncoder
from polyseme.progress import stage
from polyseme.resources.datasets import catalogue

logger = logging.getLogger(__name__)


def train_on_corpora(
    recipe: Recipe,
    paths: dict[str, Path],
    threads: int | None,
    device: str,
    code_shards: CodeShards,
) -> Parts:
    method_name, encoder_name = recipe.method or "nppmi", recipe.encoder or ENGLISH_ENCODER
    recipe = replace(recipe, method=method_name, encoder=encoder_name)
    method = method_named(method_name)
    settings = EncoderSettings(encoder_name, recipe.layers, recipe.precision)
    if not recipe.corpora:
        raise InputError("Name a corpus to learn from, or `glosses` for WordNet's definitions.")
    folder = None if recipe.inventory == "wordnet" else recipe.inventory
    files = WordNetFiles(Path(folder) if folder else catalogue()["wordnet"].require())
    with stage("Reading WordNet"):
        wordnet = WordNet(read_tables(files))
    sources: list[Source] = []
    for name, path in paths.items():
        sources.append(Corpus(name, path, wordnet, main=not sources, seed=recipe.seed))
    if GLOSSES in recipe.corpora:
        sources.append(Glosses(files, wordnet, main=not sources, seed=recipe.seed))

    encoder = CachedEncoder(open_encoder(settings, threads=threads, device=device))
    logger.info("Vectors are kept in %s, so a second run resumes.", encoder.path)
    english, raw_text = train_english(recipe, encoder, wordnet)
    coder = atoms = None
    if method.is_sparse:
        coder = train_coder(sources[0].sample, encoder, recipe, threads, device)
    width = len(coder.atoms) if coder else encoder.dim
    evidence = gather_evidence(
        code_shards(sources, encoder, coder),
        LabelSums.empty(wordnet.n_labels, width, is_sparse=method.is_sparse),
        sum(source.n_tokens for source in sources),
    )
    with stage("Fitting and calibrating"):
        calibration, held_out = calibrate(evidence, wordnet, recipe)
        sums = evidence.kept
        sums.merge(evidence.held_out)
        classifier = fit_classifier(sums, wordnet, recipe)
    if coder:
        atoms = Atoms(coder.atoms, coder.penalty, sums.sums.sum(axis=0, dtype=np.float64))
    card = corpus_card(recipe, encoder.settings, sources, raw_text, held_out)
    return Parts(
        encoder.settings, method_name, wordnet, atoms, classifier, calibration, english, card
    )
