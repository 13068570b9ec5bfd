"""Learn the view in which a use lies nearest to its own definition."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from polyseme.base.parallel import batched
from polyseme.base.progress import stage
from polyseme.definitions.cues import Towers
from polyseme.definitions.profiles import (
    CONTEXT_TOPIC,
    CONTEXT_VECTOR,
    POINT,
    SIZE,
    TOPIC,
    VECTOR,
    Bytes,
    as_floats,
)
from recipes.definitions.settings import DefinitionSettings
from recipes.definitions.viewing import ProfiledWord

_DECAY, _DROPOUT = 1.0, 0.2
_REPEATS_OF_A_CORPUS = 3
_SHARPNESS = 12
_USES_IN_BATCH, _MOST_USES_OF_A_WORD = 384, 12
# The weight of the loss against other words' definitions, which keeps cosines comparable.
_STRANGERS = 0.3
# A word in use means what its definition's text does, so those two views share their weights.
_COUNTERPARTS = [POINT, CONTEXT_VECTOR, CONTEXT_TOPIC, VECTOR, TOPIC]


class _Network(nn.Module):
    """Each tower starts as a sum of the views, and weight decay pulls it back to that."""

    def __init__(self, settings: DefinitionSettings) -> None:
        super().__init__()
        self._starts = _sum_of_views(settings.of_use), _sum_of_views(settings.of_definition)
        self.shared, self.use, self.definition = (
            nn.Parameter(torch.zeros_like(self._starts[0])) for _ in range(3)
        )

    def maps(self) -> tuple[torch.Tensor, torch.Tensor]:
        *views, bias = self.shared.split(SIZE)
        crossed = torch.cat([*(views[view] for view in _COUNTERPARTS), bias])
        use, definition = self._starts
        return (use + self.shared + self.use)[:, :SIZE], definition + crossed + self.definition


def _sum_of_views(shares: Sequence[float]) -> torch.Tensor:
    """With a last row for the bias, and a last column for how common a sense is."""
    weights = torch.cat([share * torch.eye(SIZE) for share in shares])
    return functional.pad(weights, (0, 1, 0, 1))


def train_towers(words: Sequence[ProfiledWord], settings: DefinitionSettings) -> Towers:
    chance, network = random.Random(0), _Network(settings)
    noise = np.random.default_rng(0)
    of_corpora = [word for word in words if word.dictionary in settings.corpora]
    words = [*words, *of_corpora * (_REPEATS_OF_A_CORPUS - 1)]
    batches = [batch for _ in range(settings.epochs) for batch in _epoch(words, chance)]
    optimiser = torch.optim.AdamW(
        network.parameters(), settings.learning_rate, weight_decay=_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    with stage("Learning to read definitions", len(batches)) as advance:
        for batch in batches:
            optimiser.zero_grad()
            _loss(network, batch, chance, noise).backward()
            optimiser.step()
            schedule.step()
            advance(1)
    return Towers(*(weights.detach().half().float().numpy() for weights in network.maps()))


def _epoch(words: Sequence[ProfiledWord], chance: random.Random) -> Iterator[list[ProfiledWord]]:
    shuffled = chance.sample(words, len(words))
    return batched(shuffled, _USES_IN_BATCH, lambda it: min(len(it.uses), _MOST_USES_OF_A_WORD))


def _loss(
    network: _Network,
    words: list[ProfiledWord],
    chance: random.Random,
    noise: np.random.Generator,
) -> torch.Tensor:
    definitions: list[Any] = []
    uses, gold, owners = [], [], []
    for number, word in enumerate(words):
        for use in chance.sample(word.uses, min(len(word.uses), _MOST_USES_OF_A_WORD)):
            uses.append(use.profile.views)
            gold.append(len(definitions) + use.sense)
        definitions += [sense.definition.views for sense in word.senses]
        owners += [number] * len(word.senses)

    def through(views: list[Bytes], weights: torch.Tensor) -> torch.Tensor:
        rows = np.array(views).reshape(len(views), -1)
        rows *= noise.integers(256, size=rows.shape, dtype=np.uint8) >= 256 * _DROPOUT
        inputs = torch.from_numpy(as_floats(rows)) / (1 - _DROPOUT)
        return inputs @ weights[:-1] + weights[-1]

    of_uses, of_definitions = map(through, (uses, definitions), network.maps())
    cosines = functional.normalize(of_uses) @ functional.normalize(of_definitions[:, :SIZE]).T
    scores, right, owner = _SHARPNESS * cosines, torch.tensor(gold), torch.tensor(owners)
    is_stranger = owner[right, None] != owner
    in_word = (scores + of_definitions[:, SIZE]).masked_fill(is_stranger, -torch.inf)
    among_all = functional.cross_entropy(scores, right)
    return functional.cross_entropy(in_word, right) + _STRANGERS * among_all
