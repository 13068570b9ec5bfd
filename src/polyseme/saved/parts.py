"""Everything that a model consists of, apart from its encoder's original weights."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from polyseme.classifiers.calibration import Calibration
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.projection import Projection
from polyseme.classifiers.space import Atoms
from polyseme.encoders import EncoderSettings
from polyseme.encoders.tuned import TunedWeights
from polyseme.finders import FinderFactory
from polyseme.finders.scorer import Transformer
from polyseme.inventories import Inventory

if TYPE_CHECKING:
    from polyseme.sparse.coder import SparseCoder


@dataclass(frozen=True)
class Parts:
    """The parts of a model.

    The classifier reads the `projection`'s points, or else the `atoms`' sparse codes, or else the
    encoder's vectors. With a projection, the atoms serve only to explain. A sentence is encoded
    with up to `context` words of each of its neighbours. `card` is the model card, in Markdown.

    `space` names the shared sense space, if the projection leads there. `base` names the built-in
    model that supplies all but the inventory and the classifier. A model that `is_multilingual`
    also reads other languages, each with its own wordnet. `likeness` gives `fit` in a model of a
    user's own senses.
    """

    encoder: EncoderSettings
    method: str
    inventory: Inventory
    atoms: Atoms | None
    classifier: LinearClassifier
    calibration: Calibration
    finder_factory: FinderFactory | None
    card: str
    projection: Projection | None = None
    tuned: TunedWeights | None = None
    context: int = 0
    space: str | None = None
    base: str | None = None
    is_multilingual: bool = False
    likeness: LinearClassifier | None = None

    def coder(self, threads: int | None, device: str) -> "SparseCoder | None":
        if self.atoms is None:
            return None
        # Numba takes a second to start, so only a model that needs it waits for it.
        from polyseme.sparse.coder import SparseCoder

        return SparseCoder(self.atoms.vectors, self.atoms.penalty, threads=threads, device=device)

    def transformer(self, threads: int | None, device: str) -> Transformer | None:
        """What turns the encoder's vectors into the classifier's features."""
        return self.projection or self.coder(threads, device)

    @property
    def language(self) -> str | None:
        """The model's language; None if it is detected for each document."""
        return None if self.is_multilingual else self.inventory.language
