"""The trainable network: an encoder, the projection to sense space, and the tagger."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from polyseme.base.products import Matrix
from polyseme.classifiers.projection import Projection
from polyseme.encoders.checkpoint import Checkpoint
from polyseme.encoders.torch_bert import bert_module
from polyseme.encoders.tuned import TunedWeights
from polyseme.finders.letter_case import N_CASE_CUES
from polyseme.finders.tagger import Tagger
from polyseme.training.prototypes.batches import Batch

# Not cuDNN, which plans anew for every shape of batch.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_TAGGER_UNITS = 128
# A rare 1 among hundreds of dense inputs would be learned too slowly.
_CUE_SIZE = 4


def as_array(tensor: Tensor) -> Matrix:
    return np.array(tensor.detach().float().cpu().numpy(), np.float32)


def _as_stored(tensor: Tensor) -> Matrix:
    return as_array(tensor.half())


def means_by(rows: Tensor, owners: Tensor, n_owners: int) -> Tensor:
    """The mean of each owner's rows, or zeros if it has none."""
    totals = rows.new_zeros(n_owners, rows.shape[1]).index_add(0, owners, rows)
    counts = rows.new_zeros(n_owners).index_add_(0, owners, rows.new_ones(len(owners)))
    return totals / counts.clamp(min=1)[:, None]


