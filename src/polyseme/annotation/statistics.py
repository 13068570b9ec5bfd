"""Agreement between two annotators."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np

from polyseme.base.metrics import BOOTSTRAP_SAMPLES
from polyseme.questions.statistics.estimates import Estimate

C = TypeVar("C", bound=Hashable)


def kappa(pairs: Sequence[tuple[C, C]], *, seed: int = 0) -> Estimate | None:
    """Cohen's, with a bootstrap interval. There is none if both always gave one same label."""
    codes = {label: i for i, label in enumerate(dict.fromkeys(x for pair in pairs for x in pair))}
    if len(codes) < 2:
        return None
    cells = Counter((codes[first], codes[second]) for first, second in pairs)
    rows, columns = (np.eye(len(codes))[list(side)] for side in zip(*cells, strict=True))
    seen = np.array(list(cells.values())) / len(pairs)
    resampled = np.random.default_rng(seed).multinomial(len(pairs), seen, BOOTSTRAP_SAMPLES)
    tables = np.vstack([seen, resampled / len(pairs)])
    observed = tables @ (rows * columns).sum(axis=1)
    by_chance = ((tables @ rows) * (tables @ columns)).sum(axis=1)
    is_defined = by_chance < 1 - 1e-12
    values = (observed - by_chance)[is_defined] / (1 - by_chance[is_defined])
    return Estimate(float(values[0]), *np.quantile(values[1:], [0.025, 0.975]).tolist())
