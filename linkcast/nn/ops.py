"""Four differentiable operations on edge lists, from which every fused layer is built.

They run Numba kernels on the CPU and Triton kernels on CUDA. Where Triton cannot run, they fall
back on the torch expression in the same function, which also defines what the kernels must
compute. Node tensors are (nodes, heads, channels) and edge tensors (edges, heads).
"""

import shutil
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from sysconfig import get_path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function
from torch.nn.functional import leaky_relu

from linkcast.nn import kernels
from linkcast.nn.tiles import zero_tile


@dataclass(frozen=True)
class Edges:
    """Edge k joins node rows[k], which receives, and node cols[k], which sends."""

    rows: Tensor
    cols: Tensor
    n: int
    values: Tensor | None = None
    """Each edge's weight, if not 1."""

    @cached_property
    def by_row(self) -> tuple:
        return (*_kernels(self.rows).group(_plain(self.rows), self.n), self.cols)

    @cached_property
    def by_col(self) -> tuple:
        return (*_kernels(self.rows).group(_plain(self.cols), self.n), self.rows)

    @cached_property
    def looped(self) -> "Edges":
        """These edges, and then one from each node to itself, all without weights."""
        nodes = torch.arange(self.n, device=self.rows.device)
        return Edges(torch.cat([self.rows, nodes]), torch.cat([self.cols, nodes]), self.n)

    @cached_property
    def index(self) -> Tensor:
        """PyG's `edge_index`."""
        return torch.stack([self.cols, self.rows])


def fused(x: Tensor) -> bool:
    return x.is_cpu or (x.is_cuda and _triton_can_run())


@cache
def _triton_can_run() -> bool:
    """Triton comes with torch on Linux, and builds its launchers with a C compiler."""
    headers = Path(get_path("include"), "Python.h").exists()
    return bool(find_spec("triton") and headers and (shutil.which("gcc") or shutil.which("clang")))


def weighted_sum(edges: Edges, weights: Tensor, x: Tensor) -> Tensor:
    """For each row, the sum over its edges of weights[edge] * x[col]."""
    if fused(x):
        return _WeightedSum.apply(edges, weights, x)
    messages = weights.unsqueeze(-1) * x.index_select(0, edges.cols)
    return torch.zeros_like(x).index_put((edges.rows,), messages, accumulate=True)


def neighbour_sum(edges: Edges, x: Tensor) -> Tensor:
    """The product of the matrix that `edges` holds, and `x`, which is (nodes, width)."""
    values = x.new_ones(len(edges.rows)) if edges.values is None else edges.values
    return weighted_sum(edges, values.unsqueeze(1), x.unsqueeze(1)).squeeze(1)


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


def _kernels(tensor: Tensor) -> Any:
    if tensor.is_cpu:
        return kernels
    from linkcast.nn import triton_kernels

    return triton_kernels


def _plain(value: Any) -> Any:
    """A tensor as the kernels of its device take it."""
    if not isinstance(value, Tensor):
        return value
    value = value.detach().contiguous()
    return value.numpy() if value.is_cpu else value


def _run(kernel: str, shape: tuple[int, ...], *arguments: Any) -> Tensor:
    out = next(a for a in arguments if isinstance(a, Tensor)).new_empty(shape, dtype=torch.float32)
    arguments = (*arguments, out)
    if out.is_cpu:
        nodes = next((a for a in arguments if isinstance(a, Tensor) and a.dim() == 3), None)
        arguments += (zero_tile(shape[1], 1 if nodes is None else nodes.shape[2]),)
    getattr(_kernels(out), kernel)(*map(_plain, arguments))
    return out


def _sum(grouping: tuple, weights: Tensor, x: Tensor) -> Tensor:
    return _run("weighted_sum", x.shape, *grouping, weights, x)


def _dot(edges: Edges, a: Tensor, b: Tensor) -> Tensor:
    return _run("dot", (len(edges.rows), a.shape[1]), edges.rows, edges.cols, a, b)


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
        return _run("additive", shape, edges.rows, edges.cols, a, b, vector, slope)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        a, b, vector = ctx.saved_tensors
        of_a = _run("slope_sum", a.shape, *ctx.edges.by_row, grad, a, b, ctx.slope)
        of_b = _run("slope_sum", b.shape, *ctx.edges.by_col, grad, b, a, ctx.slope)
        # leaky_relu(s) = s * leaky_relu'(s), so the vector's gradient needs no pass over edges.
        of_vector = (of_a * a).addcmul_(of_b, b).sum(0)
        return None, of_a.mul_(vector), of_b.mul_(vector), of_vector, None


class _Softmax(Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, scores: Tensor) -> Tensor:
        ctx.rows = edges.by_row[:-1]
        raised = _run("row_spread", scores.shape, *ctx.rows, scores, True).exp_()
        shares = raised.div_(_run("row_spread", scores.shape, *ctx.rows, raised, False))
        ctx.save_for_backward(shares)
        return shares

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (shares,) = ctx.saved_tensors
        scaled = grad * shares
        totals = _run("row_spread", shares.shape, *ctx.rows, scaled, False)
        return None, scaled.addcmul_(shares, totals, value=-1)
