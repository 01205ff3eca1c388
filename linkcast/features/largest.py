"""The k largest of each source's scores. Of equal scores, the earlier wins."""

import heapq

import numpy as np

from linkcast.compiled import kernel
from linkcast.graph.pairs import Pairs

Ranked = tuple[Pairs, np.ndarray, np.ndarray]
"""Pairs, scores and ranks from 1, by source and then rank."""


def first_k(pairs: Pairs, scores: np.ndarray, k: int) -> Ranked:
    """From pairs that are sorted by source."""
    bounds = np.r_[np.flatnonzero(np.diff(pairs[0], prepend=-1)), len(scores)]
    places, ranks = _largest(scores.astype(np.float64), bounds[:-1], bounds[1:], k)
    return pairs[:, places], scores[places], ranks


def first_k_of_rows(sources: np.ndarray, scores: np.ndarray, n: int, k: int) -> Ranked:
    """From the first `n` columns of a float64 row for each source, less those at -inf."""
    starts = np.arange(len(scores)) * scores.shape[1]
    places, ranks = _largest(scores.ravel(), starts, starts + n, k)
    rows, targets = np.divmod(places, scores.shape[1])
    return np.stack([sources[rows], targets]), scores[rows, targets], ranks


@kernel
def _largest(
    scores: np.ndarray, starts: np.ndarray, stops: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    sizes = np.minimum(stops - starts, k)
    places, ranks, count = np.empty(sizes.sum(), np.int64), np.empty(sizes.sum(), np.int64), 0
    for run in range(len(starts)):
        heap, least = [(-np.inf, 0)] * sizes[run], -np.inf
        for place in range(starts[run], stops[run]):
            if scores[place] > least:
                heapq.heapreplace(heap, (scores[place], -place))
                least = heap[0][0]
        heap.sort(reverse=True)
        for rank, (score, negated) in enumerate(heap):
            if score > -np.inf:
                places[count], ranks[count] = -negated, rank + 1
                count += 1
    return places[:count], ranks[:count]
