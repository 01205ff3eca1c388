"""DAGRL: a local GATv2 view and a global GIN view, fused by attention at each node."""

from collections.abc import Callable
from typing import Literal, Self

import torch
from pydantic import PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn.functional import elu

from linkcast.models.pair_network import PairNetworkModel, PairNetworkParams
from linkcast.nn.dense import Linear
from linkcast.nn.layers import GIN, GATv2, drop, xavier
from linkcast.nn.ops import Edges


class AttentionParams(PairNetworkParams):
    heads: PositiveInt = 4

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"`heads` ({self.heads}) must divide `width` ({self.width})")
        return self


class DAGRLParams(AttentionParams):
    views: Literal["both", "local", "global"] = "both"
    gin_layers: PositiveInt = 1
    """The depth of the global view. `layers` is the depth of the local one."""


class Stack(nn.Module):
    """`depth` layers made by `layer(inputs)`, with ELU and dropout between them."""

    def __init__(
        self, layer: Callable[[int], nn.Module], inputs: int, depth: int, params: PairNetworkParams
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(map(layer, [inputs] + [params.width] * (depth - 1)))
        self.dropout = params.dropout

    def forward(self, x: Tensor, edges: Edges) -> Tensor:
        for depth, layer in enumerate(self.layers):
            x = layer(drop(elu(x), self.dropout, self.training) if depth else x, edges)
        return x


class Fusion(nn.Module):
    """z_i = sum_v softmax_v(q . tanh(W h_iv + b)) h_iv, over the two views v of node i."""

    def __init__(self, local: nn.Module, overall: nn.Module, width: int) -> None:
        super().__init__()
        self.views = nn.ModuleList([local, overall])
        self.project = Linear(width, width)
        nn.init.xavier_uniform_(self.project.weight)
        self.query = xavier(width, 1)

    def forward(self, x: Tensor, edges: Edges) -> Tensor:
        local, overall = (view(x, edges) for view in self.views)
        # The softmax of two scores is the sigmoid of their difference.
        one, other = (self.project(view).tanh_() @ self.query for view in (local, overall))
        return torch.addcmul(overall, (one - other).sigmoid(), local - overall)


class DAGRL(PairNetworkModel[DAGRLParams]):
    Params = DAGRLParams
    citation = "DAGRL, PLOS ONE, doi:10.1371/journal.pone.0351922"

    def encoder(self, inputs: int) -> nn.Module:
        p = self.params
        local = Stack(lambda size: GATv2(size, p.width, p.heads), inputs, p.layers, p)
        overall = Stack(lambda size: GIN(size, p.width), inputs, p.gin_layers, p)
        return {"local": local, "global": overall, "both": Fusion(local, overall, p.width)}[p.views]
