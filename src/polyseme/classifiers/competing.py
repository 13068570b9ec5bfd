"""Choose the prior of a newly added sense, so that it does not take the older senses' uses.

A prototype that is made from a few uses of a word would win most of its other uses too, since they
all lie close together. So its prior puts the decision boundary between its own examples and the
uses of the older senses. The constants were chosen by leave-one-out on the supplement's sentences.
"""

from collections.abc import Callable

import numpy as np

from polyseme.base.products import Matrix, unit_rows

# A lead is the new sense's score less the best old one. The boundary is a weighted mean of three:
# the mean lead on its own examples, the mean lead on other uses, and the largest of those.
_LINE = (0.55, 0.3, 0.15)
_BENEFIT_OF_THE_DOUBT = 0.7
# A rare word's uses all lie far from its older senses. The lead in neutral (`idle`) sentences
# measures how far, and is a fourth term.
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
    """The prior to give a new sense.

    `total` is the sum of its `uses` and its `gloss`, as points. `others` are uses of the older
    senses, and `best_old` gives those senses' best score for each point. `idle` are points of the
    word in neutral sentences, which suggest no sense.
    """

    def leads(points: Matrix, sums: Matrix) -> Matrix:
        return np.asarray(sharpness * (points * unit_rows(sums)).sum(axis=1) - best_old(points))

    # Leave-one-out: each example is scored against the prototype of the others.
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
