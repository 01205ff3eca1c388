"""DADSAT: text in, attention over structure and time, a recursive skip, and a feed-forward net."""

import torch
from pydantic import Field
from torch import Tensor, nn

from linkcast.models.self_attention import (
    SelfAttentionModel,
    SelfAttentionParams,
    StructuralBlock,
    TokenGraph,
)
from linkcast.nn.dense import Linear
from linkcast.nn.layers import DotProductAttention


class DADSATParams(SelfAttentionParams):
    text: bool = True
    """False learns a table in place of the text and attributes."""
    skip: int = Field(default=3, ge=0, le=3)
    """The paper's lambda. 0 switches the recursive skip off."""


def sinusoids(step: Tensor, width: int) -> Tensor:
    """p(pos, 2q) = sin(pos / 10000^(2q / d)), and p(pos, 2q + 1) is the cosine."""
    column = torch.arange(width, device=step.device)
    angle = step.unsqueeze(1) / 10000 ** ((column - column % 2) / width)
    return torch.sin(angle + column % 2 * (torch.pi / 2))


class RecursiveSkip(nn.Module):
    """s_1 = LN(c + h) and s_k = LN(c + s_(k-1)), up to k = lambda. With lambda 0 it is h."""

    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth))

    def forward(self, c: Tensor, h: Tensor) -> Tensor:
        for norm in self.norms:
            h = norm(c + h)
        return h


class DADSATNetwork(nn.Module):
    def __init__(self, structural: StructuralBlock, params: DADSATParams) -> None:
        super().__init__()
        width = params.widths[-1]
        self.structural = structural
        # As in the Transformer, or the sinusoids would drown out which node a token is.
        structural.table_gain = params.widths[0] ** 0.5
        self.temporal = nn.ModuleList(
            DotProductAttention(*sizes, params.temporal_dropout)
            for sizes in zip((width, *params.widths), params.widths, params.heads, strict=False)
        )
        self.skip = RecursiveSkip(width, params.skip)
        self.feed_forward = nn.Sequential(Linear(width, width), nn.ReLU(), Linear(width, width))

    def forward(self, graph: TokenGraph) -> Tensor:
        c = self.structural(graph)
        h = c = c + sinusoids(graph.step, c.shape[1])
        for layer in self.temporal:
            h = layer(h, graph.time)
        return self.feed_forward(self.skip(c, h))


class DADSAT(SelfAttentionModel[DADSATParams]):
    Params = DADSATParams
    citation = "DADSAT, doi:10.1007/s41060-022-00376-3"

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"text"} if self.params.text else ())

    def build(self, structural: StructuralBlock) -> nn.Module:
        return DADSATNetwork(structural, self.params)
