"""Train a `prototypes` model, from a recipe to its parts."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from polyseme.classifiers.linear import LinearClassifier
from polyseme.devices import torch_device
from polyseme.encoders import EncoderSettings
from polyseme.encoders.checkpoint import Checkpoint, open_checkpoint, resolve_layers
from polyseme.errors import InputError
from polyseme.inventories.relations import synset_links
from polyseme.inventories.wordnet import WordNet
from polyseme.inventories.wordnet_files import WordNetFiles
from polyseme.locations import cache_folder
from polyseme.model.corpora import corpus_path
from polyseme.model.encoding import open_encoder
from polyseme.model.parts import Atoms, Parts
from polyseme.model.training.card import corpus_card
from polyseme.model.training.english import find_treebank, train_english, with_multiwords
from polyseme.model.training.recipe import ALL_WEIGHTS, GLOSSES, PROTOTYPES, Recipe
from polyseme.model.training.senses import calibrate_scores
from polyseme.model.training.sources import Corpus, Counted
from polyseme.model.tuning import reading
from polyseme.model.tuning.batches import Batch, Batcher
from polyseme.model.tuning.frozen import frozen_batches
from polyseme.model.tuning.held_out import held_out_scores
from polyseme.model.tuning.loop import descend
from polyseme.model.tuning.material import Collector, Material
from polyseme.model.tuning.network import Body, Heads, Network
from polyseme.model.tuning.objectives import FromLabels, FromTeacher, Objective
from polyseme.model.tuning.prototypes import Prototypes
from polyseme.model.tuning.teacher import Teacher
from polyseme.model.vector_cache import CachedEncoder
from polyseme.parallel import thread_count
from polyseme.progress import stage
from polyseme.sparse.learning import learn_atoms

logger = logging.getLogger(__name__)

_SENSE_DIM = 256
_DROPOUT = 0.1
_RATE_OF_ALL, _RATE_OF_LOW_RANK = 2e-4, 5e-4
_STARTING_SAMPLE = 60_000
_MEASURED_BATCHES = 12
_ATOMS, _ATOM_PENALTY, _ATOM_BATCH = 1000, 0.12, 4000


def read_material(
    recipe: Recipe,
    paths: dict[str, Path],
    files: WordNetFiles,
    wordnet: WordNet,
    class_names: Sequence[str],
) -> tuple[Material, list[Counted]]:
    collector = Collector(class_names)
    sources: list[Counted] = []
    for kind, (name, path) in enumerate(paths.items(), reading.FIRST_CORPUS):
        corpus = Corpus(name, path, wordnet, main=not sources, seed=recipe.seed)
        reading.add_corpus(collector, corpus, kind, wordnet)
        sources.append(corpus)
    if GLOSSES in recipe.corpora:
        sources.append(reading.GlossCounts(collector, files, wordnet))
    if recipe.tune and (treebank := find_treebank(recipe)):
        reading.add_treebank(collector, corpus_path(treebank))
    if recipe.unlabelled:
        sources.append(reading.TextCounts(collector, recipe.unlabelled))
    return collector.material(), sources


def _tunable(settings: EncoderSettings) -> tuple[Checkpoint, EncoderSettings]:
    checkpoint = open_checkpoint(settings.name, settings.revision)
    if not checkpoint.is_bert_family:
        raise InputError(
            f"--tune needs an encoder of BERT's family (BERT, RoBERTa, XLM-R, MiniLM, E5) with "
            f"safetensors weights, and {settings.name} is not one. Without --tune, any will do."
        )
    layers = resolve_layers(settings.layers, checkpoint.config["num_hidden_layers"], settings.name)
    return checkpoint, EncoderSettings(
        checkpoint.name, layers, settings.precision, checkpoint.revision
    )


@torch.no_grad()
def _start_heads(network: Network, batches: Sequence[Batch], seed: int) -> None:
    vectors: list[torch.Tensor] = []
    wanted = []
    network.eval()
    for number in np.random.default_rng(seed).permutation(len(batches)).tolist():
        if sum(map(len, vectors)) < _STARTING_SAMPLE:
            vectors.append(network.vectors(batches[number])[0])
            if (points := batches[number].taught_points) is not None:
                wanted.append(functional.normalize(points.float(), dim=1))
    network.heads.start_from(torch.cat(vectors), torch.cat(wanted) if wanted else None)


def _explaining_atoms(classifier: LinearClassifier, seed: int, threads: int | None) -> Atoms:
    """The sense vectors' common parts. They explain decisions, and take no part in them."""
    rng = np.random.default_rng(seed)
    senses = classifier.weights[classifier.weights.any(axis=1)].astype(np.float32)
    count = max(len(senses) // _ATOM_BATCH, 1)
    batches = (batch for _ in range(2) for batch in np.array_split(rng.permutation(senses), count))
    with stage("Learning atoms"):
        atoms = learn_atoms(batches, _ATOMS, _ATOM_PENALTY, seed=seed, threads=threads)
    return Atoms(atoms.astype(np.float16).astype(np.float32), _ATOM_PENALTY, np.zeros(len(atoms)))


def train_prototypes(
    recipe: Recipe,
    settings: EncoderSettings,
    paths: dict[str, Path],
    files: WordNetFiles,
    wordnet: WordNet,
    threads: int | None,
    device: str,
) -> Parts:
    place = torch_device(device)
    torch.set_num_threads(thread_count(threads))
    teacher = Teacher(recipe.teacher) if recipe.teacher else None
    if teacher and teacher.wordnet.tables.synsets != wordnet.tables.synsets:
        raise InputError(f"--teacher {recipe.teacher} was trained with another copy of WordNet.")
    checkpoint = encoder = None
    if recipe.tune:
        checkpoint, settings = _tunable(settings)
    else:
        encoder = CachedEncoder(open_encoder(settings, threads=threads, device=device))
        settings = encoder.settings
    known_classes = teacher.english.tagger.classes if teacher else ()
    material, sources = read_material(recipe, paths, files, wordnet, known_classes)
    identity = (
        recipe.command(),
        checkpoint.identity() if checkpoint else encoder and encoder.fingerprint,
        teacher and teacher.digest,
        material.digest(),
    )
    saved = (
        cache_folder("tuning") / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:24]}.pt"
    )

    lessons = teacher.lessons(material, place) if teacher else None
    if teacher and lessons:
        material = teacher.with_every_word(material, lessons)
    if encoder:
        made = frozen_batches(material, encoder, recipe.batch, recipe.seed)
    else:
        batcher = Batcher(material, checkpoint)
        made = map(batcher.batch, batcher.groups(recipe.batch, recipe.seed))
    batches = [(lessons.taught(b, material) if lessons else b).to(place) for b in made]
    training = [batch for batch in batches if not batch.is_held_out]
    held_out = [batch for batch in batches if batch.is_held_out]

    torch.manual_seed(recipe.seed)
    rank = None if recipe.tune in (None, ALL_WEIGHTS) else int(str(recipe.tune))
    dropout = 0 if teacher else _DROPOUT
    body = Body(checkpoint, settings.layers or (), rank, dropout) if checkpoint else None
    dim = encoder.dim if encoder else int(checkpoint.config["hidden_size"]) if checkpoint else 0
    sense_dim = lessons.dim if lessons else min(_SENSE_DIM, dim)
    network = Network(body, Heads(dim, sense_dim, len(material.class_names)))
    objective: Objective
    if teacher:
        objective = FromTeacher(network, teacher.parts.classifier)
    else:
        links = synset_links(files) if recipe.relations else []
        sizes = len(material.targets.firsts), wordnet.n_labels, reading.FIRST_CORPUS + len(paths)
        objective = FromLabels(network, Prototypes(*sizes, sense_dim, links), recipe.prior)
    objective.to(place)
    _start_heads(network, training, recipe.seed)

    def report(epoch: int) -> None:
        scores, right = held_out_scores(network, objective.classifier(), held_out)
        if hits := [own[s.argmax()] for s, own in zip(scores, right, strict=True)]:
            logger.info("Epoch %d: %.1f%% of held-out ambiguous words.", epoch, 100 * np.mean(hits))

    rate = recipe.learning_rate or (_RATE_OF_LOW_RANK if rank else _RATE_OF_ALL)
    descend(objective, training, recipe.epochs, rate, recipe.seed, saved, report)

    classifier = objective.classifier()
    if not teacher:
        classifier = classifier.in_steps(wordnet.competing_labels())
    calibration, result = calibrate_scores(
        *held_out_scores(network, classifier, held_out), are_log_odds=True
    )
    atoms = teacher.parts.atoms if teacher else _explaining_atoms(classifier, recipe.seed, threads)
    sample = training[:: -(-len(training) // _MEASURED_BATCHES)]
    projection, tuned = network.heads.export_projection(), body.export(sample) if body else None
    parts = Parts(
        settings, PROTOTYPES, wordnet, atoms, classifier, calibration, None, "", projection, tuned
    )
    if encoder:
        english, raw_text = train_english(recipe, encoder, wordnet)
    else:
        tagger = network.heads.export_tagger(material.class_names) if material.class_names else None
        english, raw_text = with_multiwords(
            recipe, tagger, "learned with the senses", wordnet,
            lambda: parts.open_encoder(threads, device),
        )  # fmt: skip
    card = corpus_card(recipe, settings, sources, raw_text, result)
    logger.info("The last checkpoint is %s. Once the model is saved, it can be deleted.", saved)
    return replace(parts, english=english, card=card)
