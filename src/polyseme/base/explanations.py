"""The results of `explain`."""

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
    own_name: str | None = None


@dataclass(frozen=True, slots=True)
class AtomEvidence:
    """`contributions` has what this atom adds to the score of each of the compared senses."""

    atom: int
    activation: float
    contributions: tuple[float, ...]
    stands_for: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Cue:
    """A word of the context. Without it, the best sense's lead would be less by `weight`."""

    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True, slots=True)
class NearExample:
    """One of the inventory's examples of a sense. `similarity` is a cosine."""

    sense: str
    text: str
    similarity: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """The two best `senses`, and the evidence between them, the most decisive first.

    All is empty if the word has fewer than two senses, and `atoms` if the model has none.
    """

    target: Prediction
    senses: tuple[SenseScore, ...]
    atoms: tuple[AtomEvidence, ...]
    cues: tuple[Cue, ...] = ()
    examples: tuple[NearExample, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"target": self.target.to_dict()}
