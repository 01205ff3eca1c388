"""Training examples drawn on the device, with fixed shapes so that no step waits for the host."""

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import softplus

from linkcast.graph.history import History
from linkcast.nn.ops import Edges

SLOTS_PER_LINK = 64
"""Links are looked up in a hash table. On a large graph, one unlinked pair in this many shares a
link's slot, and is never a negative."""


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
        table = np.ones(min(self.n**2, SLOTS_PER_LINK * max(linked.nnz, 2**16) + 1), dtype=bool)
        table[(rows.astype(np.int64) * self.n + cols) % len(table)] = False
        self.unlinked = torch.from_numpy(table).to(device)

    def negatives(self, count: int) -> tuple[Tensor, Tensor]:
        """`count` pairs, and a weight for each: 0 if it is a link or a self-loop, else 1."""
        source, target = (
            nodes.index_select(0, torch.randint(len(nodes), (count,), device=nodes.device))
            for nodes in (self.sources, self.targets)
        )
        unlinked = self.unlinked.index_select(0, (source * self.n + target) % len(self.unlinked))
        return torch.stack([source, target]), (unlinked & (source != target)).float()


def link_loss(logits: Tensor, weights: Tensor, worth: Tensor | float = 1.0) -> Tensor:
    """Balanced cross-entropy of logits: positives with `worth`, then negatives with `weights`."""
    positive, negative = logits.split([len(logits) - len(weights), len(weights)])
    unlinked = (softplus(negative) * weights).sum() / weights.sum().clamp(min=1)
    return ((softplus(-positive) * worth).mean() + unlinked) / 2
