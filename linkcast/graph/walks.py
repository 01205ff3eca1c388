"""Random walks on a sparse matrix. Second-order steps use rejection, so there are no tables."""

import numpy as np
import scipy.sparse as sp

from linkcast.compiled import kernel, next_random, parallel_kernel, prange


def random_walks(
    graph: sp.csr_array,
    starts: np.ndarray,
    length: int,
    rng: np.random.Generator,
    p: float = 1.0,
    q: float = 1.0,
) -> np.ndarray:
    """An int32 row of `length` nodes per start, with steps in proportion to the link weights.

    Going back is weighted by 1/p, and leaving the last node's neighbourhood by 1/q (Grover and
    Leskovec 2016). A walk that reaches a node with no way on stays there.
    """
    graph = graph.sorted_indices()
    weighted = graph.nnz > 0 and graph.data.min() < graph.data.max()
    running = np.r_[0.0, np.cumsum(graph.data, dtype=np.float64)] if weighted else np.empty(0)
    seeds = rng.integers(2**64, size=len(starts), dtype=np.uint64)
    walks = np.empty((len(starts), length), dtype=np.int32)
    walks[:, 0] = starts
    indptr, indices = graph.indptr.astype(np.int64), graph.indices.astype(np.int32)
    _walk_all(indptr, indices, running, seeds, 1 / p, 1 / q, walks)
    return walks


def walk_starts(graph: sp.csr_array, per_node: int, rng: np.random.Generator) -> np.ndarray:
    """Every node that has a link, `per_node` times over, each pass in a new order."""
    linked = np.flatnonzero(np.diff(graph.indptr))
    return np.concatenate([rng.permutation(linked) for _ in range(per_node)])


@parallel_kernel
def _walk_all(
    indptr: np.ndarray,
    indices: np.ndarray,
    running: np.ndarray,
    seeds: np.ndarray,
    back: float,
    away: float,
    walks: np.ndarray,
) -> None:
    for row in prange(len(walks)):
        _walk(indptr, indices, running, seeds[row], back, away, walks[row])


@kernel
def _first_above(values: np.ndarray, low: int, high: int, value: float) -> int:
    """The first index in low..high - 1 whose entry exceeds `value`; high - 1 if none does."""
    size = high - low
    while size > 1:
        half = size // 2
        low += half * (values[low + half - 1] <= value)
        size -= half
    return low


@kernel
def _walk(
    indptr: np.ndarray,
    indices: np.ndarray,
    running: np.ndarray,
    state: np.uint64,
    back: float,
    away: float,
    walk: np.ndarray,
) -> None:
    ceiling = max(back, 1.0, away)
    for position in range(1, len(walk)):
        here = following = walk[position - 1]
        low, high = indptr[here], indptr[here + 1]
        while high > low:
            state, draw = next_random(state)
            if len(running):
                mass = running[low] + draw * (running[high] - running[low])
                following = indices[_first_above(running, low + 1, high + 1, mass) - 1]
            else:
                following = indices[low + int(draw * (high - low))]
            if position == 1 or high - low == 1 or back == away == 1:
                break
            last = walk[position - 2]
            state, draw = next_random(state)
            bar = draw * ceiling
            if following == last:
                bias = back
            elif bar < min(1.0, away) or bar >= max(1.0, away):
                bias = away  # both biases give the same verdict, so skip the search
            else:
                at = _first_above(indices, indptr[last], indptr[last + 1], following - 1)
                bias = 1.0 if indices[at] == following else away
            if bar < bias:
                break
        walk[position] = following
