"""Propagation matrices, and their form as sparse tensors. Row i lists what node i receives."""

import warnings

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from linkcast.features.paths import inverse, scale_rows
from linkcast.nn.sampling import to_tensor


def with_loops(graph: sp.csr_array) -> sp.csr_array:
    return graph + sp.eye_array(graph.shape[0], dtype=np.float32, format="csr")


def averaging(graph: sp.csr_array) -> sp.csr_array:
    """D^-1 A."""
    return scale_rows(graph, inverse(graph.sum(axis=1)))


def balanced(graph: sp.csr_array) -> sp.csr_array:
    """D^-1/2 A D^-1/2, for a symmetric A."""
    scale = inverse(np.sqrt(graph.sum(axis=1)))
    return scale_rows(scale_rows(graph, scale).T.tocsr(), scale)


def to_sparse(matrix: sp.csr_array, device: torch.device) -> Tensor:
    """A CSR tensor, which PyG's layers multiply by without an edges x width tensor."""
    matrix = matrix.sorted_indices()
    bounds, cols, values = (
        to_tensor(a, device) for a in (matrix.indptr, matrix.indices, matrix.data)
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
        return torch.sparse_csr_tensor(bounds, cols, values, matrix.shape, check_invariants=False)
