"""Learn to weigh the cues: which sense is meant, and whether any is."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from polyseme.base.products import Matrix
from polyseme.definitions.cues import RANK_CUE, SYNSET_CUES
from polyseme.definitions.weights import Perceptron, choice_inputs, fit_inputs, probabilities_of
from recipes.definitions.material import ABBREVIATIONS
from recipes.definitions.settings import DefinitionSettings
from recipes.definitions.trials import CueTable

# Several small networks are trained apart, and their mean is one wider network.
_N_NETWORKS, _HIDDEN_UNITS = 3, 32
_STEPS, _BATCH = 600, 256
_LEARNING_RATE, _DECAY = 5e-3, 1.0
_RANK_BIAS, _SYNSET_BIAS = 0.7, -0.5
# Phrases that share their initials by chance are easier to tell apart than one field's are. Their
# scores are multiplied by this in training, so the network learns to give milder ones.
_EASE_OF_ABBREVIATIONS = 1.5

Loss = Callable[[nn.Module, torch.Tensor, torch.Tensor], torch.Tensor]
"""From the network, all the standardised rows, and the numbers of a batch's tables."""


def train_choice(tables: Sequence[CueTable], settings: DefinitionSettings) -> Perceptron:
    sizes = torch.tensor([len(table.cues) for table in tables])
    starts, right = sizes.cumsum(0) - sizes, torch.tensor([table.right for table in tables])
    biases = settings.sampling_bias * torch.from_numpy(
        np.concatenate(list(map(_sampling_bias, tables)))
    )
    is_easy = torch.tensor([table.word.dictionary == ABBREVIATIONS for table in tables])
    ease = torch.where(is_easy, _EASE_OF_ABBREVIATIONS, 1).repeat_interleave(sizes)

    def loss(network: nn.Module, rows: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
        places = torch.arange(int(sizes[batch].max()))
        is_sense = places < sizes[batch, None]
        senses = (starts[batch, None] + places)[is_sense]
        scores = network(rows.index_select(0, senses))[:, 0] * ease[senses] + biases[senses]
        padded = torch.full(is_sense.shape, -torch.inf).masked_scatter(is_sense, scores)
        return functional.cross_entropy(padded, right[batch])

    choice = _trained(np.concatenate([choice_inputs(it.cues) for it in tables]), tables, loss)
    return Perceptron(choice.hidden, settings.boldness * choice.output)


def _sampling_bias(table: CueTable) -> Matrix:
    """A dictionary illustrates its rare senses about as often as its common ones, and a text does
    not. This term accounts for that in training, so that the weights are right for text.
    """
    cues = table.cues
    bias = _RANK_BIAS * cues[:, RANK_CUE] + _SYNSET_BIAS * cues[:, SYNSET_CUES].mean(axis=1)
    return np.asarray(np.zeros_like(bias) if table.word.running_text else bias)


def train_fit(tables: Sequence[CueTable], choice: Perceptron) -> Perceptron:
    """About half of the tables lack the right sense, so the output is a ratio of likelihoods."""
    fits = torch.tensor([[float(table.right is not None)] for table in tables])

    def loss(network: nn.Module, rows: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(network(rows[batch]), fits[batch])

    inputs = [fit_inputs(t.cues, probabilities_of(choice(choice_inputs(t.cues)))) for t in tables]
    return _trained(np.concatenate(inputs), tables, loss)


def _shares(tables: Sequence[CueTable]) -> torch.Tensor:
    """How often each is drawn. A large dictionary counts for more than a small one, but less than
    its size.
    """
    counts = Counter(table.word.dictionary for table in tables)
    return torch.tensor([counts[table.word.dictionary] ** -0.5 for table in tables])


def _trained(inputs: Matrix, tables: Sequence[CueTable], loss: Loss) -> Perceptron:
    torch.manual_seed(0)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
    rows, shares = torch.from_numpy((inputs - mean) / spread), _shares(tables)
    networks = [_network(rows, shares, loss) for _ in range(_N_NETWORKS)]
    weights = ([it.detach().numpy() for it in network.parameters()] for network in networks)
    firsts, first_biases, seconds, second_biases = zip(*weights, strict=True)
    first = np.vstack(firsts) / spread
    hidden = np.vstack([first.T, np.hstack(first_biases) - first @ mean])
    return Perceptron(hidden, np.vstack([np.hstack(seconds).T, sum(second_biases)]) / _N_NETWORKS)


def _network(rows: torch.Tensor, shares: torch.Tensor, loss: Loss) -> nn.Module:
    hidden, output = nn.Linear(rows.shape[1], _HIDDEN_UNITS), nn.Linear(_HIDDEN_UNITS, 1)
    network = nn.Sequential(hidden, nn.ReLU(), output)
    optimiser = torch.optim.AdamW(
        network.parameters(), _LEARNING_RATE, weight_decay=_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _STEPS)
    for batch in torch.multinomial(shares, _STEPS * _BATCH, True).view(_STEPS, _BATCH):
        optimiser.zero_grad()
        loss(network, rows, batch).backward()
        optimiser.step()
        schedule.step()
    return network
