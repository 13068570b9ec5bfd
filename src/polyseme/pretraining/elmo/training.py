"""The loop that trains ELMo."""

import logging
import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import torch
from torch import Tensor
from torch.optim import Optimizer

from polyseme.base.errors import ModelError
from polyseme.base.progress import stage
from polyseme.pretraining.elmo.batches import Batches
from polyseme.pretraining.elmo.checkpoint import Progress, load_checkpoint, save_checkpoint
from polyseme.pretraining.elmo.corpus import NumberedText
from polyseme.pretraining.elmo.language_model import LanguageModel
from polyseme.pretraining.elmo.presets import Training
from polyseme.pretraining.elmo.processes import Processes

logger = logging.getLogger(__name__)

_WARM_UP_SHARE = 0.02


class Trainer:
    """Trains ELMo, resuming from `checkpoint` if there is one."""

    def __init__(
        self, corpus: NumberedText, settings: Training, processes: Processes, checkpoint: Path
    ) -> None:
        self._settings, self._processes, self._checkpoint = settings, processes, checkpoint
        device = processes.device
        self._batches = Batches(corpus, settings, device, processes.rank, processes.count)
        self.n_steps = (
            settings.epochs * self._batches.steps_per_epoch
            if settings.words is None
            else -(-settings.words // self._batches.words_per_step)
        )
        self.model = LanguageModel(settings, corpus.vocabulary_size).to(device)
        self._optimiser = _optimiser(self.model, settings)
        self._state, self.progress = self.model.zero_state(settings.batch_size), Progress()
        if checkpoint.exists():
            states, self.progress = load_checkpoint(checkpoint, self.model, self._optimiser)
            self._state = states[processes.rank].to(device)
            if processes.leads:
                logger.info("Resuming after %s words.", f"{self.words_read:,}")

    @property
    def words_read(self) -> int:
        """As in bilm-tf, a sentence's marker counts as a word, and both directions count once."""
        return self.progress.step * self._batches.words_per_step

    def run(self, checkpoint_every: int) -> None:
        progress, processes = self.progress, self._processes
        left = self.n_steps - progress.step
        shown = stage("Training ELMo", left) if processes.leads else nullcontext(lambda _: None)
        with shown as advance, _tensor_cores(), warnings.catch_warnings():
            # A CUDA graph is captured on a stream of its own. The gradients are the same.
            warnings.filterwarnings("ignore", "The AccumulateGrad node's stream")
            if processes.device.type == "cuda" and processes.count == 1:
                self.model.capture_graph()
            shared = processes.sharing_gradients(self.model)
            started = time.perf_counter()
            while progress.step < self.n_steps:
                loss = self.step(shared)
                advance(1)
                if progress.step % checkpoint_every == 0 or progress.step == self.n_steps:
                    # Reading the loss waits for the GPU, so it is done only here.
                    if not math.isfinite(loss.item()):
                        raise ModelError("Training has diverged. Try another --seed.")
                    progress.seconds += time.perf_counter() - started
                    self._take_stock()
                    started = time.perf_counter()

    def step(self, model: torch.nn.Module) -> Tensor:
        """Learns from the next batch, through `self.model` or a wrapper of it. Gives the loss."""
        settings, step = self._settings, self.progress.step
        # Dropout must not depend on where a run was resumed.
        torch.manual_seed(hash((settings.seed, step, self._processes.rank)) % 2**63)
        outputs: tuple[Tensor, Tensor] = model(*self._batches.training(step), self._state)
        loss, self._state = outputs
        self._optimiser.zero_grad()
        (loss * settings.unroll).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), settings.largest_gradient)
        if settings.optimiser == "adam":
            share = min((step + 1) / (_WARM_UP_SHARE * self.n_steps), 1 - step / self.n_steps)
            self._optimiser.param_groups[0]["lr"] = settings.learning_rate * share
        self._optimiser.step()
        self.progress.step += 1
        return loss.detach()

    def _take_stock(self) -> None:
        states = self._processes.gather(self._state)
        if not self._processes.leads:
            return
        # The network has not met a zero state since its first batch, and predicts badly from one.
        perplexity = self.model.perplexity(self._batches.held_out(), self._state[:, :, :1])
        self.progress.perplexities.append((self.words_read, perplexity))
        save_checkpoint(self._checkpoint, self.model, self._optimiser, states, self.progress)
        logger.info(
            "%s words, %s a second: held-out perplexity %.1f",
            f"{self.words_read:,}",
            f"{self.words_read / self.progress.seconds:,.0f}",
            perplexity,
        )


def _optimiser(model: LanguageModel, settings: Training) -> Optimizer:
    if settings.optimiser == "adam":
        return torch.optim.Adam(model.parameters(), settings.learning_rate, fused=True)
    return torch.optim.Adagrad(
        model.parameters(), settings.learning_rate, initial_accumulator_value=1.0
    )


@contextmanager
def _tensor_cores() -> Iterator[None]:
    """TF32 is ample for training, but vectors are to be the same on a GPU as on a CPU."""
    matmul = torch.backends.cuda.matmul
    before, matmul.allow_tf32 = matmul.allow_tf32, True
    try:
        yield
    finally:
        matmul.allow_tf32 = before
