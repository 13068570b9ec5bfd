"""What a run will cost, before it starts."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from polyseme.base.errors import ResourceError
from polyseme.encoders.layerwise import Layers, LayerwiseEncoder
from polyseme.experiments.berend2020.features import NON_ZERO_TOKENS
from polyseme.experiments.berend2020.store import StoredCorpus
from polyseme.experiments.berend2020.study import PARTS, Unit

# On one AVX2 core, bert-base (85 million weights in its layers) reads 525 subwords a second in
# int8 and 360 in fp32, and 2,200 vectors a second are coded with 3,000 atoms of 768 numbers.
_WEIGHTS_A_SECOND = {"int8": 525 * 85e6, "fp32": 360 * 85e6}
_ATOM_NUMBERS_A_SECOND = 2200 * 3000 * 768
_WEIGHTS_IN_A_SQUARE = 12


@dataclass(frozen=True)
class Cost:
    """`core_seconds` is a rough figure for CPUs."""

    units: int
    subwords: int
    vectors: int
    n_bytes: int
    core_seconds: float

    def describe(self, threads: int, device: str) -> str:
        minutes = self.core_seconds / threads / 60
        time = f"{minutes / 60:.0f} h" if minutes >= 120 else f"{max(minutes, 1):.0f} min"
        return (
            f"To do: {self.units} unit(s), with {self.subwords:,} subwords to encode, up to "
            f"{self.vectors:,} vectors to code and {self.n_bytes / 1e9:.1f} GB to cache. "
            f"Roughly {time} on {threads} CPU thread(s)"
            f"{'' if device == 'cpu' else f', and less on {device}'}."
        )


def layers_wanted(units: Sequence[Unit]) -> dict[str, list[Layers]]:
    """For each corpus that the units read, the groups of layers that they read it in."""
    wanted: dict[str, set[Layers]] = {}
    for unit in units:
        for name in PARTS[unit.part]:
            wanted.setdefault(name, set()).add(unit.layers)
    return {name: sorted(groups) for name, groups in wanted.items()}


def estimate(
    units: Sequence[Unit], stored: Mapping[str, StoredCorpus], encoder: LayerwiseEncoder
) -> Cost:
    left = [stored[name].outstanding(groups) for name, groups in layers_wanted(units).items()]
    subwords, n_bytes = map(sum, zip(*left, strict=True))
    labelled = {name: len(own.corpus.labelled) for name, own in stored.items()}
    sample = len(stored["semcor"].corpus.sample)
    codings = [(atoms, sample) for _, atoms in {(unit.layers, unit.atoms) for unit in units}]
    for unit in units:
        # Tagging needs SemCor for the atoms alone.
        names = PARTS[unit.part][1:] if unit.part == "pos" else PARTS[unit.part]
        counted = min(NON_ZERO_TOKENS, sample) if unit.part == "layers" else 0
        codings.append((unit.atoms, counted + sum(labelled[name] for name in names)))
    weights = _WEIGHTS_IN_A_SQUARE * encoder.depth * encoder.dim**2
    seconds = subwords * weights / _WEIGHTS_A_SECOND[encoder.settings.precision]
    seconds += sum(atoms * n for atoms, n in codings) * encoder.dim / _ATOM_NUMBERS_A_SECOND
    return Cost(len(units), subwords, sum(n for _, n in codings), n_bytes, seconds)


def check_room(cost: Cost, stored: StoredCorpus) -> None:
    if (free := shutil.disk_usage(stored.folder).free) < cost.n_bytes:
        raise ResourceError(
            f"{stored.folder.parent} has {free / 1e9:.1f} GB free, and the vectors need "
            f"{cost.n_bytes / 1e9:.1f}. Ask for fewer --layers, or move the cache with "
            "POLYSEME_CACHE."
        )
