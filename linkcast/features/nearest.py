"""Each row's largest entries of a product that is too large to form."""

import numpy as np
import scipy.sparse as sp
from numba import get_num_threads

from linkcast.compiled import kernel, parallel_kernel, prange
from linkcast.features.paths import Hop, push


class Best:
    """For each of the rising `sources`, a heap of the k largest positive values so far."""

    def __init__(self, sources: np.ndarray, k: int) -> None:
        self.sources = sources.astype(np.int64)
        self.nodes = np.zeros((len(sources), k), dtype=np.int32)
        self.values = np.zeros((len(sources), k), dtype=np.float32)

    def offer(self, rows: np.ndarray, targets: np.ndarray, scores: np.ndarray) -> None:
        """`scores` is (rows, targets). A source does not compete in its own row."""
        _top_dense(self.sources, rows, targets, scores, self.nodes, self.values)

    def matrix(self, n: int) -> sp.csr_array:
        found = self.values > 0
        counts = np.zeros(n + 1, dtype=sp.get_index_dtype(maxval=self.nodes.size))
        counts[self.sources + 1] = found.sum(axis=1)
        entries = (self.values[found], self.nodes[found], counts.cumsum(out=counts))
        return sp.csr_array(entries, shape=(n, n))


def top_product(
    left: sp.csr_array,
    right: sp.csr_array,
    sources: np.ndarray,
    k: int,
    skip: sp.csr_array | None = None,
) -> sp.csr_array:
    """The rows `sources` of left @ right, each cut to its k largest entries.

    The diagonal, and the entries that `skip` has, do not compete. Other rows are empty.
    """
    n = left.shape[0]
    hops = [
        Hop.of(matrix) for matrix in (left, right, sp.csr_array((n, n)) if skip is None else skip)
    ]
    best = Best(sources, k)
    arrays = [array for hop in hops for array in (hop.indptr, hop.indices, hop.values)]
    _top_rows(*arrays[:-1], best.sources, get_num_threads(), best.nodes, best.values)
    return best.matrix(n)


@kernel
def _offer(nodes: np.ndarray, values: np.ndarray, node: int, value: np.float32) -> None:
    """Replace the smallest entry of a min-heap."""
    at, child = 0, 1
    while child < len(values):
        if child + 1 < len(values) and values[child + 1] < values[child]:
            child += 1
        if values[child] >= value:
            break
        nodes[at], values[at] = nodes[child], values[child]
        at, child = child, 2 * child + 1
    nodes[at], values[at] = node, value


@parallel_kernel
def _top_dense(
    sources: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    scores: np.ndarray,
    nodes: np.ndarray,
    values: np.ndarray,
) -> None:
    for at in prange(len(rows)):
        row = rows[at]
        for column in range(len(targets)):
            if scores[at, column] > values[row, 0] and targets[column] != sources[row]:
                _offer(nodes[row], values[row], np.int64(targets[column]), scores[at, column])


@parallel_kernel
def _top_rows(
    left_ptr: np.ndarray,
    left_nodes: np.ndarray,
    left_values: np.ndarray,
    right_ptr: np.ndarray,
    right_nodes: np.ndarray,
    right_values: np.ndarray,
    skip_ptr: np.ndarray,
    skip_nodes: np.ndarray,
    sources: np.ndarray,
    chunks: int,
    nodes: np.ndarray,
    values: np.ndarray,
) -> None:
    n = len(left_ptr) - 1
    for chunk in prange(chunks):
        middle, sums = np.zeros((n, 1)), np.zeros((n, 1))
        reached, marked = np.empty(n + 1, np.int32), np.zeros(n, np.uint8)
        for row in range(np.int64(chunk), len(sources), chunks):
            source = sources[row]
            for at in range(left_ptr[source], left_ptr[source + 1]):
                middle[left_nodes[at], 0] = left_values[at, 0]
            through = left_nodes[left_ptr[source] : left_ptr[source + 1]]
            count = push(
                right_ptr, right_nodes, right_values, through, middle, sums, reached, marked
            )
            sums[source, 0] = 0
            for at in range(skip_ptr[source], skip_ptr[source + 1]):
                sums[skip_nodes[at], 0] = 0
            for at in range(count):
                node = np.int64(reached[at])
                value, sums[node, 0] = np.float32(sums[node, 0]), 0
                if value > values[row, 0]:
                    _offer(nodes[row], values[row], node, value)
