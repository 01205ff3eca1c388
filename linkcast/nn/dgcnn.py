"""DGCNN (Zhang et al. 2018), which gives each labelled subgraph a logit."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from linkcast.graph.enclosing import LABELS, ROLES, Subgraphs
from linkcast.nn.layers import drop
from linkcast.nn.ops import Edges, neighbour_sum
from linkcast.nn.sampling import to_tensor

MIN_KEPT = 10
"""The fewest rows that leave the second 1-D convolution one whole window."""


def sort_pooling(key: Tensor, bounds: Tensor, k: int) -> Tensor:
    """For each subgraph its k rows of highest key, which lies in -1..1; padded with len(key)."""
    sizes = bounds.diff()
    graph = torch.repeat_interleave(sizes, output_size=len(key))
    # One sort of integers: the subgraph, and then the key on a grid finer than float32 near 1.
    order = torch.argsort((graph << 32) - (key * 2**30).long(), stable=True)
    spots = bounds[:-1, None] + torch.arange(k, device=key.device)
    spots = torch.where(spots < bounds[1:, None], spots, len(key))
    return pad(order, (0, 1), value=len(key))[spots]


class DGCNN(nn.Module):
    """Z_(t+1) = tanh(D^-1 (A + I) Z_t W_t), with a last layer of one channel that orders the nodes.

    The first `kept` nodes' channels of all layers then go through two 1-D convolutions and an MLP.
    """

    def __init__(self, width: int, layers: int, kept: int, dropout: float) -> None:
        super().__init__()
        # One-hot inputs make the first W a table.
        self.labels, self.roles = nn.Embedding(LABELS, width), nn.Embedding(ROLES, width)
        for table in (self.labels, self.roles):
            nn.init.normal_(table.weight, std=0.3)
        self.convolutions = nn.ModuleList(
            nn.Linear(width, size) for size in [width] * (layers - 1) + [1]
        )
        self.per_node, self.per_window = nn.Linear(layers * width + 1, 16), nn.Linear(5 * 16, 32)
        self.hidden, self.out = nn.Linear(32 * (kept // 2 - 4), 128), nn.Linear(128, 1)
        self.kept, self.dropout = kept // 2 * 2, dropout

    def forward(self, batch: Subgraphs) -> Tensor:
        device, n = self.out.weight.device, len(batch.labels)
        index = to_tensor(batch.edges, device)
        shares = (1 / np.bincount(batch.edges[0]).astype(np.float32))[batch.edges[0]]
        edges = Edges(index[0], index[1], n, to_tensor(shares, device))

        def convolved(x: Tensor) -> Tensor:
            return neighbour_sum(edges, x).tanh()

        table = (self.labels.weight.unsqueeze(1) + self.roles.weight).flatten(0, 1)
        z = [
            convolved(table.index_select(0, to_tensor(batch.labels * ROLES + batch.roles, device)))
        ]
        for linear in self.convolutions:
            z.append(convolved(linear(z[-1])))
        chosen = sort_pooling(z[-1].detach()[:, 0], to_tensor(batch.bounds, device), self.kept)
        # The first convolution reads one node at a time, so it can come before the pooling.
        rows = torch.cat([self.per_node(torch.cat(z, dim=1)), self.per_node.bias.unsqueeze(0)])
        even, odd = (rows.index_select(0, chosen[:, side::2].flatten()) for side in range(2))
        pooled = torch.maximum(even, odd).relu().view(len(chosen), -1)
        windows = self.per_window(pooled.unfold(1, 5 * 16, 16)).relu().flatten(1)
        return self.out(drop(self.hidden(windows).relu(), self.dropout, self.training)).squeeze(1)
