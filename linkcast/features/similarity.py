"""The nodes whose vectors have the largest inner products with a query."""

import numpy as np
import scipy.sparse as sp

from linkcast.features.nearest import Best

CELL, PROBES = 2000, 12
"""Many nodes are clustered into cells of about this size, and a query reads only this many."""

SCORES_AT_ONCE = 8_000_000


class VectorIndex:
    """Exact up to `CELL * PROBES` nodes. Beyond, a query's cost no longer grows with the graph."""

    def __init__(self, vectors: np.ndarray, nodes: np.ndarray | None = None) -> None:
        """Only `nodes`, which by default are all, can be found."""
        self.n = len(vectors)
        nodes = np.arange(self.n) if nodes is None else nodes
        self.centres, groups = np.zeros((1, vectors.shape[1]), np.float32), [nodes]
        nodes = nodes[np.count_nonzero(vectors, axis=1)[nodes] > 0]
        if len(nodes) > CELL * PROBES:
            from sklearn.cluster import MiniBatchKMeans

            cells = MiniBatchKMeans(len(nodes) // CELL, batch_size=4096, random_state=0)
            cell_of = cells.fit_predict(vectors[nodes])
            used, sizes = np.unique(cell_of, return_counts=True)
            self.centres = cells.cluster_centers_[used]
            groups = np.split(nodes[np.argsort(cell_of, kind="stable")], sizes.cumsum()[:-1])
        self.cells = [(group, vectors[group]) for group in groups]

    def top(self, queries: np.ndarray, sources: np.ndarray, k: int) -> sp.csr_array:
        """For each of the rising `sources`, its k largest positive products with other nodes.

        `queries` has a row per node. The other rows of the result are empty.
        """
        best, own = Best(sources, k), queries[sources]
        probed = np.argsort(-own @ self.centres.T, axis=1, kind="stable")[:, :PROBES]
        for cell, (nodes, vectors) in enumerate(self.cells):
            asking = np.flatnonzero((probed == cell).any(axis=1))
            size = max(1, SCORES_AT_ONCE // max(1, len(nodes)))
            for start in range(0, len(asking), size):
                rows = asking[start : start + size]
                best.offer(rows, nodes, own[rows] @ vectors.T)
        return best.matrix(self.n)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.ascontiguousarray(vectors / np.maximum(lengths, 1e-20), dtype=np.float32)


def nearest_neighbours(unit: np.ndarray, k: int) -> sp.csr_array:
    """Each unit row's positive cosines with its `k` nearest others."""
    return VectorIndex(unit).top(unit, np.arange(len(unit)), k)
