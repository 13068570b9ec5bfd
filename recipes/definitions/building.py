"""Train one built-in model's weights for reading definitions."""

import random
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import torch

from polyseme.base.errors import InputError
from polyseme.base.progress import stage
from polyseme.definitions.cues import Towers
from polyseme.definitions.scorer import definition_encoder
from polyseme.definitions.weights import DefinitionWeights, weights_path
from polyseme.saved import storage
from recipes.definitions.material import training_dictionaries
from recipes.definitions.perceptrons import train_choice, train_fit
from recipes.definitions.settings import SETTINGS
from recipes.definitions.store import VectorStore
from recipes.definitions.towers import train_towers
from recipes.definitions.trials import CueTable, WordTrial
from recipes.definitions.viewing import ProfiledWord, fit_viewer, profiled_words

_USES_TRIED = 3000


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
    profiled = {it.name: profiled_words(it, store.vectors, viewer) for it in dictionaries}

    def towers_of(names: Collection[str]) -> Towers:
        return train_towers([word for name in names for word in profiled[name]], settings)

    # The towers are too sure of dictionaries that they have learned, and a user's is another one.
    # So the cues are weighed on each half of the dictionaries, with towers from the other half.
    first = [name for name in profiled if name in settings.first_half]
    second = [name for name in profiled if name not in first]
    tables: list[CueTable] = []
    for learned, tried in ((first, second), (second, first)):
        towers = towers_of(learned)
        tables += [table for name in tried for table in _tried(profiled[name], towers)]
    choice = train_choice([table for table in tables if table.is_whole], settings)
    weights = DefinitionWeights(viewer, towers_of(profiled), choice, train_fit(tables, choice))
    output.mkdir(parents=True, exist_ok=True)
    weights.write(weights_path(model, output))


def _tried(words: Sequence[ProfiledWord], towers: Towers) -> Iterator[CueTable]:
    """A sample of one dictionary's words."""
    chance, n_uses = random.Random(0), 0
    with stage(f"Trying {words[0].dictionary}") as advance:
        for word in chance.sample(words, len(words)):
            trial = WordTrial(word, towers, chance)
            yield from trial.tables()
            advance(len(trial.uses))
            if (n_uses := n_uses + len(trial.uses)) >= _USES_TRIED:
                return
