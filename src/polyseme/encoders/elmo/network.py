"""ELMo's network. Vectors are rows, `y = xW + b`, and gates are in TensorFlow's order."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from polyseme.encoders.elmo.architecture import N_CHARACTERS, Architecture

# A layer's output and cell: (2, batch, projection_dim) and (2, batch, cell_dim).
State = tuple[Tensor, Tensor]


def _zeros(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(shape))


class Affine(nn.Module):
    def __init__(self, n_inputs: int, n_outputs: int) -> None:
        super().__init__()
        self.weight, self.bias = _zeros(n_inputs, n_outputs), _zeros(n_outputs)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.weight)


class Highway(nn.Module):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.carry, self.transform = Affine(dim, dim), Affine(dim, dim)

    def forward(self, inputs: Tensor) -> Tensor:
        # Despite its name, the carry gate lets the transformed branch through.
        return torch.lerp(inputs, self.transform(inputs).relu(), self.carry(inputs).sigmoid())


class FilterBank(nn.Module):
    def __init__(self, width: int, character_dim: int, count: int) -> None:
        super().__init__()
        self.weight, self.bias = _zeros(width, character_dim, count), _zeros(count)

    def forward(self, characters: Tensor) -> Tensor:
        """Each filter's maximum over (n_words, length, character_dim).

        A product of windows, as cuDNN would plan a convolution anew for each number of words.
        """
        width, dim, _ = self.weight.shape
        windows = characters.flatten(1).unfold(1, width * dim, dim).contiguous()
        responses = windows @ self.weight.flatten(0, 1)
        # `amax` is quicker, but `max` remembers the positions that the gradient needs.
        peaks = responses.max(dim=1).values if responses.requires_grad else responses.amax(dim=1)
        return peaks + self.bias


class WordEncoder(nn.Module):
    """Character ids (n_words, length) to vectors (n_words, projection_dim), with no context."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.characters = _zeros(N_CHARACTERS, shape.character_dim)
        self.banks = nn.ModuleList(
            FilterBank(width, shape.character_dim, count) for width, count in shape.filters
        )
        self.activation = nn.ReLU() if shape.activation == "relu" else nn.Tanh()
        self.highways = nn.Sequential(*(Highway(shape.n_filters) for _ in range(shape.n_highways)))
        self.projection = (
            nn.Identity()
            if shape.n_filters == shape.projection_dim
            else Affine(shape.n_filters, shape.projection_dim)
        )

    def forward(self, spellings: Tensor) -> Tensor:
        characters = functional.embedding(spellings.long(), self.characters)
        features = self.activation(torch.cat([bank(characters) for bank in self.banks], dim=1))
        vectors: Tensor = self.projection(self.highways(features))
        return vectors


class LstmLayer(nn.Module):
    """Both directions at once, along the first axis. `torch.nn.LSTM` cannot clip."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        dim, cells = shape.projection_dim, shape.cell_dim
        self.from_input, self.from_state = _zeros(2, dim, 4 * cells), _zeros(2, dim, 4 * cells)
        self.bias = _zeros(2, 1, 4 * cells)
        self.projection = _zeros(2, cells, dim)
        # TensorFlow adds 1 to the forget gate, and does not store it.
        self.forget_bias: Tensor
        forget_bias = torch.tensor([0.0, 0.0, 1.0, 0.0]).repeat_interleave(cells)
        self.register_buffer("forget_bias", forget_bias, persistent=False)
        self._cell_clip, self._projection_clip = shape.cell_clip, shape.projection_clip

    def forward(self, inputs: Tensor, sizes: Sequence[int], state: State) -> tuple[Tensor, State]:
        """`inputs` (2, sum(sizes), dim) are packed: step t holds the first `sizes[t]` rows.

        Returns the outputs, packed alike, and each row's state after its own last step.
        """
        output, cell = state
        outputs: list[Tensor] = []
        ended: list[State] = []
        driven = torch.baddbmm(self.bias + self.forget_bias, inputs, self.from_input)
        for size, drive in zip(sizes, driven.split(list(sizes), dim=1), strict=True):
            if size < output.shape[1]:
                ended.append((output[:, size:], cell[:, size:]))
                output, cell = output[:, :size], cell[:, :size]
            admit, candidate, keep, emit = drive.baddbmm(output, self.from_state).chunk(4, dim=2)
            cell = torch.addcmul(keep.sigmoid() * cell, admit.sigmoid(), candidate.tanh())
            cell = _clipped(cell, self._cell_clip)
            output = (emit.sigmoid() * cell.tanh()).bmm(self.projection)
            output = _clipped(output, self._projection_clip)
            outputs.append(output)
        last_outputs, last_cells = zip((output, cell), *reversed(ended), strict=True)
        return torch.cat(outputs, 1), (torch.cat(last_outputs, 1), torch.cat(last_cells, 1))


def _clipped(values: Tensor, limit: float | None) -> Tensor:
    # The gradient of `hardtanh` is one kernel, where that of `clamp` is four.
    return values if limit is None else functional.hardtanh(values, -limit, limit)


class LstmStack(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.layers = nn.ModuleList(LstmLayer(shape) for _ in range(shape.n_layers))
        self._skips = shape.skips

    def forward(
        self, inputs: Tensor, sizes: Sequence[int], states: Sequence[State], dropout: float = 0.0
    ) -> tuple[list[Tensor], list[State]]:
        """The outputs and last states of as many layers as there are `states`."""
        outputs: list[Tensor] = []
        last_states = []
        for layer, state in zip(self.layers, states, strict=False):
            inputs = functional.dropout(inputs, dropout, training=dropout > 0)
            output, last_state = layer(inputs, sizes, state)
            inputs = output + inputs if self._skips and outputs else output
            outputs.append(inputs)
            last_states.append(last_state)
        return outputs, last_states


class Elmo(nn.Module):
    """Every weight is zero until it is loaded or initialised."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.words = WordEncoder(architecture)
        self.lstm = LstmStack(architecture)

    @property
    def device(self) -> torch.device:
        return self.words.characters.device

    def zero_states(self, batch_size: int) -> list[State]:
        shape = self.architecture
        return [
            (
                torch.zeros(2, batch_size, shape.projection_dim, device=self.device),
                torch.zeros(2, batch_size, shape.cell_dim, device=self.device),
            )
            for _ in range(shape.n_layers)
        ]

    @torch.no_grad()
    def initialise(self, generator: torch.Generator) -> Self:
        """Random weights, distributed as bilm-tf's."""
        self.words.characters.uniform_(-1, 1, generator=generator)
        for module in self.modules():
            if isinstance(module, FilterBank):
                module.weight.uniform_(-0.05, 0.05, generator=generator)
            elif isinstance(module, Affine):
                module.weight.normal_(0, len(module.weight) ** -0.5, generator=generator)
            elif isinstance(module, Highway):
                module.carry.bias.fill_(-2)
            elif isinstance(module, LstmLayer):
                _, cells, dim = module.projection.shape
                gate_limit, limit = (6 / (2 * dim + 4 * cells)) ** 0.5, (6 / (cells + dim)) ** 0.5
                module.from_input.uniform_(-gate_limit, gate_limit, generator=generator)
                module.from_state.uniform_(-gate_limit, gate_limit, generator=generator)
                module.projection.uniform_(-limit, limit, generator=generator)
        return self
