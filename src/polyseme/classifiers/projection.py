"""The learned map from an encoder's vectors to the space of the sense vectors."""

from dataclasses import dataclass

from polyseme.base.products import Matrix, each_row_times, unit_rows


@dataclass(frozen=True)
class Projection:
    """`weights` is (sense dimensions, encoder dimensions)."""

    weights: Matrix
    bias: Matrix

    def transform(self, vectors: Matrix) -> Matrix:
        """Project the vectors, and scale each result to length 1."""
        return unit_rows(self.unscaled(vectors))

    def unscaled(self, vectors: Matrix) -> Matrix:
        """Project without scaling. Extra layers that follow the encoder's vector are ignored."""
        return each_row_times(vectors[:, : self.weights.shape[1]], self.weights) + self.bias
