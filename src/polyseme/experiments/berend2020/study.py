"""What to reproduce, and the units of work that it falls into."""

from dataclasses import dataclass

from polyseme.base.errors import InputError
from polyseme.encoders.checkpoint import resolve_layers
from polyseme.encoders.layerwise import Layers
from polyseme.experiments.berend2020 import paper
from polyseme.training.sources import SAMPLE_TOKENS

SPLITS = ("train", "dev", "test")
TREEBANK_FILES = tuple(f"{name.lower()}-{split}" for name in paper.TABLE_2 for split in SPLITS)
# Each part, in the order of running, and the corpora whose vectors it reads.
PARTS = {
    "senses": ("semcor", "glosses", "wngc", "ALL"),
    "pos": ("semcor", *TREEBANK_FILES),
    "layers": ("semcor", "ALL"),
    "ablations": ("semcor", "glosses", "wngc", "ALL"),
}


@dataclass(frozen=True)
class Scale:
    """The size of a run: the atoms' `sample` of SemCor tokens, and the `sentences` of a corpus."""

    encoder: str
    atoms: tuple[int, ...]
    sample: int
    sentences: int | None
    layer_step: int


FULL = Scale(paper.ENCODER, paper.ATOMS, SAMPLE_TOKENS, None, 1)
QUICK = Scale("sentence-transformers/all-MiniLM-L6-v2", (150, 200, 300), 24_000, 1200, 3)


@dataclass(frozen=True)
class Unit:
    """Work on the mean of some layers, whose result is saved as soon as it is known."""

    part: str
    layers: Layers
    atoms: int

    @property
    def name(self) -> str:
        return f"{self.part}/layer-{layers_name(self.layers)}/atoms-{self.atoms}"


def layers_name(layers: Layers) -> str:
    return str(layers[0]) if len(layers) == 1 else f"{layers[0]}-{layers[-1]}"


@dataclass(frozen=True)
class BerendStudy:
    """What to reproduce. `layers` are tried one by one. None leaves a choice to the scale."""

    parts: tuple[str, ...] = tuple(PARTS)
    encoder: str | None = None
    layers: Layers | None = None
    precision: str = "int8"
    quick: bool = False

    def __post_init__(self) -> None:
        if unknown := [part for part in self.parts if part not in PARTS]:
            raise InputError(f"Unknown part '{unknown[0]}'. Choose from: {', '.join(PARTS)}.")
        if self.layers is not None and set(self.parts) == {"senses"}:
            raise InputError("--layers cannot be used with --part senses, which sweeps no layers.")

    @property
    def scale(self) -> Scale:
        return QUICK if self.quick else FULL

    def units(self, depth: int, encoder_name: str) -> list[Unit]:
        every = tuple(range(0, depth + 1, self.scale.layer_step))
        swept = resolve_layers(self.layers or every, depth, encoder_name)
        top = resolve_layers(None, depth, encoder_name)
        return [
            Unit(part, layers, atoms)
            for part in PARTS
            if part in self.parts
            for layers in ([top] if part == "senses" else [(layer,) for layer in swept])
            for atoms in (self.scale.atoms if part == "layers" else self.scale.atoms[-1:])
        ]
