"""Checkpoints, from which an interrupted run resumes with the same result."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import h5py
import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from polyseme.base.errors import ModelError
from polyseme.base.files import staged


@dataclass
class Progress:
    """`seconds` count training alone. `perplexities` are pairs of words read and perplexity."""

    step: int = 0
    seconds: float = 0.0
    perplexities: list[tuple[int, float]] = field(default_factory=list)


def save_checkpoint(
    path: Path, model: nn.Module, optimiser: Optimizer, states: Tensor, progress: Progress
) -> None:
    """`states` are the LSTMs', of every process."""
    with staged(path) as scratch, h5py.File(scratch, "w") as stored:
        stored["progress"] = json.dumps(asdict(progress))
        stored["states"] = states.cpu().numpy()
        for name, parameter in model.named_parameters():
            stored[f"weights/{name}"] = parameter.detach().cpu().numpy()
            for key, value in optimiser.state[parameter].items():
                stored[f"optimiser/{name}/{key}"] = value.cpu().numpy()


def load_checkpoint(path: Path, model: nn.Module, optimiser: Optimizer) -> tuple[Tensor, Progress]:
    """Restores the model and the optimiser in place."""
    moments = {}
    try:
        with h5py.File(path, "r") as stored, torch.no_grad():
            for i, (name, parameter) in enumerate(model.named_parameters()):
                parameter.copy_(_tensor(stored[f"weights/{name}"]))
                moments[i] = {
                    key: _tensor(data) for key, data in stored[f"optimiser/{name}"].items()
                }
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
            return _tensor(stored["states"]), Progress(**json.loads(stored["progress"][()]))
    except (OSError, KeyError, RuntimeError, ValueError) as error:
        raise ModelError(
            f"{path}: the checkpoint is damaged ({error}). Delete it, and training starts again."
        ) from error


def _tensor(dataset: h5py.Dataset) -> Tensor:
    return torch.from_numpy(np.asarray(dataset))
