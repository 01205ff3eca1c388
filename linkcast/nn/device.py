"""The choice of device, and runs on it that can be repeated."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from linkcast.errors import LinkcastError


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA when there is one, and otherwise the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise LinkcastError(
            f"The device is '{name}', but torch finds {torch.cuda.device_count()} GPUs. "
            "Use 'auto' or 'cpu'."
        )
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)  # Triton and CUDA graphs launch on the current device
    return device


def seed_torch(seed: int) -> None:
    """`torch.manual_seed` for the CPU and CUDA alone. With its other devices it takes as long as
    a small epoch. A GPU that is not in use yet is seeded by the first epoch."""
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed)


@contextmanager
def repeatable(device: torch.device) -> Iterator[None]:
    """Have torch's scatters on a GPU add up in a fixed order, as they do on the CPU."""
    if device.type != "cuda" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    settings: Any = torch.utils.deterministic
    fills, settings.fill_uninitialized_memory = settings.fill_uninitialized_memory, False
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)
        settings.fill_uninitialized_memory = fills
