"""The non-negative lasso: minimise ½‖x − αD‖² + λ‖α‖₁ over α ≥ 0.

An active-set method on the Gram matrix G = DDᵀ. An atom's *slope* is d·(x − αD) − λ. At the
optimum it is 0 for atoms in use and at most 0 for the rest. The atom with the steepest slope
enters, and the others move so that their slopes stay 0; any whose weight reaches 0 leaves.
Reading whole rows of G is the main cost, so atoms enter from a shortlist, and all slopes are
recomputed only when the shortlist is spent.
"""

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix
from polyseme.sparse.compiled import compiled

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Integers = NDArray[np.int32]

TOLERANCE = 1e-5
_SHORTLIST = 96
# Slopes below this share of the steepest wait for the next shortlist, which may hold better atoms.
_WORTH_ENTERING = 0.2
# An atom this close to the span of those in use can only replace one of them.
_DEPENDENT = 1e-6
_MAX_ROUNDS = 1000


@compiled
def solve(
    correlations: Matrix, gram: Matrix, penalty: float, rank: int
) -> tuple[Floats, Integers, Integers]:
    """Codes for the rows of `correlations` (n, n_atoms), as CSR data, indices and row starts.

    At most `rank` atoms are linearly independent.
    """
    n, n_atoms = correlations.shape
    room = rank + 1
    data = np.empty(n * room, np.float32)
    indices = np.empty(n * room, np.int32)
    starts = np.zeros(n + 1, np.int32)
    slopes = np.empty(n_atoms, np.float32)
    shortlist = np.empty(n_atoms + 1, np.int32)
    short_slopes = np.empty(_SHORTLIST, np.float32)
    short_gram = np.empty((room, _SHORTLIST), np.float32)
    inverse = np.empty((room, room), np.float64)
    weights = np.empty(room, np.float64)
    scratch = np.empty((3, room), np.float64)
    for row in range(n):
        used = indices[starts[row] :]
        count = 0
        for _ in range(_MAX_ROUNDS):
            _all_slopes(correlations[row], penalty, gram, used, weights, count, slopes)
            length = _steepest(slopes, shortlist)
            if length == 0:
                break
            for i in range(length):
                short_slopes[i] = slopes[shortlist[i]]
            count, moved = _spend_shortlist(
                gram, shortlist[:length], short_slopes, short_gram,
                used, weights, count, inverse, scratch,
            )  # fmt: skip
            if not moved:
                break
        for i in range(count):
            data[starts[row] + i] = weights[i]
        starts[row + 1] = starts[row] + count
    return data[: starts[n]].copy(), indices[: starts[n]].copy(), starts


@compiled
def _all_slopes(
    correlations: Floats,
    penalty: float,
    gram: Matrix,
    used: Integers,
    weights: Doubles,
    count: int,
    slopes: Floats,
) -> None:
    for j in range(len(slopes)):
        slopes[j] = correlations[j] - np.float32(penalty)
    # Four rows at a time keep four streams from memory in flight.
    for i in range(0, count - 3, 4):
        p, q, r, s = gram[used[i]], gram[used[i + 1]], gram[used[i + 2]], gram[used[i + 3]]
        a, b = np.float32(weights[i]), np.float32(weights[i + 1])
        c, d = np.float32(weights[i + 2]), np.float32(weights[i + 3])
        for j in range(len(slopes)):
            slopes[j] -= a * p[j] + b * q[j] + c * r[j] + d * s[j]
    for i in range(count - count % 4, count):
        p, a = gram[used[i]], np.float32(weights[i])
        for j in range(len(slopes)):
            slopes[j] -= a * p[j]
    for i in range(count):
        slopes[used[i]] = -1


@compiled
def _count_above(values: Floats, bar: np.float32) -> int:
    count = np.int32(0)
    for j in range(len(values)):
        count = np.int32(count + (values[j] > bar))
    return int(count)


