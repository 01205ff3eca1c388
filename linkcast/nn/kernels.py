"""Numba kernels over edge lists. None of them builds an edges x width array.

Node arrays are (nodes, heads, channels) and edge arrays (edges, heads). `indptr` and `order`
list the edges of each row; `others` holds the node at each edge's other end. `zero` is
the tile in which a kernel works through a row.
"""

from typing import Any

import numpy as np

from linkcast.compiled import CHUNKS, kernel, parallel_kernel, prange, share
from linkcast.nn.tiles import by_head, if_positive, load, shape, store


@kernel
def group(rows: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A counting sort of edges by row, and row ranges that hold equal numbers of edges."""
    indptr = np.zeros(n + 2, dtype=np.int64)
    for row in rows:
        indptr[row + 2] += 1
    for row in range(n):
        indptr[row + 2] += indptr[row + 1]
    order = np.empty(len(rows), dtype=np.int64)
    for edge, row in enumerate(rows):
        order[indptr[row + 1]] = edge
        indptr[row + 1] += 1
    cuts = np.zeros(CHUNKS + 1, dtype=np.int64)
    row = 0
    for chunk in range(1, CHUNKS):
        while row < n and indptr[row] < share(len(rows), chunk)[0]:
            row += 1
        cuts[chunk] = row
    cuts[CHUNKS] = n
    return indptr[: n + 1], order, cuts


@parallel_kernel
def weighted_sum(
    indptr: np.ndarray,
    order: np.ndarray,
    cuts: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    x: np.ndarray,
    out: np.ndarray,
    zero: Any,
) -> None:
    """out[row] = the sum over its edges of weights[edge] * x[other]."""
    for chunk in prange(CHUNKS):
        (heads, channels), (high, wide) = x.shape[1:], shape(zero)
        for row in range(cuts[chunk], cuts[chunk + 1]):
            for column in range(0, heads * channels, high * wide):
                total, head = zero, column // channels
                for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                    edge = np.uint64(order[at])
                    weight = load(weights, edge, head, by_head(zero))
                    total = total + weight * load(x, others[edge], column, zero)
                store(out, row, column, total)


@parallel_kernel
def slope_sum(
    indptr: np.ndarray,
    order: np.ndarray,
    cuts: np.ndarray,
    others: np.ndarray,
    grad: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    slope: np.float32,
    out: np.ndarray,
    zero: Any,
) -> None:
    """out[row] = the sum over its edges of grad[edge] * leaky_relu'(a[row] + b[other])."""
    for chunk in prange(CHUNKS):
        (heads, channels), (high, wide) = a.shape[1:], shape(zero)
        for row in range(cuts[chunk], cuts[chunk + 1]):
            for column in range(0, heads * channels, high * wide):
                total, head, own = zero, column // channels, load(a, row, column, zero)
                for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                    edge = np.uint64(order[at])
                    steep = load(grad, edge, head, by_head(zero))
                    summed = own + load(b, others[edge], column, zero)
                    total = total + if_positive(summed, steep, steep * slope)
                store(out, row, column, total)


@parallel_kernel
def dot(
    rows: np.ndarray, cols: np.ndarray, a: np.ndarray, b: np.ndarray, out: np.ndarray, zero: Any
) -> None:
    """out[edge] = a[row] . b[col], for each head."""
    for edge in prange(len(rows)):
        (heads, channels), (high, wide) = a.shape[1:], shape(zero)
        for head in range(0, heads, high):
            total = zero
            for column in range(head * channels, (head + 1) * channels, wide):
                one, other = load(a, rows[edge], column, zero), load(b, cols[edge], column, zero)
                total = total + one * other
            store(out, edge, head, by_head(total))


@parallel_kernel
def additive(
    rows: np.ndarray,
    cols: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    vector: np.ndarray,
    slope: np.float32,
    out: np.ndarray,
    zero: Any,
) -> None:
    """out[edge] = vector . leaky_relu(a[row] + b[col]), for each head."""
    for edge in prange(len(rows)):
        (heads, channels), (high, wide) = a.shape[1:], shape(zero)
        for head in range(0, heads, high):
            total = zero
            for column in range(head * channels, (head + 1) * channels, wide):
                summed = load(a, rows[edge], column, zero) + load(b, cols[edge], column, zero)
                active = if_positive(summed, summed, summed * slope)
                total = total + load(vector, 0, column, zero) * active
            store(out, edge, head, by_head(total))


@parallel_kernel
def row_spread(
    indptr: np.ndarray,
    order: np.ndarray,
    cuts: np.ndarray,
    values: np.ndarray,
    maximum: bool,
    out: np.ndarray,
    zero: Any,
) -> None:
    """out[edge] = the sum of the values in the edge's row, for each head. With `maximum`, the
    edge's value less the largest in its row."""
    for chunk in prange(CHUNKS):
        for row in range(cuts[chunk], cuts[chunk + 1]):
            start, stop = np.uint64(indptr[row]), np.uint64(indptr[row + 1])
            for head in range(0, values.shape[1], shape(zero)[0]):
                held = zero - 3e38 if maximum else zero
                for at in range(start, stop):
                    value = load(values, order[at], head, zero)
                    held = if_positive(held - value, held, value) if maximum else held + value
                for at in range(start, stop):
                    value = load(values, order[at], head, zero)
                    store(out, order[at], head, value - held if maximum else held)
