"""Features that look further than three steps: low-rank structure, long walks and distance."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from linkcast.compiled import CHUNKS, kernel, parallel_kernel, prange, share
from linkcast.features.pair.block import Feature, Neighbourhoods, dots, ends
from linkcast.features.paths import Chain, Hop
from linkcast.features.similarity import unit_rows
from linkcast.graph.matrices import scale_rows
from linkcast.graph.pairs import Pairs

RANKS = (6, 20, 64)


def leading_basis(matrix: sp.csr_array | np.ndarray, rank: int, passes: int = 2) -> np.ndarray:
    """Orthonormal columns that nearly span the leading left singular vectors (Halko et al.)."""
    rng = np.random.default_rng(0)
    basis = matrix @ rng.standard_normal((matrix.shape[1], rank), dtype=np.float32)
    for _ in range(passes):
        basis = matrix @ (matrix.T @ _orthonormal(basis))
    return _orthonormal(basis)


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    """Through the Gram matrix: far faster than QR on tall input. Null directions become zero."""
    wide = columns.astype(np.float64)
    values, vectors = np.linalg.eigh(wide.T @ wide)
    scale = np.where(values > 1e-10 * values.max(), np.maximum(values, 1e-30) ** -0.5, 0)
    return columns @ (vectors * scale).astype(np.float32)


def _balanced(matrix: sp.csr_array, power: float) -> sp.csr_array:
    """Rows and columns divided by a power of their sums, padded so that leaves do not lead."""
    out, into = ((sums + sums.mean() + 1e-9) ** -power for sums in (matrix.sum(1), matrix.sum(0)))
    scaled = scale_rows(matrix, out)
    scaled.data *= into[scaled.indices]
    return scaled


class LowRank:
    """The graph as its leading eigenvectors rebuild it, at several ranks."""

    def __init__(self, near: Neighbourhoods) -> None:
        matrix = _balanced(near.graph, 0.4)
        basis = leading_basis(matrix, RANKS[-1] + 8)
        values, vectors = np.linalg.eigh(basis.T @ (matrix @ basis))
        order = np.argsort(-np.abs(values))[: RANKS[-1]]
        # Eigenvalues are split into a size for both sides and a sign, to keep exact symmetry.
        self.right = np.ascontiguousarray(basis @ (vectors * np.sqrt(np.abs(values)))[:, order])
        self.left = self.right * np.sign(values[order])
        self.lengths = np.sqrt(np.cumsum(self.right**2, axis=1)[:, np.array(RANKS) - 1].T + 1e-20)

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        rebuilt = dots(self.left, self.right, pairs, RANKS)
        alike = dots(self.right, self.right, pairs, RANKS)
        for rank, entry, dot, lengths in zip(RANKS, rebuilt, alike, self.lengths, strict=True):
            length = lengths[pairs[0]] * lengths[pairs[1]]
            yield f"region_rebuilt_{rank}", entry
            yield f"region_fit_{rank}", entry / length
            yield f"region_cosine_{rank}", dot / length


class DirectedLowRank:
    def __init__(self, links: sp.csr_array) -> None:
        matrix = _balanced(links, 0.4)
        basis = leading_basis(matrix, RANKS[-1] + 8)
        right = matrix.T @ basis
        vectors = np.linalg.eigh(right.T @ right)[1][:, ::-1].copy()
        self.left, self.right = basis @ vectors, right @ vectors
        self.units = unit_rows(self.left), unit_rows(self.right)

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        for rank, entry in zip(RANKS, dots(self.left, self.right, pairs, RANKS), strict=True):
            yield f"region_directed_{rank}", entry
        yield "region_directed_fit", dots(*self.units, pairs)[0]


class Components:
    def __init__(self, near: Neighbourhoods) -> None:
        _, self.component = connected_components(near.graph, directed=False)
        self.size = np.bincount(self.component)[self.component] / len(self.component)

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        yield "region_connected", np.equal(*ends(self.component, pairs))
        yield "region_size", ends(self.size, pairs)


class LongWalks:
    """Walks of four and five steps, and exact distances. Each source can cost a pass over the
    graph, so this block is for small graphs."""

    def __init__(self, near: Neighbourhoods) -> None:
        self.first = Hop.of(near.graph)
        self.chain = Chain([self.first, *[Hop.of(near.allocation)] * 4])
        self.degree = np.maximum(near.degree, 1)

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        u, v = ends(self.degree, pairs)
        two, three, four, five = self.chain.at(pairs)[:, :, 0].T
        yield "far_four", four / (u * v)
        yield "far_five", five / (u * v)
        yield "far_all", (two + three + four + five) / np.sqrt(u * v)
        order = np.argsort(pairs[0], kind="stable")
        out = np.empty((2, len(order)), dtype=np.float32)
        _distances(self.first.indptr, self.first.indices, pairs, order, out)
        yield "far_distance", out[0]
        yield "far_routes", out[1]


@parallel_kernel
def _distances(
    indptr: np.ndarray, indices: np.ndarray, pairs: np.ndarray, order: np.ndarray, out: np.ndarray
) -> None:
    for chunk in prange(CHUNKS):
        # Dealt out in turn, since a thread takes a run of chunks and the first sources are busiest.
        start, stop = share(len(order), np.int64(chunk) * 7 % CHUNKS)
        _search(indptr, indices, pairs[0], pairs[1], order[start:stop], out)


@kernel
def _search(
    indptr: np.ndarray,
    indices: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    out: np.ndarray,
) -> None:
    """Each pair's distance and number of shortest paths, by a search that goes only as far as
    the source's pairs need."""
    n, unreached = len(indptr) - 1, 1 << 20
    distance, routes, queue = np.empty(n, np.int32), np.zeros(n), np.empty(n, np.int32)
    for node in range(n):
        distance[node] = unreached
    source, head, tail = -1, 0, 0
    for k in order:
        if sources[k] != source:
            for node in queue[:tail]:
                distance[node], routes[node] = unreached, 0
            source, head, tail = sources[k], 0, 1
            queue[0], distance[source], routes[source] = source, 0, 1
        while head < tail and distance[queue[head]] < distance[targets[k]]:
            node = queue[head]
            head += 1
            for other in indices[indptr[node] : indptr[node + 1]]:
                if distance[other] == unreached:
                    distance[other], queue[tail] = distance[node] + 1, other
                    tail += 1
                if distance[other] == distance[node] + 1:
                    routes[other] += routes[node]
        out[0, k], out[1, k] = distance[targets[k]], min(routes[targets[k]], 1e9)
