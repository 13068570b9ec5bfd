"""The HDF5 file of weights that bilm-tf writes and AllenNLP reads."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

import h5py
import numpy as np
import torch
from torch import Tensor

from polyseme.base.errors import ModelError
from polyseme.encoders.elmo.architecture import Architecture
from polyseme.encoders.elmo.network import Elmo


def _datasets(elmo: Elmo) -> Iterator[tuple[str, list[Tensor]]]:
    """Each dataset's name, with views of the parameters that are stacked in it."""
    words = dict(elmo.words.state_dict())
    yield "char_embed", [words["characters"]]
    for i in range(len(elmo.architecture.filters)):
        yield f"CNN/W_cnn_{i}", [words[f"banks.{i}.weight"][None]]
        yield f"CNN/b_cnn_{i}", [words[f"banks.{i}.bias"]]
    for i in range(elmo.architecture.n_highways):
        for branch in ("carry", "transform"):
            yield f"CNN_high_{i}/W_{branch}", [words[f"highways.{i}.{branch}.weight"]]
            yield f"CNN_high_{i}/b_{branch}", [words[f"highways.{i}.{branch}.bias"]]
    if "projection.weight" in words:
        yield "CNN_proj/W_proj", [words["projection.weight"]]
        yield "CNN_proj/b_proj", [words["projection.bias"]]
    for i, layer in enumerate(layer.state_dict() for layer in elmo.lstm.layers):
        stack = f"MultiRNNCell/Cell{i}/" if elmo.architecture.n_layers > 1 else ""
        for direction in (0, 1):
            cell = f"RNN_{direction}/RNN/{stack}LSTMCell"
            yield f"{cell}/W_0", [layer["from_input"][direction], layer["from_state"][direction]]
            yield f"{cell}/B", [layer["bias"][direction, 0]]
            yield f"{cell}/W_P_0", [layer["projection"][direction]]


def read_weights(file: IO[bytes], architecture: Architecture, source: str) -> Elmo:
    elmo = Elmo(architecture)
    try:
        with h5py.File(file, "r") as stored:
            for name, parts in _datasets(elmo):
                rows = [len(part) for part in parts]
                expected = (sum(rows), *parts[0].shape[1:])
                if (found := getattr(stored.get(name), "shape", None)) != expected:
                    raise ModelError(
                        f"{source}: {name} is {f'of shape {found}' if found else 'missing'}, but "
                        f"the options call for {expected}. Are they of the same model?"
                    )
                values = torch.from_numpy(np.asarray(stored[name], np.float32))
                for part, piece in zip(parts, values.split(rows), strict=True):
                    part.copy_(piece)
    except (OSError, KeyError, RuntimeError) as error:
        raise ModelError(f"{source}: not an HDF5 file, or a damaged one ({error}).") from error
    return elmo


def write_weights(elmo: Elmo, path: Path) -> None:
    with h5py.File(path, "w") as stored:
        for name, parts in _datasets(elmo):
            stored.create_dataset(name, data=torch.cat(parts).cpu().numpy())
