"""DySAT: one-hot inputs, attention over structure, and then over time with learned positions."""

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from linkcast.graph.history import History
from linkcast.models.self_attention import (
    SelfAttentionModel,
    SelfAttentionParams,
    StructuralBlock,
    TokenGraph,
)
from linkcast.nn.dense import Linear
from linkcast.nn.layers import DotProductAttention, xavier


class DySATParams(SelfAttentionParams):
    lr: PositiveFloat = 0.01
    widths: tuple[PositiveInt, ...] = Field(default=(128,), min_length=1)
    """Of the structural sub-layers. The one temporal layer has the last width and heads."""
    heads: tuple[PositiveInt, ...] = (16,)


class DySATNetwork(nn.Module):
    """h = attention over time of (structure + position[step]), and z = h + ReLU(W h + b)."""

    def __init__(self, structural: StructuralBlock, steps: int, params: DySATParams) -> None:
        super().__init__()
        width = params.widths[-1]
        self.structural = structural
        self.positions = xavier(steps, width)
        self.temporal = DotProductAttention(width, width, params.heads[-1], params.temporal_dropout)
        self.feed_forward = Linear(width, width)

    def grow(self, steps: int) -> None:
        """A new step's position starts as a copy of the last one."""
        known = self.positions.detach()
        rows = torch.arange(steps, device=known.device).clamp(max=len(known) - 1)
        self.positions = nn.Parameter(known[rows])

    def forward(self, graph: TokenGraph) -> Tensor:
        placed = self.structural(graph) + self.positions.index_select(0, graph.step)
        h = self.temporal(placed, graph.time)
        return h + self.feed_forward(h).relu()


class DySAT(SelfAttentionModel[DySATParams]):
    Params = DySATParams
    citation = "Sankar, Wu, Gou, Zhang and Yang 2020"

    network: DySATNetwork

    def build(self, structural: StructuralBlock) -> nn.Module:
        return DySATNetwork(structural, self.history.steps, self.params)

    def grow(self, history: History) -> None:
        super().grow(history)
        self.network.grow(history.steps)
