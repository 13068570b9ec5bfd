"""Gradient descent that resumes after an interruption, and then ends as an unbroken run would."""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from polyseme.base.errors import InputError
from polyseme.base.files import staged
from polyseme.base.progress import stage
from polyseme.training.prototypes.batches import Batch
from polyseme.training.prototypes.objectives import Objective

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_CHECKPOINTS = 120
_STEPS_BETWEEN_REFRESHES = 60
_WARM_UP_SHARE = 0.05
_HEAD_RATE = 5e-4
# The few numbers that weigh the evidence have far to go, and every example informs them.
_EVIDENCE_RATE = 1e-2
_WEIGHT_DECAY = 0.01


def _optimiser(objective: Objective, rate: float) -> torch.optim.Optimizer:
    rates = {"network.body": rate, "network.heads": _HEAD_RATE, "prototypes": _EVIDENCE_RATE}
    trained = {name: p for name, p in objective.named_parameters() if p.requires_grad}
    groups = [
        {"params": own, "peak": peak, "weight_decay": _WEIGHT_DECAY * (prefix == "network.body")}
        for prefix, peak in rates.items()
        if (own := [p for name, p in trained.items() if name.startswith(prefix)])
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def _save(objective: Objective, optimiser: torch.optim.Optimizer, step: int, path: Path) -> None:
    frozen = {name for name, p in objective.named_parameters() if not p.requires_grad}
    weights = {name: w for name, w in objective.state_dict().items() if name not in frozen}
    with staged(path) as scratch, scratch.open("wb") as file:
        torch.save({"weights": weights, "optimiser": optimiser.state_dict(), "step": step}, file)


def _resume(objective: Objective, optimiser: torch.optim.Optimizer, path: Path) -> int:
    state = torch.load(path, "cpu", weights_only=True)
    objective.load_state_dict(state["weights"], strict=False)
    optimiser.load_state_dict(state["optimiser"])
    logger.info("Resuming at step %d, from %s.", state["step"], path)
    return int(state["step"])


def descend(
    objective: Objective,
    batches: Sequence[Batch],
    epochs: int,
    rate: float,
    seed: int,
    checkpoint: Path,
    after_epoch: Callable[[int], None] | None = None,
) -> None:
    """Train with a linear warm-up and decay of the learning rate, saving checkpoints."""
    optimiser = _optimiser(objective, rate)
    trained = [p for group in optimiser.param_groups for p in group["params"]]
    rng = np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(len(batches)) for _ in range(epochs)]).tolist()
    seeds = rng.integers(1 << 62, size=len(order)).tolist()
    if first := _resume(objective, optimiser, checkpoint) if checkpoint.exists() else 0:
        objective.refresh(batches)
    else:
        objective.review(batches)
    objective.train()
    saved = time.monotonic()
    with stage("Training", len(order)) as advance:
        advance(first)
        for step in range(first, len(order)):
            rising, falling = (step + 1) / (_WARM_UP_SHARE * len(order)), 1 - step / len(order)
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(rising, falling)
            torch.manual_seed(seeds[step])
            loss = objective.loss(batches[order[step]])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            is_last = step + 1 == len(order)
            if is_last or (step + 1) % _STEPS_BETWEEN_REFRESHES == 0:
                if not loss.isfinite():
                    raise InputError(f"Training diverged by step {step}. Lower --learning-rate.")
                objective.refresh(batches)
                if is_last or time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                    _save(objective, optimiser, step + 1, checkpoint)
                    saved = time.monotonic()
            if after_epoch and (step + 1) % len(batches) == 0 and not is_last:
                after_epoch((step + 1) // len(batches))
            advance(1)
    objective.review(batches)
