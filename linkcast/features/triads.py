"""Open triads: two unlinked nodes with a neighbour in common, and whether they link next."""

import numpy as np
import scipy.sparse as sp

from linkcast.graph.pairs import Pairs, lookup
from linkcast.graph.walks import random_walks


def shared_neighbours(graph: sp.csr_array, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """An entry per pair and common neighbour: the pair's index, and the neighbour.

    Only the smaller neighbourhood of each pair is listed, so a hub costs nothing.
    """
    degree = np.diff(graph.indptr)
    small, large = np.where(degree[pairs[0]] <= degree[pairs[1]], pairs, pairs[::-1])
    index, middle = graph[small].tocoo().coords
    shared = lookup(graph, np.stack([large[index], middle])) != 0
    return index[shared], middle[shared]


def wedges(graph: sp.csr_array, starts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows of starts, middles and ends of two-step walks, less those that return or are closed."""
    walks = random_walks(graph, starts, 3, rng).T.astype(np.int64)
    return walks[:, (walks[0] != walks[2]) & (lookup(graph, walks[::2]) == 0)]
