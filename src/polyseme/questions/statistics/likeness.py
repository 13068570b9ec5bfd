"""How like some examples a use is, and whether any use is like them at all."""

from dataclasses import dataclass

import numpy as np

from polyseme.base.products import Matrix, unit_rows

# Only this many of the nearest uses are looked at closely, however large the corpus is.
POOL = 300
_AGAINST = 0.5


@dataclass(frozen=True)
class Meaning:
    """The points of the examples, of which there must be one, and of the counter-examples."""

    like: Matrix
    unlike: Matrix

    @property
    def centre(self) -> Matrix:
        return np.asarray(unit_rows(self.like.mean(axis=0, keepdims=True))[0])

    @property
    def direction(self) -> Matrix:
        """That in which the pool is gathered."""
        if not len(self.unlike):
            return self.centre
        return np.asarray(self.centre - _AGAINST * self.unlike.mean(axis=0))

    def similarities(self, pool: Matrix) -> Matrix:
        return np.asarray(pool @ self.direction)

    def presence(self, pool: Matrix) -> float:
        return float((pool @ self.centre).max(initial=0))
