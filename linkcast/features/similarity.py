"""The sparse graph that joins each node to those with the most similar content."""

import numpy as np
import scipy.sparse as sp

CANDIDATES = 10_000
"""Among more nodes than this, neighbours are sought in an evenly spaced subset."""
ROWS_AT_ONCE = 500


def nearest_neighbours(content: np.ndarray, k: int) -> sp.csr_array:
    """A symmetric matrix of the positive cosines between each row and its `k` nearest others."""
    n = len(content)
    unit = content / np.linalg.norm(content, axis=1, keepdims=True).clip(1e-12)
    candidates = np.arange(0, n, -(-n // CANDIDATES))
    others, k = unit[candidates].T, min(k, len(candidates))
    blocks = []
    for rows in np.array_split(np.arange(n), -(-n // ROWS_AT_ONCE)):
        cosines = np.where(rows[:, None] == candidates, 0, unit[rows] @ others)
        top = np.argpartition(-cosines, k - 1, axis=1)[:, :k]
        values = np.take_along_axis(cosines, top, axis=1).clip(0).ravel()
        entries = (values, candidates[top].ravel(), k * np.arange(len(rows) + 1))
        blocks.append(sp.csr_array(entries, shape=(len(rows), n)))
    graph = sp.vstack(blocks, format="csr")
    return graph.maximum(graph.T).tocsr()
