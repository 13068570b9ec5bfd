"""ELMo with the softmax that trains it."""

import logging
import math
from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from polyseme.encoders.elmo.network import Elmo, LstmStack
from polyseme.pretraining.elmo.batches import ElmoBatch, Negatives
from polyseme.pretraining.elmo.presets import Training

logger = logging.getLogger(__name__)


class _Unrolled(nn.Module):
    """The LSTMs over one batch, from tensors to tensors, as a CUDA graph requires."""

    def __init__(self, lstm: LstmStack, settings: Training) -> None:
        super().__init__()
        self.lstm, self._settings = lstm, settings

    def forward(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """`state` is (n_layers, 2, rows, projection_dim + cell_dim)."""
        dim, dropout = inputs.shape[2], self._settings.dropout if self.training else 0.0
        states = [(layer[..., :dim], layer[..., dim:]) for layer in state]
        sizes = [state.shape[2]] * self._settings.unroll
        outputs, states = self.lstm(inputs, sizes, states, dropout)
        top = functional.dropout(outputs[-1], dropout, self.training)
        return top, torch.stack([torch.cat(layer, dim=2) for layer in states]).detach()


class LanguageModel(nn.Module):
    """One softmax serves both directions."""

    def __init__(self, settings: Training, vocabulary_size: int) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(settings.seed)
        dim = settings.architecture.projection_dim
        self.elmo = Elmo(settings.architecture).initialise(generator)
        self.unrolled = _Unrolled(self.elmo.lstm, settings)
        self.weight = nn.Parameter(
            torch.randn(vocabulary_size, dim, generator=generator) / dim**0.5
        )
        self.bias = nn.Parameter(torch.zeros(vocabulary_size, 1))
        self._settings = settings

    def zero_state(self, rows: int) -> Tensor:
        return torch.stack([torch.cat(layer, dim=2) for layer in self.elmo.zero_states(rows)])

    def capture_graph(self) -> None:
        """A batch is over a thousand small kernels, which take longer to launch than to run."""
        rows, dim = self._settings.batch_size, self.weight.shape[1]
        inputs = self.weight.new_zeros(2, self._settings.unroll * rows, dim).requires_grad_()
        try:
            torch.cuda.make_graphed_callables(self.unrolled, (inputs, self.zero_state(rows)))
        except RuntimeError as error:
            logger.warning("Training will be slower, as no CUDA graph could be made: %s", error)

    def forward(
        self, batch: ElmoBatch, negatives: Negatives, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The mean loss of the sampled softmax, and the state for the next batch."""
        top, state = self._top(batch, state)
        words = torch.cat([batch.targets, negatives.words], dim=1)
        sizes = [batch.targets.shape[1], negatives.words.shape[1]]
        biases = functional.embedding(words, self.bias)[..., 0]
        biases = biases - self._log_expected_counts(words, negatives.draws)
        true_bias, false_bias = biases.split(sizes, dim=1)
        true_weight, false_weight = functional.embedding(words, self.weight).split(sizes, dim=1)
        true = (top * true_weight).sum(dim=2) + true_bias
        false = torch.baddbmm(false_bias[:, None], top, false_weight.mT)
        false = false.masked_fill(batch.targets[..., None] == negatives.words[:, None], -1e9)
        return functional.softplus(false.logsumexp(dim=2) - true).mean(), state

    @torch.no_grad()
    def perplexity(self, batches: Iterable[tuple[ElmoBatch, Tensor]], state: Tensor) -> float:
        """Perplexity by the full softmax, in both directions. Every row starts from `state`."""
        self.eval()
        losses = []
        for batch, counts in batches:
            rows = len(counts) // self._settings.unroll
            top, state = self._top(batch, state.expand(-1, -1, rows, -1))
            logits = functional.linear(top[:, counts], self.weight, self.bias[:, 0]).flatten(0, 1)
            targets = batch.targets[:, counts].flatten()
            losses.append(functional.cross_entropy(logits, targets, reduction="none"))
        self.train()
        return float(torch.cat(losses).mean().exp())

    def _top(self, batch: ElmoBatch, state: Tensor) -> tuple[Tensor, Tensor]:
        inputs = functional.embedding(batch.inputs, self.elmo.words(batch.spellings))
        top, state = self.unrolled(inputs, state)
        # A graph writes its next results over these.
        return top, state.detach().clone()

    def _log_expected_counts(self, words: Tensor, draws: Tensor) -> Tensor:
        probabilities = torch.log1p(1 / (words + 1)) / math.log1p(len(self.weight))
        return torch.log(-torch.expm1(draws * torch.log1p(-probabilities)))
