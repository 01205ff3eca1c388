"""Training examples drawn on the device, with fixed shapes so that no step waits for the host."""

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import softplus

from linkcast.graph.history import History
from linkcast.nn.ops import Edges


def to_tensor(array: np.ndarray, device: torch.device) -> Tensor:
    """A float32 or int64 tensor on `device`."""
    dtype = np.float32 if array.dtype.kind == "f" else np.int64
    return torch.from_numpy(np.ascontiguousarray(array, dtype=dtype)).to(device)


def to_edges(matrix: sp.csr_array, device: torch.device) -> Edges:
    """The matrix's entries in storage order."""
    rows, cols = (to_tensor(end, device) for end in matrix.tocoo().coords)
    return Edges(rows, cols, matrix.shape[0], to_tensor(matrix.data, device))


class LinkExamples:
    """A history's links, and uniform negatives that respect its direction and sides."""

    def __init__(self, history: History, device: torch.device) -> None:
        self.positives = to_tensor(history.pairs, device)
        self.sources = to_tensor(history.space.sources, device)
        self.targets = to_tensor(history.space.targets, device)
        self.n = history.n
        linked = history.matrix(np.hstack([history.pairs, history.peek]), symmetric=False)
        rows, cols = linked.tocoo().coords
        keys = np.r_[np.sort(rows.astype(np.int64) * self.n + cols), self.n**2]
        self.keys = to_tensor(keys, device)

    def negatives(self, count: int) -> tuple[Tensor, Tensor]:
        """`count` pairs, and a weight for each: 0 if it is a link or a self-loop, else 1."""
        source, target = (
            nodes[torch.randint(len(nodes), (count,), device=nodes.device)]
            for nodes in (self.sources, self.targets)
        )
        keys = source * self.n + target
        unlinked = self.keys[torch.searchsorted(self.keys, keys)] != keys
        return torch.stack([source, target]), (unlinked & (source != target)).float()


def link_loss(logits: Tensor, weights: Tensor, worth: Tensor | float = 1.0) -> Tensor:
    """Balanced cross-entropy of logits: positives with `worth`, then negatives with `weights`."""
    positive, negative = logits.split([len(logits) - len(weights), len(weights)])
    unlinked = (softplus(negative) * weights).sum() / weights.sum().clamp(min=1)
    return ((softplus(-positive) * worth).mean() + unlinked) / 2
