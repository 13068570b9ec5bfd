"""Train a `prototypes` model, from a recipe to its parts."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from polyseme.base.devices import torch_device
from polyseme.base.errors import InputError
from polyseme.base.locations import cache_folder
from polyseme.base.parallel import thread_count
from polyseme.base.progress import stage
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.space import Atoms
from polyseme.disambiguator.encoding import checkpoint_named, encoder_of, is_built_in, open_encoder
from polyseme.encoders import EncoderSettings
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.checkpoint import Checkpoint, open_checkpoint, resolve_layers
from polyseme.inventories.relations import synset_links
from polyseme.inventories.wordnet import WordNet
from polyseme.inventories.wordnet_files import WordNetFiles
from polyseme.saved.parts import Parts
from polyseme.sparse.learning import learn_atoms
from polyseme.training.card import corpus_card
from polyseme.training.english import train_english, with_multiwords
from polyseme.training.prototypes.batches import Batch, BatchBuilder
from polyseme.training.prototypes.frozen import frozen_batches
from polyseme.training.prototypes.held_out import held_out_scores
from polyseme.training.prototypes.loop import descend
from polyseme.training.prototypes.network import Body, Heads, SenseNetwork
from polyseme.training.prototypes.objectives import FromLabels, FromTeacher, Objective
from polyseme.training.prototypes.prototypes import Prototypes
from polyseme.training.prototypes.reading import FIRST_CORPUS, read_training_data
from polyseme.training.prototypes.teacher import Teacher
from polyseme.training.prototypes.training_data import TrainingData
from polyseme.training.recipe import PROTOTYPES, Recipe
from polyseme.training.senses import calibrate_scores

logger = logging.getLogger(__name__)

_SENSE_DIM = 256
_DROPOUT = 0.1
_AFTER_DESCENT = ("--prior", "--multiwords", "--precision")
_RATE_OF_ALL, _RATE_OF_LOW_RANK = 2e-4, 1e-3
_STARTING_SAMPLE = 60_000
_MEASURED_BATCHES = 12
_ATOMS, _ATOM_PENALTY, _ATOM_BATCH = 1500, 0.025, 4000


def _tunable(settings: EncoderSettings, rank: int | None) -> tuple[Checkpoint, EncoderSettings]:
    if not is_built_in(settings):
        checkpoint = open_checkpoint(settings.name, settings.revision)
    elif rank:
        raise InputError(
            f"Differences from {settings.name} would not outlast an upgrade of it. Use --tune all, "
            "or name it as the --teacher."
        )
    else:
        checkpoint = checkpoint_named(settings.name)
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
def start_heads(
    network: SenseNetwork, batches: Sequence[Batch], seed: int, sample: int = _STARTING_SAMPLE
) -> None:
    vectors: list[torch.Tensor] = []
    wanted = []
    network.eval()
    for number in np.random.default_rng(seed).permutation(len(batches)).tolist():
        if sum(map(len, vectors)) < sample:
            vectors.append(network.vectors(batches[number])[0])
            if (points := batches[number].taught_points) is not None:
                wanted.append(functional.normalize(points.float(), dim=1))
    network.heads.start_from(torch.cat(vectors), torch.cat(wanted) if wanted else None)


def _explaining_atoms(classifier: LinearClassifier, seed: int, threads: int | None) -> Atoms:
    """Atoms learned from the prototypes. Only `explain` uses them."""
    rng = np.random.default_rng(seed)
    senses = classifier.weights[classifier.weights.any(axis=1)].astype(np.float32)
    count = max(len(senses) // _ATOM_BATCH, 1)
    batches = (batch for _ in range(2) for batch in np.array_split(rng.permutation(senses), count))
    with stage("Learning atoms"):
        atoms = learn_atoms(batches, _ATOMS, _ATOM_PENALTY, seed=seed, threads=threads)
    return Atoms(atoms.astype(np.float16).astype(np.float32), _ATOM_PENALTY, np.zeros(len(atoms)))


def _checkpoint_path(recipe: Recipe, *identities: str) -> Path:
    """Where a run's checkpoint is kept. Options that apply after training do not change it."""
    options = [pair for pair in recipe.chosen().items() if pair[0] not in _AFTER_DESCENT]
    key = hashlib.sha256(repr((recipe.corpora, options, identities)).encode()).hexdigest()[:24]
    return cache_folder("tuning") / f"{key}.pt"


