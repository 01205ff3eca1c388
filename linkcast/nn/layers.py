"""Graph layers on the fused operations. Inputs and outputs are (nodes, width)."""

from typing import cast

import torch
from torch import Tensor, nn

from linkcast.nn.dense import Linear, linear
from linkcast.nn.ops import (
    Edges,
    edge_additive,
    edge_dot,
    edge_softmax,
    neighbour_sum,
    weighted_sum,
)

SLOPE = 0.2


def xavier(*shape: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(shape)))


def node_table(rows: int, width: int) -> nn.Parameter:
    """A row per node. Rows start near unit length, however many there are."""
    return nn.Parameter(torch.randn(rows, width) * width**-0.5)


def grown(table: Tensor, n: int) -> nn.Parameter:
    """`table`, with fresh rows up to `n` for nodes that were not there before."""
    fresh = node_table(n - len(table), table.shape[1]).detach().to(table.device)
    return nn.Parameter(torch.cat([table.detach(), fresh]))


def drop(x: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout from a byte per entry, which the CPU draws many times faster than a Bernoulli."""
    cut = round(rate * 256)
    if not training or not cut:
        return x
    if not x.is_cpu:
        return nn.functional.dropout(x, cut / 256)
    words = torch.empty((x.numel() + 7) // 8, dtype=torch.int64)
    noise = words.random_(-(2**63), None).view(torch.uint8)[: x.numel()].view(x.shape)
    kept = noise.ge_(cut).to(x.dtype).mul_(256 / (256 - cut))
    return x * kept if x.requires_grad else kept.mul_(x)


class GATv2(nn.Module):
    """Brody et al. 2022, with self-loops and concatenated heads; equal to PyG's `GATv2Conv`.

    out_i = sum_j softmax_j(a . LeakyReLU(W_r x_i + W_s x_j)) W_s x_j + b
    """

    def __init__(self, inputs: int, width: int, heads: int) -> None:
        super().__init__()
        self.sender, self.receiver = Linear(inputs, width), Linear(inputs, width)
        self.attention = xavier(heads, width // heads)
        self.bias = nn.Parameter(torch.zeros(width))
        for end in (self.sender, self.receiver):
            nn.init.xavier_uniform_(end.weight)

    def forward(self, x: Tensor, edges: Edges) -> Tensor:
        edges, shape = edges.looped, (len(x), *self.attention.shape)
        sent, received = self.sender(x).view(shape), self.receiver(x).view(shape)
        shares = edge_softmax(edges, edge_additive(edges, received, sent, self.attention, SLOPE))
        return weighted_sum(edges, shares, sent).flatten(1) + self.bias


class GIN(nn.Module):
    """Xu et al. 2019; equal to PyG's `GINConv` with a trained epsilon.

    out_i = MLP((1 + eps) x_i + sum_j x_j)
    """

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.eps = nn.Parameter(torch.zeros(1))
        self.mlp = nn.Sequential(Linear(inputs, width), nn.ReLU(), Linear(width, width))

    def forward(self, x: Tensor, edges: Edges) -> Tensor:
        first, activation, second = cast(tuple[Linear, ...], self.mlp)
        x = linear(x, first.weight)  # the sum commutes with it, and then has fewer columns
        summed = neighbour_sum(edges, x)
        return second(activation(torch.addcmul(summed, 1 + self.eps, x).add_(first.bias)))


class StructuralAttention(nn.Module):
    """Edge-weighted attention (Sankar et al. 2020) on inputs that are already projected.

    out_i = sum_j softmax_j(LeakyReLU(A_ij a . [x_i || x_j])) x_j, over the given edges.
    """

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.receiver, self.sender = xavier(heads, width // heads), xavier(heads, width // heads)
        self.dropout = dropout

    def forward(self, x: Tensor, edges: Edges) -> Tensor:
        heads = len(self.sender)
        vectors = torch.stack([self.receiver, self.sender]).unsqueeze(1)
        per_head = (torch.eye(heads, device=x.device).unsqueeze(2) * vectors).view(2 * heads, -1)
        received, sent = linear(x, per_head).unsqueeze(2).chunk(2, dim=1)
        raw = edge_additive(edges, received, sent, x.new_ones(heads, 1), SLOPE)
        if edges.values is not None:  # they are positive, so they can stand outside the LeakyReLU
            raw = edges.values.unsqueeze(1) * raw
        shares = drop(edge_softmax(edges, raw), self.dropout, self.training)
        return weighted_sum(edges, shares, x.view(len(x), *self.sender.shape)).flatten(1)


class DotProductAttention(nn.Module):
    """Multi-head scaled dot-product attention (Vaswani et al. 2017) along the given edges.

    out_i = sum_j softmax_j(Q x_i . K x_j / sqrt(channels)) V x_j
    """

    def __init__(self, inputs: int, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.query, self.key, self.value = (xavier(inputs, width) for _ in range(3))
        self.heads, self.dropout = heads, dropout

    def forward(self, x: Tensor, edges: Edges) -> Tensor:
        query, key, value = (
            linear(x, weight.T).view(len(x), self.heads, -1)
            for weight in (self.query, self.key, self.value)
        )
        shares = edge_softmax(edges, edge_dot(edges, query, key) * query.shape[-1] ** -0.5)
        return weighted_sum(edges, drop(shares, self.dropout, self.training), value).flatten(1)


class PairMLP(nn.Module):
    """logit(u, v) = w . ReLU(W [z_u || z_v] + b) + c, averaged over both orders if symmetric.

    W [z_u || z_v] = W_1 z_u + W_2 z_v, so the wide product is taken per node and not per pair.
    """

    def __init__(self, width: int, symmetric: bool) -> None:
        super().__init__()
        self.first, self.second = Linear(width, width), Linear(width, width, bias=False)
        self.out = nn.Linear(width, 1)
        self.symmetric = symmetric

    def halves(self, z: Tensor) -> tuple[Tensor, Tensor]:
        """W_1 z + b and W_2 z for every node."""
        return self.first(z).unsqueeze(1), self.second(z).unsqueeze(1)

    def logits(self, halves: tuple[Tensor, Tensor], pairs: Tensor) -> Tensor:
        u, v = pairs
        if self.symmetric:
            u, v = torch.cat([u, v]), torch.cat([v, u])
        edges = Edges(u, v, len(halves[0]))
        logits = edge_additive(edges, *halves, self.out.weight, 0.0).squeeze(1) + self.out.bias
        return logits.view(2, -1).mean(0) if self.symmetric else logits

    def forward(self, z: Tensor, pairs: Tensor) -> Tensor:
        return self.logits(self.halves(z), pairs)


def pair_dot(z: Tensor, pairs: Tensor) -> Tensor:
    """z_u . z_v for each column (u, v) of `pairs`."""
    wide = z.unsqueeze(1)
    return edge_dot(Edges(pairs[0], pairs[1], len(z)), wide, wide).squeeze(1)
