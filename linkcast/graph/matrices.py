"""Ways to weigh a sparse graph. Row i lists what node i receives."""

import numpy as np
import scipy.sparse as sp


def scale_rows(matrix: sp.csr_array, factors: np.ndarray) -> sp.csr_array:
    data = matrix.data * np.repeat(factors, np.diff(matrix.indptr))
    return sp.csr_array((data.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape)


def inverse(values: np.ndarray) -> np.ndarray:
    """1 / values, with 0 where the value is 0."""
    return np.divide(1.0, values, out=np.zeros(len(values)), where=values > 0)


def damp(graph: sp.csr_array) -> sp.csr_array:
    """The graph with weights log2(1 + w), so that busy pairs do not drown the rest."""
    graph = graph.copy()
    graph.data = np.log2(1 + graph.data)
    return graph


def with_loops(graph: sp.csr_array) -> sp.csr_array:
    return graph + sp.eye_array(graph.shape[0], dtype=np.float32, format="csr")


def averaging(graph: sp.csr_array) -> sp.csr_array:
    """D^-1 A."""
    return scale_rows(graph, inverse(graph.sum(axis=1)))


def balanced(graph: sp.csr_array) -> sp.csr_array:
    """D^-1/2 A D^-1/2, for a symmetric A."""
    scale = inverse(np.sqrt(graph.sum(axis=1)))
    return scale_rows(scale_rows(graph, scale).T.tocsr(), scale)
