"""What explaining a decision gives back."""

from dataclasses import asdict, dataclass
from typing import Any

from polyseme.base.results import Prediction


@dataclass(frozen=True, slots=True)
class SenseScore:
    """`score` is the atoms' contributions, plus the sense's `prior`, plus a `remainder`."""

    sense: str
    name: str | None
    definition: str | None
    score: float
    prior: float = 0.0
    remainder: float = 0.0


@dataclass(frozen=True, slots=True)
class AtomEvidence:
    """`contributions` has what this atom adds to the score of each of the compared senses."""

    atom: int
    activation: float
    contributions: tuple[float, ...]
    stands_for: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Explanation:
    """The two best `senses`, and every active atom, the most decisive first.

    Both are empty if the word has fewer than two senses.
    """

    target: Prediction
    senses: tuple[SenseScore, ...]
    atoms: tuple[AtomEvidence, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"target": self.target.to_dict()}
