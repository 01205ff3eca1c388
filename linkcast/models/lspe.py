"""GatedGCN-LSPE: structural and positional representations, updated side by side."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse as sp
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import normalize

from linkcast.features.returns import return_chances
from linkcast.graph.history import History
from linkcast.graph.matrices import balanced
from linkcast.graph.pairs import Labelled
from linkcast.models.graph_encoder import Encoder, EncoderModel, EncoderParams
from linkcast.nn.dense import Linear
from linkcast.nn.layers import drop
from linkcast.nn.ops import Edges, neighbour_sum
from linkcast.nn.sampling import to_edges, to_tensor

MIN_FANOUT = 5


class LSPEParams(EncoderParams):
    lr: PositiveFloat = 0.02
    dim: PositiveInt = 64
    epochs: PositiveInt = 100
    patience: PositiveInt = 20
    positions: PositiveInt = 16
    """The length of the positional encoding."""
    probes: PositiveInt = 1024
    """The encoding is exact up to this many nodes, and an estimate beyond."""
    position_weight: NonNegativeFloat = 10.0
    """The paper's alpha: the weight of the positional loss."""
    orthogonality: NonNegativeFloat = 0.1
    """The paper's lambda: the weight of its second term."""
    max_messages: PositiveInt = 30_000
    """On a graph with more edges, each training step drops some of the busiest nodes' edges."""


@dataclass(frozen=True)
class PositionedGraph:
    edges: Edges
    """Their values are those of D^-1/2 A D^-1/2."""
    weights: Tensor
    chances: Tensor
    """Each edge's chance of passing messages in a training step. It stays on the CPU."""
    positions: Tensor

    def thinned(self) -> Self:
        kept = (torch.rand_like(self.chances) < self.chances).nonzero().squeeze(1)
        kept = kept.to(self.weights.device)
        edges = Edges(self.edges.rows[kept], self.edges.cols[kept], self.edges.n)
        return replace(self, edges=edges, weights=self.weights[kept])


def message_chances(degree: np.ndarray, budget: int) -> np.ndarray:
    """Per edge in row order: min(1, cap / degree), with the highest cap that keeps to `budget`.

    The cap is at least MIN_FANOUT, so large graphs go over the budget.
    """
    totals = np.cumsum(np.cumsum(np.bincount(degree)[::-1])[::-1][1:])
    cap = max(MIN_FANOUT, int(np.searchsorted(totals, budget, side="right")))
    return np.minimum(1, cap / np.repeat(degree, degree))


def _batch_norm(width: int) -> nn.Module:
    """The batch is always the whole graph, so there are no running statistics to keep."""
    return nn.BatchNorm1d(width, track_running_stats=False)


class GatedLayer(nn.Module):
    """With g_ij = B_1 h_j + B_2 h_i + B_3 e_ij, and eta_ij = sigmoid(g_ij) / sum_j sigmoid(g_ij):

    h_i += ReLU(BN(A_1 [h_i || p_i] + sum_j eta_ij * A_2 [h_j || p_j]))
    p_i += tanh(C_1 p_i + sum_j eta_ij * C_2 p_j)
    e_ij += ReLU(BN(g_ij)), except in the last layer, whose edges nothing reads
    """

    def __init__(self, width: int, last: bool) -> None:
        super().__init__()
        self.a1, self.a2 = (Linear(2 * width, width) for _ in range(2))
        self.b1, self.b2, self.b3, self.c1, self.c2 = (Linear(width, width) for _ in range(5))
        self.node_norm = _batch_norm(width)
        self.edge_norm = None if last else _batch_norm(width)

    def forward(self, h: Tensor, p: Tensor, e: Tensor, edges: Edges) -> tuple[Tensor, ...]:
        g = self.b3(e).add_(self.b1(h).index_select(0, edges.cols))
        g = g.add_(self.b2(h).index_select(0, edges.rows))
        gates, both = g.sigmoid(), torch.cat([h, p], dim=1)

        def summed(messages: Tensor) -> Tensor:
            return torch.zeros_like(h).index_add_(0, edges.rows, messages)

        total = summed(gates) + 1e-6
        to_h, to_p = (
            summed(gates * sent.index_select(0, edges.cols)) / total
            for sent in (self.a2(both), self.c2(p))
        )
        h = h + self.node_norm(self.a1(both) + to_h).relu()
        p = p + (self.c1(p) + to_p).tanh()
        return h, p, e if self.edge_norm is None else e + self.edge_norm(g).relu_()


def positional_loss(p: Tensor, graph: PositionedGraph, orthogonality: float) -> Tensor:
    """(trace(p' L p) + lambda |p' p - I|^2) / k, for k columns and the normalised Laplacian L."""
    smooth = neighbour_sum(graph.edges, p)
    overlap = p.T @ p - torch.eye(p.shape[1], device=p.device)
    return ((p * (p - smooth)).sum() + orthogonality * overlap.square().sum()) / p.shape[1]


class LSPEEncoder(Encoder):
    fixed = False

    def __init__(self, params: LSPEParams) -> None:
        super().__init__()
        self.params, width, k = params, params.dim, params.positions
        self.position_in = nn.Sequential(_batch_norm(k), Linear(k, width))
        self.edge_in, self.position_out = Linear(1, width), Linear(width, k)
        self.layers = nn.ModuleList(
            GatedLayer(width, last=depth == params.layers - 1) for depth in range(params.layers)
        )
        self.out = Linear(width + k, width)

    def prepare(self, graph: sp.csr_array, device: torch.device) -> PositionedGraph:
        p = self.params
        chances = message_chances(np.diff(graph.indptr), p.max_messages)
        return PositionedGraph(
            edges=to_edges(balanced(graph), device),
            weights=to_tensor(graph.data[:, None], device),
            chances=to_tensor(chances, torch.device("cpu")),
            positions=to_tensor(return_chances(graph, p.positions, p.probes), device),
        )

    def forward_with_penalty(self, x: Tensor, graph: PositionedGraph) -> tuple[Tensor, Tensor]:
        seen = graph.thinned() if self.training else graph
        h, p, e = x, self.position_in(graph.positions), self.edge_in(seen.weights)
        for layer in self.layers:
            h, p, e = layer(h, p, e, seen.edges)
            h, p = (drop(part, self.params.dropout, self.training) for part in (h, p))
        p = self.position_out(p)
        p = normalize(p - p.mean(dim=0), dim=0)
        penalty = self.params.position_weight * positional_loss(p, graph, self.params.orthogonality)
        return self.out(torch.cat([h, p * len(p) ** 0.5], dim=1)), penalty


class LSPE(EncoderModel[LSPEParams]):
    Params = LSPEParams
    citation = "Dwivedi et al. 2022"

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        return self.learn(lambda: LSPEEncoder(self.params), history, validation)
