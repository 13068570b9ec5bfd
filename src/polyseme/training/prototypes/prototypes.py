"""Sense vectors, as weighted sums of examples, the gloss and related senses in WordNet.

Each example is scored against prototypes that leave it out. A sense with one example is thus scored
as if it had none, which prepares the model for unseen senses. What is learned is the weight of each
kind of evidence.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from polyseme.classifiers.linear import LinearClassifier
from polyseme.training.prototypes.batches import Batch
from polyseme.training.prototypes.choices import gold_losses, pair_products
from polyseme.training.prototypes.network import as_array, means_by
from polyseme.training.prototypes.reading import FIRST_CORPUS

_FIRST_SHARPNESS = 12.0
_FIRST_RELATION_WEIGHT = 0.2
_EXPORTED_AT_ONCE = 8192


class Prototypes(nn.Module):
    """`links` has, for each kind of relation, a row of labels and a row of their neighbours."""

    points: Tensor
    sums: Tensor
    counts: Tensor
    neighbours: Tensor

    def __init__(
        self, n_targets: int, n_labels: int, n_kinds: int, dim: int, links: list[NDArray[Any]]
    ) -> None:
        super().__init__()
        self._links = [torch.from_numpy(pairs) for pairs in links]
        self.register_buffer("points", torch.zeros(n_targets, dim, dtype=torch.half))
        self.register_buffer("sums", torch.zeros(n_labels, n_kinds, dim), persistent=False)
        self.register_buffer("counts", torch.zeros(n_labels, n_kinds), persistent=False)
        neighbours = torch.zeros(n_labels, len(links), dim, dtype=torch.half)
        self.register_buffer("neighbours", neighbours, persistent=False)
        # n examples of a kind weigh exp(trust) * n ** growth.
        self.trust = nn.Parameter(torch.zeros(n_kinds))
        self.growth = nn.Parameter(torch.full((n_kinds,), 0.5))
        self.relation_weights = nn.Parameter(torch.full((len(links),), _FIRST_RELATION_WEIGHT))
        # These have a row for each kind of target, as a gloss has no bias towards common senses.
        self.log_sharpness = nn.Parameter(torch.full((n_kinds,), math.log(_FIRST_SHARPNESS)))
        self.bias_weights = nn.Parameter(torch.zeros(n_kinds, 2 * n_kinds + 1))

    def _places(self, batch: Batch) -> Tensor:
        return batch.gold * self.counts.shape[1] + batch.kinds

    @torch.no_grad()
    def remember(self, batch: Batch, points: Tensor) -> None:
        """Store these examples' new points, and update their senses' sums."""
        rounded = points.half()
        change = rounded.float() - self.points[batch.targets].float()
        self.points[batch.targets] = rounded
        self.sums.flatten(0, 1).index_add_(0, self._places(batch), change)

    @torch.no_grad()
    def recount(self, batches: Iterable[Batch]) -> None:
        """Recompute the sums, the counts and the neighbours' means from the stored points."""
        self.sums.zero_()
        self.counts.zero_()
        for batch in batches:
            places, points = self._places(batch), self.points[batch.targets].float()
            self.sums.flatten(0, 1).index_add_(0, places, points)
            self.counts.view(-1).index_add_(0, places, points.new_ones(len(places)))
        own = functional.normalize(self._own(self.sums, self.counts)[0], dim=1)
        for number, links in enumerate(self._links):
            labels, others = links.to(own.device)
            self.neighbours[:, number] = means_by(own[others], labels, len(own))

    def _own(self, sums: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
        """The weighted sum of each kind's mean, and the sum of the weights."""
        at_least_one = counts.clamp(min=1)
        weights = self.trust.exp() * at_least_one**self.growth * (counts > 0)
        return ((weights / at_least_one)[:, None] @ sums)[:, 0], weights.sum(1)

    def _senses(self, labels: Tensor, sums: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
        """The senses' unit vectors, and the features from which their priors are computed."""
        own, weight = self._own(sums, counts)
        vectors = own + self.relation_weights @ self.neighbours[labels].float()
        agreement = own.detach().norm(dim=1) / (weight.detach() + 1e-6)
        cues = torch.cat([counts.log1p(), (counts > 0).float(), agreement[:, None]], 1)
        return functional.normalize(vectors, dim=1, eps=1e-3), cues

    def _left_out(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each target's candidates, as they would be without that target."""
        owners, labels = batch.pair_targets, batch.pair_labels
        kinds = batch.kinds[owners, None]
        every_kind = torch.arange(self.counts.shape[1], device=kinds.device)
        is_own = (labels == batch.gold[owners])[:, None]
        counted = (is_own & (every_kind == kinds)).float()
        own_points = self.points[batch.targets[owners]].float()
        sums = self.sums[labels].addcmul_(counted[:, :, None], own_points[:, None], value=-1)
        # A gloss's words and its whole are one sentence, so they go together.
        same_gloss = is_own & (kinds < FIRST_CORPUS) & (every_kind < FIRST_CORPUS)
        return self._senses(labels, sums, (self.counts[labels] - counted) * ~same_gloss)

    def loss(self, points: Tensor, batch: Batch) -> Tensor:
        senses, cues = self._left_out(batch)
        kinds = functional.one_hot(batch.kinds.long(), len(self.trust)).float()
        sharpness = kinds @ self.log_sharpness.exp()
        biases = pair_products(kinds @ self.bias_weights, cues, batch)
        scores = pair_products(points * sharpness[:, None], senses, batch) + biases
        return gold_losses(scores, batch).mean()

    @torch.no_grad()
    def classifier(self, kind: int, prior: float) -> LinearClassifier:
        """The prototypes for targets of source `kind`. `prior` scales the frequency bias."""
        n_kinds = len(self.trust)
        bias_weights = self.bias_weights[kind].clone()
        bias_weights[: 2 * n_kinds] *= prior
        vectors, biases = [], []
        for labels in torch.arange(len(self.sums), device=self.sums.device).split(
            _EXPORTED_AT_ONCE
        ):
            senses, cues = self._senses(labels, self.sums[labels], self.counts[labels])
            vectors.append(as_array(senses))
            biases.append(as_array(cues @ bias_weights))
        scales = np.full(len(self.sums), float(self.log_sharpness[kind].exp()), np.float32)
        return LinearClassifier(np.concatenate(vectors), scales, np.concatenate(biases))
