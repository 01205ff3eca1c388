"""Propagation matrices. Row i lists what node i receives."""

import numpy as np
import scipy.sparse as sp

from linkcast.features.paths import inverse, scale_rows


def with_loops(graph: sp.csr_array) -> sp.csr_array:
    return graph + sp.eye_array(graph.shape[0], dtype=np.float32, format="csr")


def averaging(graph: sp.csr_array) -> sp.csr_array:
    """D^-1 A."""
    return scale_rows(graph, inverse(graph.sum(axis=1)))


def balanced(graph: sp.csr_array) -> sp.csr_array:
    """D^-1/2 A D^-1/2, for a symmetric A."""
    scale = inverse(np.sqrt(graph.sum(axis=1)))
    return scale_rows(scale_rows(graph, scale).T.tocsr(), scale)
