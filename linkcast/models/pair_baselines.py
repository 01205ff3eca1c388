"""DAGRL's baselines: one encoder each, in DAGRL's recipe."""

import scipy.sparse as sp
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from linkcast.graph.matrices import balanced, with_loops
from linkcast.models.dagrl import AttentionParams, Stack
from linkcast.models.pair_network import PairNetworkModel, PairNetworkParams
from linkcast.nn.dense import Linear
from linkcast.nn.gat import GAT
from linkcast.nn.layers import GIN, GATv2
from linkcast.nn.ops import Edges, neighbour_sum
from linkcast.nn.pyg import gcn_layer
from linkcast.nn.sampling import to_edges


class GCN(PairNetworkModel[PairNetworkParams]):
    Params = PairNetworkParams
    citation = "Kipf and Welling 2017"

    def encoder(self, inputs: int) -> nn.Module:
        p = self.params
        return Stack(lambda size: gcn_layer(size, p.width), inputs, p.layers, p)

    def messages(self, graph: sp.csr_array, device: torch.device) -> Edges:
        return to_edges(balanced(with_loops(graph)), device)


class GATModel(PairNetworkModel[AttentionParams]):
    Params = AttentionParams
    citation = "Veličković et al. 2018"

    def encoder(self, inputs: int) -> nn.Module:
        p = self.params
        return Stack(lambda size: GAT(size, p.width, p.heads), inputs, p.layers, p)


class GATv2Model(PairNetworkModel[AttentionParams]):
    Params = AttentionParams
    citation = "Brody, Alon and Yahav 2022"

    def encoder(self, inputs: int) -> nn.Module:
        p = self.params
        return Stack(lambda size: GATv2(size, p.width, p.heads), inputs, p.layers, p)


class GINModel(PairNetworkModel[PairNetworkParams]):
    Params = PairNetworkParams
    citation = "Xu et al. 2019"

    def encoder(self, inputs: int) -> nn.Module:
        p = self.params
        return Stack(lambda size: GIN(size, p.width), inputs, p.layers, p)


class DAGNNParams(PairNetworkParams):
    hops: PositiveInt = 10
    """Propagation steps. `layers` is the depth of the MLP before them."""


class NodeLinear(Linear):
    """A linear layer that can stand in a Stack."""

    def forward(self, x: Tensor, graph: object = None) -> Tensor:
        return super().forward(x)


class DeepAdaptive(nn.Module):
    """out_i = sum_k sigmoid(s . H_ki) H_ki, where H_k = A^k MLP(x) and k = 0..hops."""

    def __init__(self, inputs: int, params: DAGNNParams) -> None:
        super().__init__()
        self.mlp = Stack(lambda size: NodeLinear(size, params.width), inputs, params.layers, params)
        self.retain, self.hops = nn.Linear(params.width, 1), params.hops

    def forward(self, x: Tensor, graph: Edges) -> Tensor:
        h = self.mlp(x, graph)
        out = self.retain(h).sigmoid() * h
        for _ in range(self.hops):
            h = neighbour_sum(graph, h)
            out = torch.addcmul(out, self.retain(h).sigmoid(), h)
        return out


class DAGNN(PairNetworkModel[DAGNNParams]):
    Params = DAGNNParams
    citation = "Liu, Gao and Ji 2020"

    def encoder(self, inputs: int) -> nn.Module:
        return DeepAdaptive(inputs, self.params)

    def messages(self, graph: sp.csr_array, device: torch.device) -> Edges:
        return to_edges(balanced(with_loops(graph)), device)
