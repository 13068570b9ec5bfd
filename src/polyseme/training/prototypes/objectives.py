"""What a network is trained towards: the labels alone, or a teacher as well."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from polyseme.base.progress import stage
from polyseme.classifiers.linear import LinearClassifier
from polyseme.training.prototypes.batches import Batch
from polyseme.training.prototypes.choices import (
    gold_losses,
    log_chances,
    pair_products,
    sum_by_target,
)
from polyseme.training.prototypes.network import SenseNetwork
from polyseme.training.prototypes.prototypes import Prototypes
from polyseme.training.prototypes.reading import FIRST_CORPUS
from polyseme.training.prototypes.training_data import NO_CLASS

_TAGGING = 0.3
_NEARNESS = 2.0
# The distillation temperature. Softer probabilities show the student which wrong senses are near
# misses.
_SOFTENING = 2.0


class Objective(nn.Module):
    def __init__(self, network: SenseNetwork) -> None:
        super().__init__()
        self.network = network

    def loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def classifier(self) -> LinearClassifier:
        raise NotImplementedError

    def review(self, batches: Sequence[Batch]) -> None:
        """Read all the examples without training: before the first step, and after the last."""

    def refresh(self, batches: Sequence[Batch]) -> None:
        """Recompute the state that a checkpoint does not hold."""


def _treebank_loss(scores: Tensor, batch: Batch) -> Tensor:
    total = functional.cross_entropy(
        scores, batch.classes.long(), ignore_index=NO_CLASS, reduction="sum"
    )
    return total / ((batch.classes != NO_CLASS).sum() + 1)


class FromLabels(Objective):
    def __init__(self, network: SenseNetwork, prototypes: Prototypes, prior: float) -> None:
        super().__init__(network)
        self.prototypes, self._prior = prototypes, prior

    def loss(self, batch: Batch) -> Tensor:
        targets, words = self.network.vectors(batch)
        points = self.network.heads.points(targets)
        loss = self.prototypes.loss(points, batch) if len(points) else points.sum()
        self.prototypes.remember(batch, points)
        if words is None:
            return loss
        scores = self.network.heads.class_scores(words, batch.cues)
        return loss + _TAGGING * _treebank_loss(scores, batch)

    def classifier(self) -> LinearClassifier:
        return self.prototypes.classifier(FIRST_CORPUS, self._prior)

    def review(self, batches: Sequence[Batch]) -> None:
        with stage("Gathering the senses", len(batches)) as advance:
            for batch in batches:
                self.prototypes.remember(batch, self.network.points(batch))
                advance(1)
        self.refresh(batches)

    def refresh(self, batches: Sequence[Batch]) -> None:
        self.prototypes.recount(batches)


class FromTeacher(Objective):
    """Distillation: the student keeps the teacher's prototypes, and learns to match its points."""

    senses: Tensor
    biases: Tensor

    def __init__(
        self, network: SenseNetwork, classifier: LinearClassifier, nearness: float = _NEARNESS
    ) -> None:
        super().__init__(network)
        self._classifier, self._nearness = classifier, nearness
        senses = torch.from_numpy(classifier.weights * classifier.scales[:, None])
        self.register_buffer("senses", senses, persistent=False)
        self.register_buffer("biases", torch.tensor(classifier.biases), persistent=False)

    def loss(self, batch: Batch) -> Tensor:
        targets, words = self.network.vectors(batch)
        assert words is not None and batch.taught_classes is not None
        scores = self.network.heads.class_scores(words, batch.cues)
        chances = functional.normalize(batch.taught_classes.float(), p=1, dim=1)
        tagging = -(chances * scores.log_softmax(1)[:, : chances.shape[1]]).sum(1).mean()
        loss = _TAGGING * (tagging + _treebank_loss(scores, batch))
        return loss + self._sense_loss(targets, batch) if len(targets) else loss

    def _sense_loss(self, targets: Tensor, batch: Batch) -> Tensor:
        assert batch.taught_points is not None
        points = self.network.heads.points(targets)
        taught = functional.normalize(batch.taught_points.float(), dim=1)
        senses, biases = self.senses[batch.pair_labels], self.biases[batch.pair_labels]
        ours, theirs = (pair_products(own, senses, batch) + biases for own in (points, taught))
        wanted, given = (log_chances(scores / _SOFTENING, batch) for scores in (theirs, ours))
        divergence = sum_by_target(wanted.exp() * (wanted - given), batch) * _SOFTENING**2
        distance = 1 - (points * taught).sum(1)
        return (divergence + self._nearness * distance + gold_losses(ours, batch)).mean()

    def classifier(self) -> LinearClassifier:
        return self._classifier
