"""The non-negative lasso in batches on a PyTorch device.

Block pivoting (Júdice and Pires 1994): the steepest atoms enter together, the small linear system
of those in use is solved exactly, and any whose weight is negative leave. Most codes are optimal
after six rounds. Nothing ensures it, so the few that are not go to the solver in `lasso`.
"""

import threading
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from polyseme.compiled import Matrix
from polyseme.devices import torch_device
from polyseme.parallel import map_threads
from polyseme.sparse.lasso import TOLERANCE, solve

if TYPE_CHECKING:
    from torch import Tensor

_BLOCK_ROWS = 16_384
_HOST_ROWS = 60
_ENTERING = 16
_SOLVES_IN_A_ROUND = 2
_MOST_ROUNDS = 12
# A batch's systems are as large as its largest, so a denser code is left to the host.
_MOST_IN_USE = 112
# For so small a share of a block, a round on the device costs more than the host would.
_STRAGGLERS = 0.01

# Threads would gain nothing by sharing the device, and each would take memory on it.
_turn = threading.Lock()


def solve_on_device(
    vectors: Matrix, atoms: Matrix, penalty: float, device: str, threads: int = 1
) -> sparse.csr_array:
    """The codes of (n, dim) vectors, optimal to the same tolerance as on a CPU."""
    place = torch_device(device)
    import torch

    rows, parts, left, correlations = [], [], [], []
    with _turn:
        on_device = torch.from_numpy(atoms).to(place)
        gram = on_device @ on_device.T
        for start in range(0, len(vectors), _BLOCK_ROWS):
            block = torch.from_numpy(vectors[start : start + _BLOCK_ROWS]).to(place)
            used, weights, is_solved = _pivot(block, on_device, gram, penalty)
            solved = is_solved.cpu().numpy()
            rows.append(start + np.flatnonzero(solved))
            parts.append(_as_codes(used[is_solved], weights[is_solved], len(atoms)))
            left.append(start + np.flatnonzero(~solved))
            correlations.append((block[~is_solved] @ on_device.T).cpu().numpy())
        on_host = gram.cpu().numpy()
    unsolved = np.concatenate(correlations)

    def solve_on_host(start: int) -> sparse.csr_array:
        own = unsolved[start : start + _HOST_ROWS]
        return sparse.csr_array(solve(own, on_host, penalty, min(atoms.shape)), shape=own.shape)

    parts += map_threads(solve_on_host, range(0, len(unsolved), _HOST_ROWS), threads)
    codes = sparse.vstack(parts, format="csr")[np.argsort(np.concatenate(rows + left))]
    codes.sort_indices()
    return codes


def _as_codes(used: "Tensor", weights: "Tensor", n_atoms: int) -> sparse.csr_array:
    is_used = weights > 0
    starts = np.concatenate([[0], is_used.sum(1).cpu().numpy().cumsum()]).astype(np.int32)
    parts = weights[is_used].cpu().numpy(), used[is_used].int().cpu().numpy(), starts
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
        going = (~is_optimal & (is_used.sum(1) <= _MOST_IN_USE)).nonzero()[:, 0]
        if len(going) <= _STRAGGLERS * n or number == _MOST_ROUNDS:
            break
        rows = rows[going]
        used = torch.cat([used, entering], 1)[going]
        is_used = torch.cat([is_used, is_steep], 1)[going]
        for _ in range(_SOLVES_IN_A_ROUND):
            used, is_used = _packed(used, is_used)
            weights = _level_weights(gram, used, is_used, first_slopes[rows[:, None], used])
            is_used = weights > 0
        fitted = embedding_bag(used, atoms, mode="sum", per_sample_weights=weights)
        slopes = torch.addmm(penalties, vectors[rows] - fitted, atoms.T)
    return all_used, all_weights, is_solved


def _packed(used: "Tensor", is_used: "Tensor") -> tuple["Tensor", "Tensor"]:
    """With the atoms in use first, and no more columns than the fullest row needs."""
    width = max(int(is_used.sum(1).max()), 1)
    order = is_used.int().argsort(dim=1, descending=True, stable=True)[:, :width]
    return used.gather(1, order), is_used.gather(1, order)


def _level_weights(
    gram: "Tensor", used: "Tensor", is_used: "Tensor", first_slopes: "Tensor"
) -> "Tensor":
    """The weights at which every atom in use has slope 0, with those below 0 then set to 0."""
    import torch
    from torch.linalg import cholesky_ex, solve_triangular

    systems = torch.where(
        is_used[:, :, None] & is_used[:, None, :],
        gram[used[:, :, None], used[:, None, :]],
        torch.eye(used.shape[1], device=gram.device),
    )
    lower, failure = cholesky_ex(systems)
    halfway = solve_triangular(lower, (first_slopes * is_used)[:, :, None], upper=False)
    weights = solve_triangular(lower.mT, halfway, upper=True)[:, :, 0]
    is_sound = (failure == 0)[:, None] & weights.isfinite()
    return torch.where(is_used & is_sound & (weights > 0), weights, 0)
