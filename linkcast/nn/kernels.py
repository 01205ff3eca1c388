"""Numba kernels over edge lists. None of them builds an edges x width array.

Node arrays are (nodes, heads, channels) and edge arrays (edges, heads). `indptr` and `order`
list the edges of each row; `others` holds the node at each edge's other end.
"""

import numpy as np

from linkcast.compiled import CHUNKS, kernel, parallel_kernel, prange, share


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
) -> None:
    """out[row] = the sum over its edges of weights[edge] * x[other]."""
    heads, channels = x.shape[1:]
    for chunk in prange(CHUNKS):
        for row in range(cuts[chunk], cuts[chunk + 1]):
            for head in range(heads):
                for c in range(channels):
                    out[row, head, c] = 0
            for at in range(indptr[row], indptr[row + 1]):
                edge = order[at]
                other = others[edge]
                for head in range(heads):
                    weight = weights[edge, head]
                    for c in range(channels):
                        out[row, head, c] += weight * x[other, head, c]


@parallel_kernel
def dot(rows: np.ndarray, cols: np.ndarray, a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    """out[edge] = a[row] . b[col], for each head."""
    heads, channels = a.shape[1:]
    for edge in prange(len(rows)):
        row, col = rows[edge], cols[edge]
        for head in range(heads):
            total = np.float32(0)
            for c in range(channels):
                total += a[row, head, c] * b[col, head, c]
            out[edge, head] = total


@parallel_kernel
def additive(
    rows: np.ndarray,
    cols: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    vector: np.ndarray,
    slope: np.float32,
    out: np.ndarray,
) -> None:
    """out[edge] = vector . leaky_relu(a[row] + b[col]), for each head."""
    heads, channels = a.shape[1:]
    for edge in prange(len(rows)):
        row, col = rows[edge], cols[edge]
        for head in range(heads):
            total = np.float32(0)
            for c in range(channels):
                value = a[row, head, c] + b[col, head, c]
                total += vector[head, c] * (value if value > 0 else slope * value)
            out[edge, head] = total


@parallel_kernel
def additive_slopes(
    indptr: np.ndarray,
    order: np.ndarray,
    cuts: np.ndarray,
    others: np.ndarray,
    grad: np.ndarray,
    own: np.ndarray,
    x: np.ndarray,
    slope: np.float32,
    out: np.ndarray,
) -> None:
    """out[row] = the sum over its edges of grad[edge] * leaky_relu'(own[row] + x[other])."""
    heads, channels = x.shape[1:]
    for chunk in prange(CHUNKS):
        for row in range(cuts[chunk], cuts[chunk + 1]):
            for head in range(heads):
                for c in range(channels):
                    out[row, head, c] = 0
            for at in range(indptr[row], indptr[row + 1]):
                edge = order[at]
                other = others[edge]
                for head in range(heads):
                    steep = grad[edge, head]
                    flat = steep * slope
                    for c in range(channels):
                        value = own[row, head, c] + x[other, head, c]
                        out[row, head, c] += steep if value > 0 else flat


@parallel_kernel
def row_max(
    indptr: np.ndarray, order: np.ndarray, cuts: np.ndarray, values: np.ndarray, out: np.ndarray
) -> None:
    """out[edge] = the largest value in the edge's row, for each head."""
    for chunk in prange(CHUNKS):
        for row in range(cuts[chunk], cuts[chunk + 1]):
            for head in range(values.shape[1]):
                top = np.float32(-3e38)
                for at in range(indptr[row], indptr[row + 1]):
                    top = max(top, values[order[at], head])
                for at in range(indptr[row], indptr[row + 1]):
                    out[order[at], head] = top


@parallel_kernel
def row_sum(
    indptr: np.ndarray, order: np.ndarray, cuts: np.ndarray, values: np.ndarray, out: np.ndarray
) -> None:
    """out[edge] = the sum of the values in the edge's row, for each head."""
    for chunk in prange(CHUNKS):
        for row in range(cuts[chunk], cuts[chunk + 1]):
            for head in range(values.shape[1]):
                total = np.float32(0)
                for at in range(indptr[row], indptr[row + 1]):
                    total += values[order[at], head]
                for at in range(indptr[row], indptr[row + 1]):
                    out[order[at], head] = total
