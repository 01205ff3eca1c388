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
    rows: np.ndarray,
    cols: np.ndarray,
    grad: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    slope: np.float32,
    threads: int,
    out: np.ndarray,
) -> None:
    """Add grad[edge] * leaky_relu'(a[row] + b[col]) to out[0, row] and to out[1, col].

    Threads share out the heads, or the channels of a single head, so the edges need no sorting.
    """
    heads, channels = a.shape[1:]
    by_head = min(threads, heads)
    by_channel = max(1, min(threads // by_head, channels // 32))
    for task in prange(by_head * by_channel):
        i, j = divmod(np.int64(task), by_channel)
        first, last = heads * i // by_head, heads * (i + 1) // by_head
        low, high = channels * j // by_channel, channels * (j + 1) // by_channel
        # A thread adds up in arrays of its own: neighbouring cache lines would be fought over.
        own = np.zeros((2, len(a), last - first, high - low), dtype=np.float32)
        _add_slopes(rows, cols, grad, a, b, slope, first, low, own[0], own[1])
        _place(own, first, low, out)


@kernel
def _add_slopes(
    rows: np.ndarray,
    cols: np.ndarray,
    grad: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    slope: np.float32,
    first: int,
    low: int,
    of_a: np.ndarray,
    of_b: np.ndarray,
) -> None:
    for edge in range(len(rows)):
        row, col = np.uint64(rows[edge]), np.uint64(cols[edge])
        for own in range(of_a.shape[1]):
            head = np.uint64(first + own)
            steep = grad[edge, head]
            flat = steep * slope
            for c in range(of_a.shape[2]):
                at = np.uint64(low + c)
                term = steep if a[row, head, at] + b[col, head, at] > 0 else flat
                of_a[row, own, c] += term
                of_b[col, own, c] += term


@kernel
def _place(own: np.ndarray, first: int, low: int, out: np.ndarray) -> None:
    for end in range(2):
        for node in range(own.shape[1]):
            for head in range(own.shape[2]):
                for c in range(own.shape[3]):
                    out[end, node, np.uint64(first + head), np.uint64(low + c)] = own[
                        end, node, head, c
                    ]


@parallel_kernel
def row_spread(
    indptr: np.ndarray,
    order: np.ndarray,
    cuts: np.ndarray,
    values: np.ndarray,
    maximum: bool,
    out: np.ndarray,
) -> None:
    """out[edge] = the sum of the values in the edge's row, for each head. With `maximum`, the
    edge's value less the largest in its row."""
    for chunk in prange(CHUNKS):
        _spread_rows(indptr[cuts[chunk] : cuts[chunk + 1] + 1], order, values, maximum, out)


@kernel
def _spread_rows(
    indptr: np.ndarray, order: np.ndarray, values: np.ndarray, maximum: bool, out: np.ndarray
) -> None:
    heads = values.shape[1]
    held = np.empty(heads, np.float32)
    for row in range(len(indptr) - 1):
        for head in range(heads):
            held[head] = -3e38 if maximum else 0
        for at in range(indptr[row], indptr[row + 1]):
            edge = np.uint64(order[at])
            for head in range(heads):
                value = values[edge, head]
                held[head] = max(held[head], value) if maximum else held[head] + value
        for at in range(indptr[row], indptr[row + 1]):
            edge = np.uint64(order[at])
            for head in range(heads):
                out[edge, head] = values[edge, head] - held[head] if maximum else held[head]
