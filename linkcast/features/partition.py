"""A graph cut into parts of nearly equal size, with few links between them."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import reverse_cuthill_mckee

from linkcast.compiled import kernel

SLACK = 0.2
"""Refinement lets a part's size stray from the mean by this share."""
PASSES = 4


def partition(graph: sp.csr_array, parts: int) -> np.ndarray:
    """Each node's part, for a symmetric `graph` with at least `parts` nodes. Ignores weights.

    Parts are grown breadth-first, one after another. Nodes then move to the part that holds most
    of their neighbours, as far as the sizes allow.
    """
    indptr, indices = graph.indptr.astype(np.int64), graph.indices.astype(np.int32)
    seeds = reverse_cuthill_mckee(graph, symmetric_mode=True).astype(np.int32)
    part = _grow(indptr, indices, seeds, parts)
    mean = len(part) / parts
    least, most = max(1, int(mean * (1 - SLACK))), int(np.ceil(mean * (1 + SLACK)))
    for _ in range(PASSES):
        _refine(indptr, indices, part, np.bincount(part, minlength=parts), least, most)
    return part


@kernel
def _grow(indptr: np.ndarray, indices: np.ndarray, seeds: np.ndarray, parts: int) -> np.ndarray:
    n = len(seeds)
    part, queue = np.full(n, -1, np.int64), np.empty(n, np.int64)
    placed = next_seed = 0
    for current in range(parts):
        head, full = placed, n * (current + 1) // parts
        while placed < full:
            if head == placed:
                while part[seeds[next_seed]] >= 0:
                    next_seed += 1
                queue[placed], part[seeds[next_seed]] = seeds[next_seed], current
                placed += 1
            node = queue[head]
            head += 1
            for other in indices[indptr[node] : indptr[node + 1]]:
                if placed < full and part[other] < 0:
                    queue[placed], part[other] = other, current
                    placed += 1
    return part


@kernel
def _refine(
    indptr: np.ndarray,
    indices: np.ndarray,
    part: np.ndarray,
    size: np.ndarray,
    least: int,
    most: int,
) -> None:
    links = np.zeros(len(size), np.int64)
    for node in range(len(part)):
        home = best = part[node]
        if size[home] <= least:
            continue
        neighbours = indices[indptr[node] : indptr[node + 1]]
        for other in neighbours:
            links[part[other]] += 1
        for other in neighbours:
            if links[part[other]] > links[best] and size[part[other]] < most:
                best = part[other]
        for other in neighbours:
            links[part[other]] = 0
        part[node] = best
        size[home] -= 1
        size[best] += 1