def _tuning_batches(
    data: TrainingData,
    recipe: Recipe,
    checkpoint: Checkpoint,
    teacher: Teacher | None,
    place: torch.device,
) -> Iterator[Batch]:
    outputs = None
    if teacher:
        outputs = teacher.outputs(data, place)
        data = teacher.with_every_word(data, outputs)
    batch_builder = BatchBuilder(data, checkpoint)
    for batch in map(
        batch_builder.batch, batch_builder.groups(recipe.prototypes.batch, recipe.seed)
    ):
        yield outputs.taught(batch, data) if outputs else batch


def _fit(objective: Objective, batches: Sequence[Batch], recipe: Recipe, saved: Path) -> None:
    training = [batch for batch in batches if not batch.is_held_out]
    start_heads(objective.network, training, recipe.seed)

    def report(epoch: int) -> None:
        scores, right = held_out_scores(objective.network, objective.classifier(), batches)
        if hits := [own[s.argmax()] for s, own in zip(scores, right, strict=True)]:
            logger.info("Epoch %d: %.1f%% of held-out ambiguous words.", epoch, 100 * np.mean(hits))

    rate = recipe.prototypes.learning_rate or (
        _RATE_OF_LOW_RANK if recipe.prototypes.rank else _RATE_OF_ALL
    )
    descend(objective, training, recipe.prototypes.epochs, rate, recipe.seed, saved, report)
    logger.info("The last checkpoint is %s. Once the model is saved, it can be deleted.", saved)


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
    torch.manual_seed(recipe.seed)
    teacher = Teacher(recipe.prototypes.teacher, wordnet) if recipe.prototypes.teacher else None
    if recipe.prototypes.tune:
        checkpoint, settings = _tunable(settings, recipe.prototypes.rank)
        encoder, dim, identity = None, checkpoint.config["hidden_size"], checkpoint.identity()
        body = Body(
            checkpoint, settings.layers or (), recipe.prototypes.rank, 0 if teacher else _DROPOUT
        )
    else:
        encoder = CachedEncoder(open_encoder(settings, threads=threads, device=device))
        body, settings, dim, identity = None, encoder.settings, encoder.dim, encoder.fingerprint
    known_classes = teacher.tagger.classes if teacher else ()
    data, sources = read_training_data(recipe, paths, files, wordnet, known_classes)

    sense_dim = len(teacher.projection.weights) if teacher else min(_SENSE_DIM, dim)
    network = SenseNetwork(body, Heads(dim, sense_dim, len(data.class_names)))
    objective: Objective
    if teacher:
        objective = FromTeacher(network, teacher.parts.classifier)
    else:
        links = synset_links(files) if recipe.prototypes.relations else []
        sizes = len(data.targets.firsts), wordnet.n_labels, FIRST_CORPUS + len(paths)
        objective = FromLabels(
            network, Prototypes(*sizes, sense_dim, links), recipe.prototypes.prior
        )
    if encoder:
        made = frozen_batches(data, encoder, recipe.prototypes.batch, recipe.seed)
    else:
        made = _tuning_batches(data, recipe, checkpoint, teacher, place)
    batches = [batch.to(place) for batch in made]
    saved = _checkpoint_path(recipe, identity, teacher.digest if teacher else "", data.digest())
    _fit(objective.to(place), batches, recipe, saved)

    classifier = objective.classifier()
    if not teacher:
        classifier = classifier.only(wordnet.competing_labels()).in_steps()
    scores = held_out_scores(network, classifier, batches)
    calibration, result = calibrate_scores(*scores, are_log_odds=True)
    atoms = teacher.parts.atoms if teacher else _explaining_atoms(classifier, recipe.seed, threads)
    tuned = body.export(batches[:: -(-len(batches) // _MEASURED_BATCHES)]) if body else None
    parts = Parts(
        settings, PROTOTYPES, wordnet, atoms, classifier, calibration, None, "",
        network.heads.export_projection(), tuned, recipe.prototypes.context,
        teacher.parts.space if teacher else None,
    )  # fmt: skip
    if encoder:
        english, raw_text = train_english(recipe, encoder, wordnet)
    else:
        tagger = network.heads.export_tagger(data.class_names) if data.class_names else None
        opened = partial(encoder_of, parts, threads, device)
        english, raw_text = with_multiwords(
            recipe, tagger, "learned with the senses", wordnet, opened
        )
    return replace(
        parts, finder_factory=english, card=corpus_card(recipe, settings, sources, raw_text, result)
    )
