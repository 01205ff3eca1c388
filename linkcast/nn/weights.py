"""A network's weights as plain arrays, to be stored in safetensors."""

import numpy as np
import torch
from torch import nn


def weights_of(network: nn.Module, prefix: str = "network.") -> dict[str, np.ndarray]:
    return {prefix + name: value.cpu().numpy() for name, value in network.state_dict().items()}


def load_weights(
    network: nn.Module, state: dict[str, np.ndarray], prefix: str = "network."
) -> nn.Module:
    """Load the entries of `state` that start with `prefix`, and switch to eval mode."""
    names = network.state_dict()
    network.load_state_dict({name: torch.tensor(state[prefix + name]) for name in names})
    return network.eval()
