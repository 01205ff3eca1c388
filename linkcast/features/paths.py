"""Entries of products of sparse matrices at given pairs, without ever forming the product.

Pairs are handled a source at a time. The source's row is pushed through all but the last matrix
into a dense scratch vector, and the last step is pushed too or pulled at each target, whichever
touches fewer entries. A matrix may carry several channels of values on one pattern.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp
from numba import get_num_threads

from linkcast.compiled import kernel, parallel_kernel, prange
from linkcast.graph.pairs import Pairs


@dataclass(frozen=True)
class Hop:
    """A square CSR pattern with a row of channel values per entry."""

    indptr: np.ndarray
    indices: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: sp.csr_array, *channels: np.ndarray) -> Self:
        """The matrix's own values, or else `channels`, each lined up with `matrix.data`."""
        values = np.stack(channels, axis=1) if channels else matrix.data.reshape(-1, 1)
        return cls(
            matrix.indptr.astype(np.int64),
            np.ascontiguousarray(matrix.indices, dtype=np.int32),
            np.ascontiguousarray(values, dtype=np.float32),
        )

    @cached_property
    def transposed(self) -> "Hop":
        n = len(self.indptr) - 1
        entries = (np.arange(len(self.indices)), self.indices, self.indptr)
        turned = sp.csr_array(entries, shape=(n, n)).tocsc()
        return Hop(
            turned.indptr.astype(np.int64),
            turned.indices.astype(np.int32),
            self.values.take(turned.data, axis=0),
        )


class Chain:
    """The products M1 M2, M1 M2 M3, ... of two or more hops with equally many channels."""

    def __init__(self, hops: Sequence[Hop]) -> None:
        every = [*hops, hops[-1].transposed]
        unique = list({id(hop): hop for hop in every}.values())
        starts = np.cumsum([0] + [len(hop.indices) for hop in unique])
        start_of = {id(hop): start for hop, start in zip(unique, starts, strict=False)}
        self.indptr = np.stack([hop.indptr + start_of[id(hop)] for hop in every])
        self.indices = np.concatenate([hop.indices for hop in unique])
        self.values = np.concatenate([hop.values for hop in unique])

    def at(self, pairs: Pairs) -> np.ndarray:
        """A (pairs, products, channels) array. Values must not be negative."""
        order = np.argsort(pairs[0], kind="stable")
        sources, targets = pairs[0, order], pairs[1, order]
        starts = np.flatnonzero(np.r_[True, sources[1:] != sources[:-1], True])
        out = np.zeros((len(order), len(self.indptr) - 2, self.values.shape[1]), np.float32)
        if len(order):
            matrices, queries = (
                (self.indptr, self.indices, self.values),
                (sources, targets, starts, order),
            )
            _sums(matrices, queries, get_num_threads(), out)
        return out


@parallel_kernel
def _sums(matrices: tuple, queries: tuple, chunks: int, out: np.ndarray) -> None:
    """A chunk per thread, since each needs scratch for every node. No sum spans two chunks."""
    indptr, indices, values = matrices
    sources, targets, starts, order = queries
    for chunk in prange(chunks):
        own = sources, targets, starts, order
        _sums_of_chunk((indptr, indices, values), own, np.int64(chunk), chunks, out)


@kernel
def _sums_of_chunk(
    matrices: tuple, queries: tuple, chunk: int, chunks: int, out: np.ndarray
) -> None:
    indptr, indices, values = matrices
    sources, targets, starts, order = queries
    hops, n, channels = len(indptr) - 1, indptr.shape[1] - 1, values.shape[1]
    if chunk >= len(starts) - 1:
        return
    # Float64 sums, rounded once, give the same float32 from either end of a symmetric product.
    now, following = np.zeros((n, channels)), np.zeros((n, channels))
    reached, reached_next = np.empty(n + 1, np.int32), np.empty(n + 1, np.int32)
    marked = np.zeros(n, np.uint8)
    for group in range(chunk, len(starts) - 1, chunks):
        first, last = starts[group], starts[group + 1]
        reached[0], count = sources[first], 1
        for c in range(channels):
            now[reached[0], c] = 1
        for hop in range(hops):
            if hop == hops - 1:
                excess = 0
                for k in range(count):
                    excess += 2 * (indptr[hop, reached[k] + 1] - indptr[hop, reached[k]])
                for k in range(first, last):
                    excess -= indptr[hops, targets[k] + 1] - indptr[hops, targets[k]]
                if excess > 0:
                    for k in range(first, last):
                        low, high = indptr[hops, targets[k]], indptr[hops, targets[k] + 1]
                        for c in range(channels):
                            out[order[k], hop - 1, c] = _pull(indices, values, low, high, now, c)
                    break
            added = push(
                indptr[hop], indices, values, reached[:count], now, following, reached_next, marked
            )
            for k in range(count):
                for c in range(channels):
                    now[reached[k], c] = 0
            now, following, reached, reached_next = following, now, reached_next, reached
            count = added
            for k in range(first, last if hop else first):
                for c in range(channels):
                    out[order[k], hop - 1, c] = now[targets[k], c]
        for k in range(count):
            for c in range(channels):
                now[reached[k], c] = 0


@kernel
def _pull(
    indices: np.ndarray, values: np.ndarray, low: int, high: int, now: np.ndarray, c: int
) -> float:
    total = 0.0
    for at in range(np.uint64(low), np.uint64(high)):
        total += values[at, c] * now[np.uint32(indices[at]), c]
    return total


@kernel
def push(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    nodes: np.ndarray,
    now: np.ndarray,
    following: np.ndarray,
    reached: np.ndarray,
    marked: np.ndarray,
) -> int:
    """Add `now` at `nodes` times the matrix to `following`, and list the nodes it reaches."""
    count = 0
    for node in nodes:
        low, high = np.uint64(indptr[node]), np.uint64(indptr[node + 1])
        for at in range(low, high):
            other = np.uint32(indices[at])
            reached[count] = other
            count += marked[other] == 0
            marked[other] = 1
        for c in range(values.shape[1]):
            mass = now[node, c]
            for at in range(low, high):
                following[np.uint32(indices[at]), c] += mass * values[at, c]
    for k in range(count):
        marked[reached[k]] = 0
    return count
