"""Follow the teacher, but leave the encoder able to tell a sentence's topic."""

from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn import functional

from polyseme.classifiers.linear import LinearClassifier
from polyseme.encoders.checkpoint import Checkpoint
from polyseme.encoders.torch_bert import bert_module
from polyseme.training.prototypes.batches import Batch
from polyseme.training.prototypes.network import SenseNetwork
from polyseme.training.prototypes.objectives import FromTeacher

# Closer to the teacher's points than an English student keeps, as rivals differ by language.
_NEARNESS = 6.0
# The check doubles the cost of a step, so only this share of the steps have it.
_CHECKED_SHARE, _TOPIC_WEIGHT = 1 / 10, 20.0


class KeepingTopics(FromTeacher):
    """Dictionaries and `induce` run the dropped top layers over the tuned ones, to get a topic.

    So the top's output is kept near to that of the encoder as it came.
    """

    def __init__(
        self, network: SenseNetwork, classifier: LinearClassifier, checkpoint: Checkpoint
    ) -> None:
        super().__init__(network, classifier, _NEARNESS)
        assert network.body
        tuned = network.body.bert.encoder.layer
        self.untuned = bert_module(checkpoint, checkpoint.config["num_hidden_layers"])
        self.untuned.requires_grad_(False)
        self.top = deepcopy(self.untuned.encoder)
        del self.top.layer[: len(tuned)]
        self._states = torch.zeros(0)
        network.body.bert.register_forward_hook(self._keep_states)

    def _keep_states(self, _: nn.Module, __: object, outputs: tuple[Tensor]) -> None:
        self._states = outputs[0]

    def loss(self, batch: Batch) -> Tensor:
        loss = super().loss(batch)
        is_checked = torch.rand(()) < _CHECKED_SHARE
        return loss + _TOPIC_WEIGHT * self._drift(batch) if is_checked else loss

    def _drift(self, batch: Batch) -> Tensor:
        assert batch.ids is not None and batch.mask is not None
        mask = batch.mask[:, None, None]
        wanted = self.untuned.eval()(input_ids=batch.ids.long(), attention_mask=mask)[0]
        given = self.top.eval()(self._states.float(), attention_mask=mask)[0]
        return 1 - functional.cosine_similarity(given[batch.mask], wanted[batch.mask]).mean()
