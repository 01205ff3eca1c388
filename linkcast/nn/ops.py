"""Four differentiable operations on edge lists, from which every fused layer is built.

On the CPU they run the Numba kernels; on any other device, the torch expression in the same
function, which also defines what the kernel must compute. Node tensors are (nodes, heads,
channels) and edge tensors (edges, heads).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numba import get_num_threads
from torch import Tensor
from torch.autograd import Function
from torch.nn.functional import leaky_relu

from linkcast.nn import kernels


@dataclass(frozen=True)
class Edges:
    """Edge k joins node rows[k], which receives, and node cols[k], which sends."""

    rows: Tensor
    cols: Tensor
    n: int
    values: Tensor | None = None
    """What a sum over neighbours multiplies each edge by, if not 1."""

    @cached_property
    def by_row(self) -> tuple[np.ndarray, ...]:
        return (*kernels.group(_array(self.rows), self.n), _array(self.cols))

    @cached_property
    def by_col(self) -> tuple[np.ndarray, ...]:
        return (*kernels.group(_array(self.cols), self.n), _array(self.rows))

    @cached_property
    def looped(self) -> "Edges":
        """These edges, and then one from each node to itself."""
        nodes = torch.arange(self.n, device=self.rows.device)
        return Edges(torch.cat([self.rows, nodes]), torch.cat([self.cols, nodes]), self.n)

    @cached_property
    def index(self) -> Tensor:
        """PyG's `edge_index`."""
        return torch.stack([self.cols, self.rows])


def fused(x: Tensor) -> bool:
    return x.device.type == "cpu"


def weighted_sum(edges: Edges, weights: Tensor, x: Tensor) -> Tensor:
    """For each row, the sum over its edges of weights[edge] * x[col]."""
    if fused(x):
        return _WeightedSum.apply(edges, weights, x)
    messages = weights.unsqueeze(-1) * x.index_select(0, edges.cols)
    return torch.zeros_like(x).index_add(0, edges.rows, messages)


def edge_dot(edges: Edges, a: Tensor, b: Tensor) -> Tensor:
    """For each edge, a[row] . b[col]."""
    if fused(a):
        return _Dot.apply(edges, a, b)
    return (a.index_select(0, edges.rows) * b.index_select(0, edges.cols)).sum(-1)


def edge_additive(edges: Edges, a: Tensor, b: Tensor, vector: Tensor, slope: float) -> Tensor:
    """For each edge, vector . leaky_relu(a[row] + b[col])."""
    if fused(a):
        return _Additive.apply(edges, a, b, vector, np.float32(slope))
    summed = a.index_select(0, edges.rows) + b.index_select(0, edges.cols)
    return (leaky_relu(summed, slope) * vector).sum(-1)


def edge_softmax(edges: Edges, scores: Tensor) -> Tensor:
    """The softmax of `scores` over the edges of each row."""
    if fused(scores):
        return _Softmax.apply(edges, scores)
    blank = scores.new_zeros(edges.n, scores.shape[1])
    rows = edges.rows.unsqueeze(1).expand_as(scores)
    top = blank.scatter_reduce(0, rows, scores.detach(), "amax", include_self=False)
    raised = (scores - top.index_select(0, edges.rows)).exp()
    return raised / blank.index_add(0, edges.rows, raised).index_select(0, edges.rows)


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


def _run(kernel: Any, shape: tuple[int, ...], *arguments: Any) -> Tensor:
    out = torch.empty(shape)
    kernel(*(_array(a) if isinstance(a, Tensor) else a for a in arguments), out.numpy())
    return out


def _sum(grouping: tuple[np.ndarray, ...], weights: Tensor, x: Tensor) -> Tensor:
    return _run(kernels.weighted_sum, x.shape, *grouping, weights, x)


def _dot(edges: Edges, a: Tensor, b: Tensor) -> Tensor:
    return _run(kernels.dot, (len(edges.rows), a.shape[1]), edges.rows, edges.cols, a, b)


class _WeightedSum(Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, weights: Tensor, x: Tensor) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(weights, x)
        return _sum(edges.by_row, weights, x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        weights, x = ctx.saved_tensors
        _, for_weights, for_x = ctx.needs_input_grad
        return (
            None,
            _dot(ctx.edges, grad, x) if for_weights else None,
            _sum(ctx.edges.by_col, weights, grad) if for_x else None,
        )


class _Dot(Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, a: Tensor, b: Tensor) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(a, b)
        return _dot(edges, a, b)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        a, b = ctx.saved_tensors
        return None, _sum(ctx.edges.by_row, grad, b), _sum(ctx.edges.by_col, grad, a)


class _Additive(Function):
    @staticmethod
    def forward(
        ctx: Any, edges: Edges, a: Tensor, b: Tensor, vector: Tensor, slope: np.float32
    ) -> Tensor:
        ctx.edges, ctx.slope = edges, slope
        ctx.save_for_backward(a, b, vector)
        shape = (len(edges.rows), a.shape[1])
        return _run(kernels.additive, shape, edges.rows, edges.cols, a, b, vector, slope)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        a, b, vector = ctx.saved_tensors
        given = (ctx.edges.rows, ctx.edges.cols, grad, a, b, ctx.slope, get_num_threads())
        sums = _run(kernels.additive_slopes, (2, *a.shape), *given)
        # leaky_relu(s) = s * leaky_relu'(s), so the vector's gradient needs no pass over edges.
        of_vector = (sums[0] * a).addcmul_(sums[1], b).sum(0)
        return None, *sums.mul_(vector), of_vector, None


class _Softmax(Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, scores: Tensor) -> Tensor:
        ctx.rows = edges.by_row[:3]
        raised = _run(kernels.below_row_max, scores.shape, *ctx.rows, scores).exp_()
        shares = raised.div_(_run(kernels.row_sum, scores.shape, *ctx.rows, raised))
        ctx.save_for_backward(shares)
        return shares

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (shares,) = ctx.saved_tensors
        scaled = grad * shares
        totals = _run(kernels.row_sum, shares.shape, *ctx.rows, scaled)
        return None, scaled.addcmul_(shares, totals, value=-1)
