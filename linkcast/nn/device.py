"""The choice of device."""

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
    return device
