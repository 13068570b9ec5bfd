"""Train one built-in model's weights for reading definitions."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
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
from recipes.definitions.settings import SETTINGS, DefinitionSettings
from recipes.definitions.store import VectorStore
from recipes.definitions.towers import train_towers
from recipes.definitions.trials import CueTable, WordTrial
from recipes.definitions.viewing import ProfiledWord, fit_viewer, profiled_words

_USES_TRIED = 3000
_SHARE_KEPT = 0.25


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
    tables = list(_cue_tables(profiled, settings))
    choice = train_choice([table for table in tables if table.is_whole], settings)
    towers = train_towers([word for words in profiled.values() for word in words], settings)
    weights = DefinitionWeights(viewer, towers, choice, train_fit(tables, choice))
    output.mkdir(parents=True, exist_ok=True)
    weights.write(weights_path(model, output))


def _cue_tables(
    profiled: Mapping[str, list[ProfiledWord]], settings: DefinitionSettings
) -> Iterator[CueTable]:
    """The towers are too sure of dictionaries that they have learned, and a user's is another.

    So each half of the dictionaries is tried with towers from the other half. Some uses of a corpus
    are also kept from its own half's towers, to show how a sense that they know stands out.
    """
    first = [name for name in profiled if name in settings.first_half]
    second = [name for name in profiled if name not in first]
    for learned, others in ((first, second), (second, first)):
        parted = {name: _parted(profiled[name]) for name in learned if name in settings.corpora}
        taught = (parted[name][0] if name in parted else profiled[name] for name in learned)
        towers = train_towers([word for words in taught for word in words], settings)
        for words in [*(profiled[name] for name in others), *(kept for _, kept in parted.values())]:
            yield from _tried(words, towers)


def _parted(words: Sequence[ProfiledWord]) -> tuple[list[ProfiledWord], list[ProfiledWord]]:
    """With the uses that are taught, and with the others, as a dictionary of their own."""
    chance, taught, kept = random.Random(0), [], []
    for word in words:
        drawn = [(use, chance.random() < _SHARE_KEPT) for use in word.uses]
        if uses := [use for use, is_kept in drawn if not is_kept]:
            taught.append(replace(word, uses=uses))
        if uses := [use for use, is_kept in drawn if is_kept]:
            kept.append(replace(word, uses=uses, dictionary=f"the rest of {word.dictionary}"))
    return taught, kept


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
