"""What `kernels.py` computes, on CUDA tensors. A row's edges are added up by one program in a
fixed order, so there are no atomics and a run can be repeated bit for bit.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

TILE = 2048
"""Floats that a program holds at once."""


def group(rows: Tensor, n: int) -> tuple[Tensor, Tensor]:
    narrow = torch.int16 if n < 2**15 else torch.int32  # a radix sort takes a pass per byte
    keys, order = rows.to(narrow).sort(stable=True)
    return torch.searchsorted(keys, torch.arange(n + 1, dtype=narrow, device=rows.device)), order


def weighted_sum(
    indptr: Tensor, order: Tensor, others: Tensor, weights: Tensor, x: Tensor, out: Tensor
) -> None:
    _sum_rows((indptr, order, others, weights, x, x, 0.0, out), slopes=False)


def slope_sum(
    indptr: Tensor,
    order: Tensor,
    others: Tensor,
    grad: Tensor,
    a: Tensor,
    b: Tensor,
    slope: float,
    out: Tensor,
) -> None:
    _sum_rows((indptr, order, others, grad, b, a, float(slope), out), slopes=True)


def dot(rows: Tensor, cols: Tensor, a: Tensor, b: Tensor, out: Tensor) -> None:
    _score_edges((rows, cols, a, b, a, 0.0, out), additive=False)


def additive(
    rows: Tensor, cols: Tensor, a: Tensor, b: Tensor, vector: Tensor, slope: float, out: Tensor
) -> None:
    _score_edges((rows, cols, a, b, vector, float(slope), out), additive=True)


def row_spread(indptr: Tensor, order: Tensor, values: Tensor, maximum: bool, out: Tensor) -> None:
    heads, grid = values.shape[1], (len(indptr) - 1,)
    _spread_kernel[grid](indptr, order, values, out, heads, maximum, *_tile(heads, 64))


def _tile(width: int, most: int = TILE) -> tuple[int, int]:
    """Rows and columns, both powers of two."""
    columns = triton.next_power_of_2(width)
    return max(1, min(most, TILE // columns)), columns


def _sum_rows(arguments: tuple, *, slopes: bool) -> None:
    n, heads, channels = arguments[-1].shape
    _sum_kernel[(n,)](*arguments, heads, channels, slopes, *_tile(heads * channels, 64))


def _score_edges(arguments: tuple, *, additive: bool) -> None:
    heads, channels = arguments[2].shape[1:]
    count, (items, columns) = arguments[-1].numel(), _tile(channels)
    grid = (triton.cdiv(count, items),)
    _score_kernel[grid](*arguments, count, heads, channels, additive, items, columns)


@triton.jit
def _sum_kernel(
    indptr: tl.tensor,
    order: tl.tensor,
    others: tl.tensor,
    weights: tl.tensor,
    x: tl.tensor,
    own: tl.tensor,
    slope: tl.tensor,
    out: tl.tensor,
    HEADS: tl.constexpr,
    CHANNELS: tl.constexpr,
    SLOPES: tl.constexpr,
    EDGES: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    row = tl.program_id(0).to(tl.int64)
    column = tl.arange(0, COLUMNS)[None, :]
    real = column < HEADS * CHANNELS
    if SLOPES:
        mine = tl.load(own + row * HEADS * CHANNELS + column, real, 0.0)
    total = tl.zeros((EDGES, COLUMNS), tl.float32)
    start, stop = tl.load(indptr + row), tl.load(indptr + row + 1)
    while start < stop:
        at = start + tl.arange(0, EDGES)[:, None]
        edge = tl.load(order + at, at < stop, 0)
        other = tl.load(others + edge, at < stop, 0)
        weight = tl.load(weights + edge * HEADS + column // CHANNELS, (at < stop) & real, 0.0)
        term = tl.load(x + other * HEADS * CHANNELS + column, (at < stop) & real, 0.0)
        if SLOPES:
            term = tl.where(mine + term > 0, 1.0, slope)
        total += weight * term
        start += EDGES
    tl.store(out + row * HEADS * CHANNELS + column, tl.sum(total, 0)[None, :], real)


@triton.jit(do_not_specialize=["count"])
def _score_kernel(
    rows: tl.tensor,
    cols: tl.tensor,
    a: tl.tensor,
    b: tl.tensor,
    vector: tl.tensor,
    slope: tl.tensor,
    out: tl.tensor,
    count: tl.tensor,
    HEADS: tl.constexpr,
    CHANNELS: tl.constexpr,
    ADDITIVE: tl.constexpr,
    ITEMS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """An item is one head of one edge."""
    item = tl.program_id(0).to(tl.int64) * ITEMS + tl.arange(0, ITEMS)[:, None]
    channel = tl.arange(0, COLUMNS)[None, :]
    column, real = item % HEADS * CHANNELS + channel, (item < count) & (channel < CHANNELS)
    row = tl.load(rows + item // HEADS, item < count, 0)
    col = tl.load(cols + item // HEADS, item < count, 0)
    one = tl.load(a + row * HEADS * CHANNELS + column, real, 0.0)
    other = tl.load(b + col * HEADS * CHANNELS + column, real, 0.0)
    if ADDITIVE:
        one += other
        one = tl.where(one > 0, one, slope * one)
        other = tl.load(vector + column, real, 0.0)
    tl.store(out + item, tl.sum(one * other, 1)[:, None], item < count)


@triton.jit
def _spread_kernel(
    indptr: tl.tensor,
    order: tl.tensor,
    values: tl.tensor,
    out: tl.tensor,
    HEADS: tl.constexpr,
    MAXIMUM: tl.constexpr,
    EDGES: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """Reduce a row's values, and then write to each of its edges."""
    row = tl.program_id(0)
    head = tl.arange(0, COLUMNS)[None, :]
    neutral: tl.constexpr = -3e38 if MAXIMUM else 0.0
    held = tl.full((EDGES, COLUMNS), neutral, tl.float32)
    first, stop = tl.load(indptr + row), tl.load(indptr + row + 1)
    start = first
    while start < stop:
        at = start + tl.arange(0, EDGES)[:, None]
        spot = tl.load(order + at, at < stop, 0) * HEADS + head
        found = tl.load(values + spot, (at < stop) & (head < HEADS), neutral)
        held = tl.maximum(held, found) if MAXIMUM else held + found
        start += EDGES
    whole = (tl.max(held, 0) if MAXIMUM else tl.sum(held, 0))[None, :]
    start = first
    while start < stop:
        at = start + tl.arange(0, EDGES)[:, None]
        spot = tl.load(order + at, at < stop, 0) * HEADS + head
        real = (at < stop) & (head < HEADS)
        tl.store(out + spot, tl.load(values + spot, real) - whole if MAXIMUM else whole, real)
        start += EDGES
