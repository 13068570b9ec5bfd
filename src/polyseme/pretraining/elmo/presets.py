"""Settings for training ELMo."""

from dataclasses import dataclass, replace
from typing import Literal

from polyseme.base.errors import InputError
from polyseme.encoders.elmo.architecture import Architecture


@dataclass(frozen=True)
class Training:
    """`batch_size` is for each process. `words`, if given, is the budget instead of `epochs`."""

    architecture: Architecture
    vocabulary_size: int
    batch_size: int
    negatives: int
    optimiser: Literal["adagrad", "adam"]
    learning_rate: float
    epochs: int = 3
    words: int | None = None
    unroll: int = 20
    dropout: float = 0.1
    largest_gradient: float = 10.0
    seed: int = 0


PRESETS = {
    # Adagrad's first steps are so cautious that a short run would end before they paid off.
    "small": Training(
        Architecture(
            cell_dim=512,
            projection_dim=128,
            filters=((1, 16), (2, 16), (3, 32), (4, 64), (5, 128)),
            n_highways=1,
        ),
        vocabulary_size=50_000,
        batch_size=64,
        negatives=1024,
        optimiser="adam",
        learning_rate=0.004,
    ),
    # Kutuzov and Kuzmenko (2019). They give no size of vocabulary.
    "paper": Training(
        Architecture(cell_dim=2048),
        vocabulary_size=100_000,
        batch_size=192,
        negatives=4096,
        optimiser="adagrad",
        learning_rate=0.2,
    ),
}


def preset(
    name: str, *, words: int | None = None, batch_size: int | None = None, seed: int = 0
) -> Training:
    if name not in PRESETS:
        raise InputError(f"Unknown preset '{name}'. Choose {' or '.join(PRESETS)}.")
    chosen = PRESETS[name]
    return replace(chosen, words=words, batch_size=batch_size or chosen.batch_size, seed=seed)
