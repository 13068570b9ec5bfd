"""Everything that a model consists of, apart from its encoder's original weights."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix
from polyseme.classifiers.calibration import Calibration
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.projection import Projection
from polyseme.disambiguator.encoding import open_encoder
from polyseme.encoders import Encoder, EncoderSettings
from polyseme.encoders.pooling import Transformer
from polyseme.encoders.transformer import TransformerEncoder
from polyseme.encoders.tuned import TunedWeights
from polyseme.finders.tagger import Tagger
from polyseme.inventories.glossary import Glossary
from polyseme.inventories.tag_set import TagSet
from polyseme.inventories.wordnet import WordNet

if TYPE_CHECKING:
    from polyseme.sparse.coder import SparseCoder


@dataclass(frozen=True)
class Atoms:
    """`vectors` is (n_atoms, dim). `totals` is each atom's share of the training codes, summed."""

    vectors: Matrix
    penalty: float
    totals: NDArray[np.float64]


@dataclass(frozen=True)
class English:
    """What it takes to find WordNet's words in raw text."""

    tagger: Tagger
    multiword_weights: dict[str, float]


@dataclass(frozen=True)
class Parts:
    """The classifier reads the `projection`'s points, or else the `atoms`' codes, or else the
    encoder's vectors. With a projection, the atoms serve only to explain. `card` is Markdown.
    A sentence is encoded with up to `context` words of each of its neighbours.
    """

    encoder: EncoderSettings
    method: str
    inventory: WordNet | Glossary | TagSet
    atoms: Atoms | None
    classifier: LinearClassifier
    calibration: Calibration
    english: English | None
    card: str
    projection: Projection | None = None
    tuned: TunedWeights | None = None
    context: int = 0

    def open_encoder(self, threads: int | None, device: str) -> Encoder:
        if self.tuned is None:
            return open_encoder(self.encoder, threads=threads, device=device)
        checkpoint = self.tuned.checkpoint(self.encoder)
        return TransformerEncoder(self.encoder, checkpoint, threads=threads, device=device)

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
    def wordnet(self) -> WordNet | None:
        if isinstance(self.inventory, Glossary):
            return self.inventory.base
        return self.inventory if isinstance(self.inventory, WordNet) else None

    @property
    def column(self) -> str | None:
        """Where in CoNLL-U the labels belong, if the model labels every token."""
        return self.inventory.column if isinstance(self.inventory, TagSet) else None

    @property
    def language(self) -> str:
        return "en" if isinstance(self.inventory, WordNet) else self.inventory.language
