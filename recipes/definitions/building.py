"""Train one built-in model's weights for reading definitions."""

import random
import zlib
from collections.abc import Collection
from pathlib import Path

import torch

from polyseme.base.errors import InputError
from polyseme.base.progress import counted, stage
from polyseme.definitions.scorer import definition_encoder
from polyseme.definitions.weights import DefinitionWeights, weights_path
from polyseme.saved import storage
from recipes.definitions.material import training_dictionaries
from recipes.definitions.perceptrons import train_choice, train_fit
from recipes.definitions.settings import SETTINGS
from recipes.definitions.store import VectorStore
from recipes.definitions.towers import train_towers
from recipes.definitions.trials import TrialMaker
from recipes.definitions.viewing import ProfiledWord, fit_viewer, profiled_words


def build_definitions(
    model: str, data: Path, work: Path, output: Path, without: Collection[str], threads: int | None
) -> None:
    """The encoder's vectors are kept in `work`. Dictionaries named in `without` are left out."""
    if (settings := SETTINGS.get(model)) is None:
        raise InputError(f"Unknown model '{model}'. Choose {' or '.join(SETTINGS)}.")
    if threads:
        torch.set_num_threads(threads)
    dictionaries = [it for it in training_dictionaries(data, model) if it.name not in without]
    store = VectorStore(work, definition_encoder(model, threads))
    for dictionary in dictionaries:
        store.add((passage.tokens for passage in dictionary.passages()), dictionary.name)
    projection = storage.load(storage.locate(model))[0].projection
    assert projection
    viewer = fit_viewer(dictionaries, store.vectors, projection)
    words = [word for it in dictionaries for word in profiled_words(it, store.vectors, viewer)]

    # The towers are too sure of words that they have learned, so the cues are weighed on others.
    towers = train_towers([word for word in words if not _is_tried(word)], settings.epochs)
    chance = random.Random(0)
    makers = [TrialMaker(word, towers, chance) for word in words if _is_tried(word)]
    with stage("Trying held-out words", 2 * len(makers)) as advance:
        choices = [table for maker in counted(makers, advance) for table in maker.choices()]
        fits = [table for maker in counted(makers, advance) for table in maker.fits()]
    choice = train_choice(choices, settings)
    fit = train_fit(fits, choice)

    towers = train_towers(words, settings.epochs)
    output.mkdir(parents=True, exist_ok=True)
    DefinitionWeights(viewer, towers, choice, fit).write(weights_path(model, output))


def _is_tried(word: ProfiledWord) -> bool:
    """A quarter of the words."""
    return zlib.crc32(word.headword.encode()) // 10 % 4 == 0
