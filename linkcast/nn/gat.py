"""The original graph attention layer, on the fused operations."""

import torch
from torch import Tensor, nn

from linkcast.nn.dense import linear
from linkcast.nn.layers import StructuralAttention, xavier
from linkcast.nn.ops import Edges


class GAT(nn.Module):
    """Veličković et al. 2018, with self-loops and concatenated heads; equal to PyG's `GATConv`.

    out_i = sum_j softmax_j(LeakyReLU(a . [W x_i || W x_j])) W x_j + b
    """

    def __init__(self, inputs: int, width: int, heads: int) -> None:
        super().__init__()
        self.weight, self.bias = xavier(inputs, width), nn.Parameter(torch.zeros(width))
        self.attention = StructuralAttention(width, heads, dropout=0.0)

    def forward(self, x: Tensor, edges: Edges) -> Tensor:
        return self.attention(linear(x, self.weight.T), edges.looped) + self.bias
