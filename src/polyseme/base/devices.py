"""Check a `--device` before any work is done on it."""

import re
from typing import TYPE_CHECKING

from polyseme.base.errors import InputError, ResourceError, missing_extra

if TYPE_CHECKING:
    import torch


def check_device_name(name: str) -> None:
    if not re.fullmatch(r"cpu|mps|cuda(:\d+)?", name):
        raise InputError(f"Unknown device '{name}'. Choose cpu, cuda, cuda:N or mps.")


def torch_device(name: str) -> "torch.device":
    check_device_name(name)
    try:
        import torch
    except ImportError:
        raise missing_extra("torch", f"The device '{name}'") from None
    device = torch.device(name)
    if (device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count()) or (
        device.type == "mps" and not torch.backends.mps.is_available()
    ):
        raise ResourceError(f"PyTorch finds no device '{name}' on this machine. Use --device cpu.")
    return device


def sent(tensor: "torch.Tensor", device: "torch.device") -> "torch.Tensor":
    if device.type == "cuda":
        # A copy from ordinary memory would wait for the GPU to finish what it is doing.
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)
