"""Random-walk positional encodings: each node's chance of being back after k steps."""

import numpy as np
import scipy.sparse as sp

from linkcast.graph.matrices import inverse

PROBES_AT_ONCE = 128


def return_chances(graph: sp.csr_array, count: int, probes: int) -> np.ndarray:
    """The diagonals of (D^-1 A)^k for k = 2..count + 1, as the columns of an (n, count) array.

    S = D^-1/2 A D^-1/2 has the same diagonals, and that of S^(a + b) holds the products of the
    rows of S^a and S^b. The rows are sketched into `probes` columns, each node adding to one with
    a random sign. That is exact for at most `probes` nodes, and unbiased for more.
    """
    n = graph.shape[0]
    scale = sp.diags_array(inverse(np.sqrt(graph.sum(axis=1))).astype(np.float32))
    step = scale @ graph @ scale
    signs = np.where(np.random.default_rng(0).random(n) < 0.5, -1, 1).astype(np.float32)
    sketch = sp.csc_array((signs, (np.arange(n), np.arange(n) % probes)))
    chances = np.zeros((n, count), dtype=np.float32)
    for start in range(0, sketch.shape[1], PROBES_AT_ONCE):
        shorter = longer = (step @ sketch[:, start : start + PROBES_AT_ONCE]).toarray(order="C")
        for column in range(count):
            shorter, longer = longer, step @ longer if column % 2 else longer
            chances[:, column] += np.einsum("ij,ij->i", shorter, longer)
    return chances