class _LowRank(nn.Module):
    """A frozen layer plus a trained difference of low rank (Hu et al. 2021)."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(rank, frozen.in_features) / frozen.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(rank, frozen.out_features))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        outputs = torch.addmm(self.frozen(rows), rows @ self.down.T, self.up)
        return torch.unflatten(outputs, 0, inputs.shape[:-1])


class Body(nn.Module):
    """The trainable encoder. It gives word vectors, as `TransformerEncoder` does.

    With no `rank` every weight is trained. With one, LoRA is applied to all but the lowest
    `n_frozen` layers. It computes in bfloat16 on a GPU.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        layers: tuple[int, ...],
        rank: int | None,
        dropout: float,
        *,
        n_frozen: int = 0,
    ) -> None:
        super().__init__()
        self._checkpoint, self._layers, self._rank = checkpoint, layers, rank
        self.bert: Any = bert_module(checkpoint, max(layers))
        for module in self.bert.modules():
            if isinstance(module, nn.Dropout):
                module.p = dropout
        if rank:
            self.bert.requires_grad_(False)
            for layer in self.bert.encoder.layer[n_frozen:]:
                for name, module in list(layer.named_modules()):
                    if isinstance(module, nn.Linear):
                        layer.set_submodule(name, _LowRank(module, rank))

    def forward(self, batch: Batch) -> Tensor:
        assert batch.ids is not None and batch.mask is not None
        assert batch.pieces is not None and batch.owners is not None
        device = batch.ids.device.type
        # A mask in this shape is used as it is, with no wait for the device to inspect it.
        mask = batch.mask[:, None, None]
        with torch.autocast(device, torch.bfloat16, device == "cuda"), sdpa_kernel(_ATTENTION):
            states = self.bert(
                input_ids=batch.ids.long(), attention_mask=mask, output_hidden_states=True
            ).hidden_states
        total = sum((states[layer].float() for layer in self._layers[1:]), states[self._layers[0]])
        pieces = total.flatten(0, 1).index_select(0, batch.pieces).float()
        return means_by(pieces, batch.owners, len(batch.words)) / len(self._layers)

    @torch.no_grad()
    def _usual_inputs(self, sample: Sequence[Batch]) -> dict[str, Matrix]:
        seen = defaultdict(list)

        def note(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
            rows = inputs[0].flatten(0, -2).float()
            # The markers at a sentence's ends are far out, and would pull a mean.
            seen[name].append(torch.stack([rows.median(0).values, rows.std(0, correction=0)]))

        hooks = [
            module.register_forward_pre_hook(partial(note, name))
            for name, module in self.bert.named_modules()
            if name.endswith(("self.query", "intermediate.dense"))
        ]
        for batch in sample:
            self.eval()(batch)
        for hook in hooks:
            hook.remove()
        return {name: as_array(torch.stack(own).mean(0)) for name, own in seen.items()}

    def export(self, sample: Sequence[Batch]) -> TunedWeights:
        """The tuned weights. The layers' inputs are measured on `sample`, for int8 quantisation."""
        if not self._rank:
            weights = {name: as_array(weight) for name, weight in self.bert.state_dict().items()}
            return TunedWeights.whole(weights, self._checkpoint)
        return TunedWeights.differences(
            {
                f"{name}.weight": (as_array(module.up), as_array(module.down))
                for name, module in self.bert.named_modules()
                if isinstance(module, _LowRank)
            },
            self._usual_inputs(sample),
        )


class Heads(nn.Module):
    """The projection to sense space, and the part-of-speech tagger.

    Both read standardised vectors. On export, the standardisation is folded into their weights.
    """

    mean: Tensor
    spread: Tensor

    def __init__(self, dim: int, sense_dim: int, n_classes: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(dim))
        self.register_buffer("spread", torch.ones(dim))
        self.projection = nn.Linear(dim, sense_dim)
        self.hidden = nn.Linear(dim + N_CASE_CUES, _TAGGER_UNITS)
        self.output = nn.Linear(_TAGGER_UNITS, max(n_classes, 1))

    @torch.no_grad()
    def start_from(self, vectors: Tensor, wanted: Tensor | None) -> None:
        """Initialise the projection: by regression on `wanted`, or else by half-whitened PCA."""
        self.mean.copy_(vectors.mean(0))
        self.spread.copy_(vectors.std(0, correction=0) + 1e-4)
        rows = self._scaled(vectors).cpu().double()
        variances, axes = torch.linalg.eigh(rows.T @ rows / len(rows))
        variances = variances.clamp(min=0) + 1e-2
        if wanted is None:
            weights = (axes / variances**0.25).T.flip(0)[: self.projection.out_features]
            bias = torch.zeros(len(weights))
        else:
            wanted = wanted.cpu().double() * wanted.shape[1] ** 0.5
            weights, bias = (
                (axes / variances @ axes.T @ rows.T @ wanted).T / len(rows),
                wanted.mean(0),
            )
        self.projection.weight.copy_(weights)
        self.projection.bias.copy_(bias)

    def _scaled(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) / self.spread

    def points(self, vectors: Tensor) -> Tensor:
        return functional.normalize(self.projection(self._scaled(vectors)), dim=1)

    def class_scores(self, vectors: Tensor, cues: Tensor) -> Tensor:
        inputs = torch.cat([self._scaled(vectors), cues.float() * _CUE_SIZE], 1)
        scores: Tensor = self.output(self.hidden(inputs).relu())
        return scores

    @torch.no_grad()
    def _unscaled(self, layer: nn.Linear) -> tuple[Matrix, Matrix]:
        dim = len(self.mean)
        weights = torch.cat(
            [layer.weight[:, :dim] / self.spread, layer.weight[:, dim:] * _CUE_SIZE], 1
        )
        weights = weights.half().float()
        return as_array(weights), as_array(layer.bias - weights[:, :dim] @ self.mean)

    def export_projection(self) -> Projection:
        return Projection(*self._unscaled(self.projection))

    def export_tagger(self, classes: Sequence[str]) -> Tagger:
        output = _as_stored(self.output.weight), as_array(self.output.bias)
        return Tagger(tuple(classes), *self._unscaled(self.hidden), *output)


class SenseNetwork(nn.Module):
    """The encoder and its heads. With no `body` it is frozen, and batches hold their vectors."""

    def __init__(self, body: Body | None, heads: Heads) -> None:
        super().__init__()
        self.body, self.heads = body, heads

    def vectors(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        """The vectors of the targets and, unless the encoder is frozen, of all the words."""
        if self.body is None:
            assert batch.vectors is not None
            return batch.vectors.float(), None
        words = self.body(batch)
        spans = words.index_select(0, batch.span_words)
        return means_by(spans, batch.span_targets, len(batch.targets)), words

    @torch.no_grad()
    def points(self, batch: Batch) -> Tensor:
        """The targets in sense space, without dropout."""
        was_training = self.training
        points = self.heads.points(self.eval().vectors(batch)[0])
        self.train(was_training)
        return points
