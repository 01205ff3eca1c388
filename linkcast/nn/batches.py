"""Neighbour-sampled parts of a graph, for training when the whole does not fit the device."""

import copy
import os
from typing import TypeVar

import numpy as np
import scipy.sparse as sp
import torch
from torch import nn

from linkcast.graph.matrices import inverse, scale_rows
from linkcast.graph.pairs import sorted_unique

FANOUT = 8
"""Neighbours drawn per node and hop."""

MEMORY_SHARE = 0.3

Network = TypeVar("Network", bound=nn.Module)


def nodes_that_fit(device: torch.device, graph: sp.csr_array, per_node: int, per_edge: int) -> int:
    """How many of the graph's nodes one training step can hold, given the floats that it keeps.

    Only devices other than the CPU keep floats per edge: the fused kernels do not.
    """
    if device.type == "cuda":
        memory = torch.cuda.get_device_properties(device).total_memory
        per_node += per_edge * graph.nnz // graph.shape[0]
    else:
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return int(MEMORY_SHARE * memory / (4 * per_node))


def around(
    graph: sp.csr_array, seeds: np.ndarray, hops: int, limit: int, rng: np.random.Generator
) -> np.ndarray:
    """The seeds and sampled neighbours up to `hops` away, sorted: at most `limit` nodes in all."""
    found = frontier = sorted_unique(seeds.ravel())
    degree = np.diff(graph.indptr)
    for _ in range(hops):
        frontier = np.repeat(frontier[degree[frontier] > 0], FANOUT)
        drawn = graph.indices[graph.indptr[frontier] + rng.integers(degree[frontier])]
        frontier = rng.permutation(np.setdiff1d(drawn, found))[: max(0, limit - len(found))]
        found = np.sort(np.r_[found, frontier])
    return found


def induced(graph: sp.csr_array, nodes: np.ndarray) -> sp.csr_array:
    """The graph among `nodes`, with each row scaled up to the sum that it has in the whole."""
    rows = graph[nodes]
    part = rows[:, nodes]
    return scale_rows(part, rows.sum(axis=1) * inverse(part.sum(axis=1)))


def on_device(network: Network, device: torch.device) -> Network:
    """The network or a copy of it. Without gradients, a whole graph fits the CPU's memory."""
    moved = next(network.parameters()).device.type != device.type
    return copy.deepcopy(network).to(device) if moved else network
