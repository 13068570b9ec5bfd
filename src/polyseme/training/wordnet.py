"""Train a model of WordNet's senses, from labelled corpora and glosses."""

import importlib.util
from dataclasses import replace
from pathlib import Path

from polyseme.base.errors import InputError, missing_extra
from polyseme.base.progress import stage
from polyseme.classifiers.methods import method_named
from polyseme.inventories.wordnet import WordNet, read_tables
from polyseme.inventories.wordnet_files import WordNetFiles
from polyseme.resources.datasets import catalogue
from polyseme.saved.parts import Parts
from polyseme.training.card import corpus_card
from polyseme.training.counting import count_and_fit, named_encoder, open_recipe_encoder
from polyseme.training.english import train_english
from polyseme.training.recipe import ENGLISH_ENCODER, GLOSSES, PROTOTYPES, Recipe
from polyseme.training.senses import CodeShards, code_here
from polyseme.training.sources import Glosses, SenseCorpus, TrainingSource


def _check_prototypes(recipe: Recipe, paths: dict[str, Path], code_shards: CodeShards) -> None:
    recipe.refuse(recipe.coding, f"with --method {PROTOTYPES}")
    if recipe.prototypes.tune:
        recipe.refuse("--lemmatizer", "with --tune")
    else:
        recipe.refuse("--teacher --learning-rate", "without --tune")
    if recipe.prototypes.teacher:
        recipe.refuse("--no-relations --prior", "with --teacher, whose sense vectors are kept")
        recipe.refuse("--context", "with --teacher, which labels each sentence by itself")
    else:
        recipe.refuse("--unlabelled", "without a --teacher to label it")
    if not paths:
        raise InputError(f"--method {PROTOTYPES} needs a labelled corpus, and not only glosses.")
    if code_shards is not code_here:
        raise InputError(f"--ray cannot be used with --method {PROTOTYPES}.")
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise missing_extra("torch", f"--method {PROTOTYPES}")


def train_on_corpora(
    recipe: Recipe,
    paths: dict[str, Path],
    threads: int | None,
    device: str,
    code_shards: CodeShards,
) -> Parts:
    recipe = replace(
        recipe, method=recipe.method or (PROTOTYPES if recipe.prototypes.tune else "nppmi")
    )
    if recipe.method == PROTOTYPES:
        _check_prototypes(recipe, paths, code_shards)
    else:
        method_named(recipe.method, for_corpora=True)
    if not recipe.corpora:
        raise InputError("Name a corpus to learn from, or `glosses` for WordNet's definitions.")
    folder = None if recipe.inventory == "wordnet" else recipe.inventory
    files = WordNetFiles(Path(folder) if folder else catalogue()["wordnet"].require())
    with stage("Reading WordNet"):
        wordnet = WordNet(read_tables(files))
    if recipe.method == PROTOTYPES:
        from polyseme.training.prototypes.fitting import train_prototypes

        recipe, settings = named_encoder(recipe, ENGLISH_ENCODER)
        return train_prototypes(recipe, settings, paths, files, wordnet, threads, device)
    sources: list[TrainingSource] = []
    for name, path in paths.items():
        sources.append(SenseCorpus(name, path, wordnet, main=not sources, seed=recipe.seed))
    if GLOSSES in recipe.corpora:
        sources.append(Glosses(files, wordnet, main=not sources, seed=recipe.seed))
    recipe, encoder, atoms = open_recipe_encoder(recipe, ENGLISH_ENCODER, threads, device)
    english, raw_text = train_english(recipe, encoder, wordnet)
    parts, held_out = count_and_fit(
        recipe, sources, wordnet, encoder, atoms, threads, device, code_shards
    )
    card = corpus_card(recipe, encoder.settings, sources, raw_text, held_out)
    return replace(parts, finder_factory=english, card=card)
