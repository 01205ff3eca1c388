"""What the blocks of pair features share."""

from collections.abc import Iterator
from functools import cached_property
from typing import Protocol

import numpy as np
import scipy.sparse as sp

from linkcast.compiled import parallel_kernel, prange
from linkcast.features.paths import Hop
from linkcast.graph.history import History
from linkcast.graph.matrices import inverse, scale_rows
from linkcast.graph.pairs import Pairs

HUB = 3000
"""Paths do not pass through a node with more links than this: it says little, and costs much."""

Feature = tuple[str, np.ndarray | tuple[np.ndarray, np.ndarray]]
"""A name, with one value per pair or with one for each end. Names start with their topic."""


class Block(Protocol):
    def __call__(self, pairs: Pairs) -> Iterator[Feature]: ...


class Neighbourhoods:
    """The cumulative graph without direction or weights."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.graph = history.adjacency()
        self.degree = np.diff(self.graph.indptr).astype(np.float32)
        self.share = inverse(self.degree).astype(np.float32)

    def onward(self, matrix: sp.csr_array, worth: np.ndarray | float = 1.0) -> sp.csr_array:
        """`matrix` as a later step of a path: each row times its node's worth, and no hubs."""
        onward = scale_rows(matrix, worth * (self.degree <= HUB)).copy()
        onward.eliminate_zeros()
        return onward

    def hops(self, matrix: sp.csr_array, first: np.ndarray, worth: np.ndarray) -> tuple[Hop, Hop]:
        """A path's first and later steps on the pattern of `matrix`.

        `first` has a row of channels per entry, and `worth` one per node that a path passes.
        """
        counts = np.diff(matrix.indptr)
        rows = np.repeat(np.arange(len(counts)), counts)
        passable = self.degree <= HUB
        kept = passable[rows]
        # Unrounded products, so that a path has the same value from either end. Where `first` is
        # all ones there is no product, and float32 does.
        exact: type = np.float32 if (first == 1).all() else np.float64
        values: np.ndarray = first.astype(np.float32).astype(exact, copy=False)
        values *= worth.astype(np.float32).take(rows, axis=0)
        later = Hop(
            np.r_[0, np.cumsum(counts * passable)],
            matrix.indices[kept].astype(np.int32),
            values.compress(kept, axis=0),
        )
        return Hop.of(matrix, *first.T), later

    @cached_property
    def allocation(self) -> sp.csr_array:
        """A step of a uniform random walk."""
        return self.onward(self.graph, self.share)


def ends(values: np.ndarray, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    return values[pairs[0]], values[pairs[1]]


def dots(
    left: np.ndarray, right: np.ndarray, pairs: Pairs, cuts: tuple[int, ...] = ()
) -> np.ndarray:
    """left[u] . right[v] over the first `cut` columns, for each cut: by default, over all."""
    stops = np.minimum(cuts or left.shape[1:], left.shape[1])
    out = np.empty((len(stops), pairs.shape[1]), dtype=np.float32)
    _dots(left, right, np.ascontiguousarray(pairs), stops, out)
    return out


@parallel_kernel
def _dots(
    left: np.ndarray, right: np.ndarray, pairs: np.ndarray, stops: np.ndarray, out: np.ndarray
) -> None:
    for k in prange(pairs.shape[1]):
        u, v, total, start = pairs[0, k], pairs[1, k], 0.0, np.uint64(0)
        for cut in range(len(stops)):
            for column in range(start, np.uint64(stops[cut])):
                total += np.float64(left[u, column]) * right[v, column]
            out[cut, k], start = total, np.uint64(stops[cut])
