"""Let a sense that is added to the space leave the word's older senses their uses.

A prototype that is made from a few uses of a word would win most others too, since they all lie
near one another. So it gets a prior that draws the line between its own examples and the uses of
the older senses. The weights were chosen by leaving out one sentence of the supplement at a time.
"""

from collections.abc import Callable

import numpy as np

from polyseme.base.products import Matrix, unit_rows

# The line is a mean of three leads: on the own examples, on other uses, and the largest of those.
_LINE = (0.55, 0.3, 0.15)
_BENEFIT_OF_THE_DOUBT = 0.7
# A rare word's uses all lie far from its older senses. Idle uses show how far, as a fourth lead.
_LINE_WITH_IDLE, _DOUBT_WITH_IDLE = (0.5, 0.1, 0.1, 0.3), 0.25
# A gloss lies nearer to its prototype than any real use will.
_WITH_NO_EXAMPLE = -1.0
_ENOUGH_EXAMPLES = 3


def fair_prior(
    total: Matrix,
    uses: Matrix,
    gloss: Matrix,
    others: Matrix,
    best_old: Callable[[Matrix], Matrix],
    sharpness: float,
    idle: Matrix | None = None,
) -> float:
    """`total` is the sum of the sense's evidence, which includes its `uses` and its `gloss`.

    `others` are uses of the older senses, and `best_old` gives their best score for each point.
    `idle` are points of the word in sentences that have nothing to do with it.
    """

    def leads(points: Matrix, sums: Matrix) -> Matrix:
        return np.asarray(sharpness * (points * unit_rows(sums)).sum(axis=1) - best_old(points))

    # Each is judged by the prototype that the rest would give.
    shown = uses if len(uses) else gloss
    rest = total - shown
    rest = np.where(np.linalg.norm(rest, axis=1, keepdims=True) > 1e-3, rest, shown)
    own, theirs = leads(shown, rest), leads(others, total[None])
    marks = (own.mean(), theirs.mean(), theirs.max())
    line, doubt = float(np.dot(_LINE, marks)), _BENEFIT_OF_THE_DOUBT
    if not len(uses):
        return -line - _WITH_NO_EXAMPLE
    if len(uses) < _ENOUGH_EXAMPLES:
        line = max(line, theirs.max())
    elif idle is not None and len(idle):
        line = float(np.dot(_LINE_WITH_IDLE, (*marks, leads(idle, total[None]).mean())))
        doubt = _DOUBT_WITH_IDLE
    return -line - doubt