@compiled
def _steepest(slopes: Floats, shortlist: Integers) -> int:
    """Fill `shortlist` with the steepest atoms, found by bisection; none if the code is optimal."""
    low, high = np.float32(TOLERANCE), np.float32(1)
    count = _count_above(slopes, low)
    if count == 0:
        return 0
    for _ in range(16):
        if count <= _SHORTLIST:
            break
        middle = np.float32((low + high) / 2)
        above = _count_above(slopes, middle)
        if above < _SHORTLIST // 2:
            high = middle
        else:
            low, count = middle, above
    length = 0
    for j in range(len(slopes)):
        shortlist[length] = j
        length += slopes[j] > low
    return min(length, _SHORTLIST)


@compiled
def _spend_shortlist(
    gram: Matrix,
    shortlist: Integers,
    slopes: Floats,
    short_gram: Matrix,
    used: Integers,
    weights: Doubles,
    count: int,
    inverse: Doubles,
    scratch: Doubles,
) -> tuple[int, bool]:
    """Let atoms enter while any is steep. Gives the number in use, and whether any entered."""
    length = len(shortlist)
    for i in range(count):
        _gather(gram[used[i]], shortlist, short_gram[i])
    overlaps, shifts, spare = scratch[0], scratch[1], scratch[2]
    moved = False
    bar = TOLERANCE
    for _ in range(2 * length):
        best = 0
        for j in range(length):
            if slopes[j] > slopes[best]:
                best = j
        if slopes[best] <= bar:
            break
        if not moved:
            bar = max(bar, _WORTH_ENTERING * slopes[best])
        atom = shortlist[best]
        entered = 0.0
        while True:
            for i in range(count):
                overlaps[i], shifts[i] = short_gram[i, best], 0
            curvature = np.float64(gram[atom, atom])
            for i in range(count):
                row, overlap = inverse[i], overlaps[i]
                for j in range(count):
                    shifts[j] += overlap * row[j]
            for i in range(count):
                curvature -= shifts[i] * overlaps[i]
            has_room = curvature > _DEPENDENT and count + 1 < len(weights)
            step = max(slopes[best], 0) / curvature if has_room else np.inf
            leaving = -1
            for i in range(count):
                if shifts[i] > _DEPENDENT and weights[i] < step * shifts[i]:
                    step, leaving = weights[i] / shifts[i], i
            if step == np.inf:
                slopes[best] = -1
                break
            _gather(gram[atom], shortlist, short_gram[count])
            shifts[count] = -1
            for i in range(count + 1):
                change = np.float32(step * shifts[i])
                for j in range(length):
                    slopes[j] += change * short_gram[i, j]
            for i in range(count):
                weights[i] -= step * shifts[i]
            entered += step
            if leaving < 0:
                _grow_inverse(inverse, count, shifts, curvature)
                used[count], weights[count] = atom, entered
                count += 1
                moved = True
                break
            _shrink_inverse(inverse, count, leaving, spare)
            count -= 1
            used[leaving], weights[leaving] = used[count], weights[count]
            for j in range(length):
                short_gram[leaving, j] = short_gram[count, j]
    return count, moved


@compiled
def _gather(row: Floats, columns: Integers, out: Floats) -> None:
    for j in range(len(columns)):
        out[j] = row[np.uint32(columns[j])]


@compiled
def _grow_inverse(inverse: Doubles, count: int, shifts: Doubles, curvature: float) -> None:
    """Border the inverse Gram matrix of the atoms in use. `shifts[count]` is -1."""
    for i in range(count + 1):
        inverse[i, count] = inverse[count, i] = 0
    for i in range(count + 1):
        factor = shifts[i] / curvature
        for j in range(count + 1):
            inverse[i, j] += factor * shifts[j]


@compiled
def _shrink_inverse(inverse: Doubles, count: int, leaving: int, column: Doubles) -> None:
    """Remove one atom from the inverse Gram matrix, and move the last into its place."""
    for j in range(count):
        column[j] = inverse[leaving, j]
    for i in range(count):
        factor = column[i] / column[leaving]
        for j in range(count):
            inverse[i, j] -= factor * column[j]
    for j in range(count):
        inverse[leaving, j] = inverse[count - 1, j]
    for i in range(count):
        inverse[i, leaving] = inverse[i, count - 1]
