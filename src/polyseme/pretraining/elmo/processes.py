"""The processes that train one model together, as torchrun starts them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import Tensor, distributed, nn

from polyseme.base.devices import torch_device

# The others wait while the first reads the corpus, which for Wikipedia takes hours.
_PATIENCE = timedelta(days=2)


@dataclass(frozen=True)
class Processes:
    device: torch.device
    rank: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def wait(self) -> None:
        if self.count > 1:
            distributed.barrier()

    def gather(self, tensor: Tensor) -> Tensor:
        """Every process's tensor, along a new first axis."""
        tensors = [tensor.clone() for _ in range(self.count)]
        if self.count > 1:
            distributed.all_gather(tensors, tensor)
        return torch.stack(tensors)

    def sharing_gradients(self, model: nn.Module) -> nn.Module:
        if self.count == 1:
            return model
        return nn.parallel.DistributedDataParallel(model)


@contextmanager
def joined(device_name: str) -> Iterator[Processes]:
    """Outside torchrun, this process is alone. Inside it, `cuda` means a GPU for each."""
    count = int(os.environ.get("WORLD_SIZE", 1))
    if count > 1 and device_name == "cuda":
        device_name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    device = torch_device(device_name)
    if device.type == "cuda":
        torch.cuda.set_device(device.index or 0)
    if count == 1:
        yield Processes(device)
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield Processes(device, distributed.get_rank(), count)
    finally:
        distributed.destroy_process_group()
