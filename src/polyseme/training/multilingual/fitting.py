"""Tune a multilingual encoder into the shared space, and make a model of it."""

import hashlib
from dataclasses import replace

import torch

from polyseme.base.devices import torch_device
from polyseme.base.errors import InputError
from polyseme.base.locations import cache_folder
from polyseme.base.parallel import thread_count
from polyseme.classifiers.calibration import Calibration
from polyseme.classifiers.space import foreign_classifier, shared_space
from polyseme.disambiguator.settings import Running
from polyseme.encoders import EncoderSettings
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.checkpoint import open_checkpoint
from polyseme.encoders.transformer import TransformerEncoder
from polyseme.finders.english.weights import EnglishWeights
from polyseme.saved import storage
from polyseme.saved.parts import Parts
from polyseme.training.multilingual.card import multilingual_card
from polyseme.training.multilingual.course import Course
from polyseme.training.multilingual.english import EnglishTeacher
from polyseme.training.multilingual.held_out import calibrated
from polyseme.training.multilingual.lessons import batches_of
from polyseme.training.multilingual.objective import KeepingTopics
from polyseme.training.prototypes.fitting import start_heads
from polyseme.training.prototypes.loop import descend
from polyseme.training.prototypes.network import Body, Heads, SenseNetwork

_RANK, _RATE, _BATCH_SUBWORDS = 48, 1e-3, 768
_STARTING_SAMPLE, _MEASURED_BATCHES = 12_000, 12


def train_multilingual(course: Course, teacher: str, encoder: str, running: Running) -> Parts:
    """The encoder's top third is dropped, and only the middle of the rest is tuned."""
    known, digest = storage.load(storage.locate(teacher))
    if not (known.space and known.finder_factory):
        raise InputError(f"--teacher {teacher}: it must be in the shared space, as en-small is.")
    place = torch_device(running.device or "cpu")
    torch.set_num_threads(thread_count(running.threads))
    torch.manual_seed(0)
    checkpoint = open_checkpoint(encoder)
    depth = checkpoint.config["num_hidden_layers"]
    layers = tuple(range(depth // 2, depth * 2 // 3 + 1))
    settings = EncoderSettings(checkpoint.name, layers, revision=checkpoint.revision)
    lowest = EncoderSettings(checkpoint.name, (max(depth // 3, 1),), revision=checkpoint.revision)
    aligner = CachedEncoder(TransformerEncoder(lowest, checkpoint, threads=running.threads))
    lessons = course.lessons(EnglishTeacher(known, running.threads), aligner)
    every = [lesson for own in lessons.values() for lesson in own]
    material, batches = batches_of(every, checkpoint, _BATCH_SUBWORDS)
    batches = [batch.to(place) for batch in batches]
    training = [batch for batch in batches if not batch.is_held_out]

    space = shared_space(known.space)
    body = Body(checkpoint, layers, _RANK, 0, n_frozen=depth // 4)
    heads = Heads(aligner.dim, space.classifier.weights.shape[1], len(material.class_names))
    network = SenseNetwork(body, heads)
    objective = KeepingTopics(network, foreign_classifier(space.classifier), checkpoint).to(place)
    start_heads(network, training, 0, _STARTING_SAMPLE)
    key = hashlib.sha256((digest + checkpoint.identity() + material.digest()).encode()).hexdigest()
    descend(objective, training, 1, _RATE, 0, cache_folder("tuning") / f"{key[:24]}.pt")

    parts = Parts(
        settings,
        known.method,
        known.inventory,
        space.atoms,
        space.classifier,
        Calibration(),
        EnglishWeights(heads.export_tagger(material.class_names)),
        "",
        heads.export_projection(),
        body.export(training[:: -(-len(training) // _MEASURED_BATCHES)]),
        space=known.space,
        is_multilingual=True,
    )
    calibration, result = calibrated(parts, [it for it in every if it.is_held_out], running)
    card = multilingual_card(course, teacher, settings, lessons, result)
    return replace(parts, calibration=calibration, card=card)
