"""The shape of an ELMo network, and its form in options.json."""

from dataclasses import dataclass
from typing import Any, Self

from polyseme.base.errors import ModelError

# 256 bytes and five markers. Options for inference say 262, counting a row that is not stored.
N_CHARACTERS = 261


@dataclass(frozen=True)
class Architecture:
    """`filters` are pairs of a width and a count. The defaults are Peters et al.'s."""

    cell_dim: int = 4096
    projection_dim: int = 512
    n_layers: int = 2
    cell_clip: float | None = 3.0
    projection_clip: float | None = 3.0
    skips: bool = True
    character_dim: int = 16
    filters: tuple[tuple[int, int], ...] = (
        (1, 32), (2, 32), (3, 64), (4, 128), (5, 256), (6, 512), (7, 1024),
    )  # fmt: skip
    n_highways: int = 2
    activation: str = "relu"
    word_length: int = 50

    @property
    def n_filters(self) -> int:
        return sum(count for _, count in self.filters)

    @property
    def widest_filter(self) -> int:
        return max(width for width, _ in self.filters)

    def to_options(self) -> dict[str, Any]:
        return {
            "bidirectional": True,
            "char_cnn": {
                "activation": self.activation,
                "embedding": {"dim": self.character_dim},
                "filters": [list(bank) for bank in self.filters],
                "max_characters_per_token": self.word_length,
                "n_characters": N_CHARACTERS + 1,
                "n_highway": self.n_highways,
            },
            "lstm": {
                "cell_clip": self.cell_clip,
                "dim": self.cell_dim,
                "n_layers": self.n_layers,
                "proj_clip": self.projection_clip,
                "projection_dim": self.projection_dim,
                "use_skip_connections": self.skips,
            },
        }

    @classmethod
    def from_options(cls, options: dict[str, Any], source: str) -> Self:
        try:
            cnn, lstm = options["char_cnn"], options["lstm"]
            if cnn["n_characters"] not in (N_CHARACTERS, N_CHARACTERS + 1):
                raise ValueError(f"n_characters is {cnn['n_characters']}, not 261 or 262")
            if cnn["activation"] not in ("relu", "tanh"):
                raise ValueError(f"the activation is '{cnn['activation']}', not relu or tanh")
            architecture = cls(
                cell_dim=_size(lstm["dim"]),
                projection_dim=_size(lstm["projection_dim"]),
                n_layers=_size(lstm.get("n_layers", 1)),
                cell_clip=float(lstm.get("cell_clip") or 0) or None,
                projection_clip=float(lstm.get("proj_clip") or 0) or None,
                skips=bool(lstm.get("use_skip_connections")),
                character_dim=_size(cnn["embedding"]["dim"]),
                filters=tuple((_size(width), _size(count)) for width, count in cnn["filters"]),
                n_highways=int(cnn.get("n_highway") or 0),
                activation=cnn["activation"],
                word_length=_size(cnn["max_characters_per_token"]),
            )
            if architecture.word_length < max(architecture.widest_filter, 3):
                raise ValueError("max_characters_per_token is too small for the filters")
        except KeyError as error:
            raise ModelError(f"{source}: not ELMo's options, as {error} is missing.") from None
        except (AttributeError, TypeError, ValueError) as error:
            raise ModelError(f"{source}: these options cannot be used ({error}).") from None
        return architecture


def _size(value: object) -> int:
    if not isinstance(value, int) or value < 1:
        raise ValueError(f"{value!r} is not a size")
    return value
