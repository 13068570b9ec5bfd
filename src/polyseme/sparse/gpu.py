"""The non-negative lasso in batches on a PyTorch device.

Block pivoting: the steepest atoms enter together, the small linear system of those in use is
solved exactly, and any whose weight is negative leave. Most codes are optimal after six rounds.
Nothing ensures it, so those that are not go to the solver in `lasso`.
"""

import threading
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.base.devices import torch_device
from polyseme.base.parallel import map_threads
from polyseme.base.products import Matrix
from polyseme.sparse.lasso import TOLERANCE, solve

if TYPE_CHECKING:
    from torch import Tensor

_BLOCK_ROWS = 8192
_HOST_ROWS = 60
_ENTERING = 16
_SOLVES_IN_A_ROUND = 2
_MOST_ROUNDS = 12
# A batch's systems are as large as its largest, so a denser code is left to the host.
_MOST_IN_USE = 112
# For so small a share of a block, a round on the device costs more than the host would.
_STRAGGLERS = 0.01

# PyTorch loads its linear algebra on first use, and fails if two threads do so at once.
_loading = threading.Lock()


def solve_on_device(
    vectors: Matrix, atoms: Matrix, penalty: float, device: str, threads: int = 1
) -> sparse.csr_array:
    """The codes of (n, dim) vectors, optimal to the same tolerance as on a CPU."""
    place = torch_device(device)
    import torch

    on_device = torch.from_numpy(atoms).to(place)
    gram = on_device @ on_device.T
    with _loading:
        torch.linalg.cholesky_ex(gram[:1, :1])
    rows, parts, left, correlations = [], [], [], []
    for start in range(0, len(vectors), _BLOCK_ROWS):
        block = torch.from_numpy(vectors[start : start + _BLOCK_ROWS]).to(place)
        pivoted = _pivot(block, on_device, gram, penalty)
        used, weights, is_solved = (part.cpu().numpy() for part in pivoted)
        rows.append(start + np.flatnonzero(is_solved))
        parts.append(_as_codes(used[is_solved], weights[is_solved], len(atoms)))
        left.append(start + np.flatnonzero(~is_solved))
        correlations.append(torch.from_numpy(vectors[left[-1]]).to(place) @ on_device.T)
    unsolved, on_host = torch.cat(correlations).cpu().numpy(), gram.cpu().numpy()

    def solve_on_host(start: int) -> sparse.csr_array:
        own = unsolved[start : start + _HOST_ROWS]
        return sparse.csr_array(solve(own, on_host, penalty, min(atoms.shape)), shape=own.shape)

    parts += map_threads(solve_on_host, range(0, len(unsolved), _HOST_ROWS), threads)
    codes = sparse.vstack(parts, format="csr")[np.argsort(np.concatenate(rows + left))]
    codes.sort_indices()
    return codes


def _as_codes(used: NDArray[np.int64], weights: Matrix, n_atoms: int) -> sparse.csr_array:
    is_used = weights > 0
    starts = np.concatenate([[0], is_used.sum(1).cumsum()]).astype(np.int32)
    parts = weights[is_used], used[is_used].astype(np.int32), starts
    return sparse.csr_array(parts, shape=(len(used), n_atoms))


def _pivot(
    vectors: "Tensor", atoms: "Tensor", gram: "Tensor", penalty: float
) -> tuple["Tensor", "Tensor", "Tensor"]:
    """Each row's atoms and their weights, padded with weights of 0, and whether it is optimal."""
    import torch
    from torch.nn.functional import embedding_bag

    n = len(vectors)
    all_weights = vectors.new_zeros(n, _MOST_IN_USE + _ENTERING)
    all_used = torch.zeros_like(all_weights, dtype=torch.int64)
    is_solved = torch.zeros(n, dtype=torch.bool, device=vectors.device)
    rows = torch.arange(n, device=vectors.device)
    used, weights = all_used[:, :0], all_weights[:, :0]
    penalties = vectors.new_full((len(atoms),), -penalty)
    slopes = first_slopes = torch.addmm(penalties, vectors, atoms.T)
    for number in range(_MOST_ROUNDS + 1):
        is_used = weights > 0
        is_off = ((slopes.gather(1, used).abs() > TOLERANCE) & is_used).any(1)
        if number:
            # Atoms in use must not enter twice.
            slopes.scatter_add_(1, used, -is_used.float())
        steepest, entering = slopes.topk(min(_ENTERING, len(atoms)), dim=1, sorted=False)
        is_steep = steepest > TOLERANCE
        is_optimal = ~(is_off | is_steep.any(1))
        width = used.shape[1]
        all_used[rows, :width], all_weights[rows, :width] = used, weights
        all_weights[rows, width:], is_solved[rows] = vectors.new_zeros(()), is_optimal
        is_going = ~is_optimal & (is_used.sum(1) <= _MOST_IN_USE)
        used, is_used = torch.cat([used, entering], 1), torch.cat([is_used, is_steep], 1)
        # The round's one wait for the device, which is long if other programs share it.
        n_going, width = torch.stack([is_going.sum(), (is_used.sum(1) * is_going).max()]).tolist()
        if n_going <= _STRAGGLERS * n or number == _MOST_ROUNDS:
            break
        going = _true_first(is_going)[:n_going]
        rows, used, is_used = rows[going], used[going], is_used[going]
        columns = _true_first(is_used)[:, :width]
        used, is_used = used.gather(1, columns), is_used.gather(1, columns)
        overlaps = gram[used[:, :, None], used[:, None, :]]
        targets = first_slopes[rows[:, None], used]
        for _ in range(_SOLVES_IN_A_ROUND):
            weights = _level_weights(overlaps, is_used, targets)
            is_used = weights > 0
        fitted = embedding_bag(used, atoms, mode="sum", per_sample_weights=weights)
        slopes = torch.addmm(penalties, vectors[rows] - fitted, atoms.T)
    return all_used, all_weights, is_solved


def _true_first(mask: "Tensor") -> "Tensor":
    return mask.int().argsort(dim=-1, descending=True, stable=True)


def _level_weights(overlaps: "Tensor", is_used: "Tensor", first_slopes: "Tensor") -> "Tensor":
    """The weights at which every atom in use has slope 0, with those below 0 then set to 0."""
    import torch
    from torch.linalg import cholesky_ex, solve_triangular

    identity = torch.eye(is_used.shape[1], device=is_used.device)
    systems = torch.where(is_used[:, :, None] & is_used[:, None, :], overlaps, identity)
    lower, failure = cholesky_ex(systems)
    halfway = solve_triangular(lower, (first_slopes * is_used)[:, :, None], upper=False)
    weights = solve_triangular(lower.mT, halfway, upper=True)[:, :, 0]
    is_sound = (failure == 0)[:, None] & weights.isfinite()
    return torch.where(is_used & is_sound & (weights > 0), weights, 0)
