"""SEAL's enclosing subgraphs and their double-radius node labels, extracted in batches."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from linkcast.compiled import CHUNKS, kernel, next_random, parallel_kernel, prange, share
from linkcast.graph.history import History
from linkcast.graph.pairs import Pairs

LABELS = 64
"""Higher labels, which only long detours give, count as LABELS - 1."""
ROLES = 48

_FAR = 1 << 20


@dataclass(frozen=True)
class Subgraphs:
    """Many subgraphs as one graph. Subgraph g has the rows bounds[g] up to bounds[g + 1], and
    the first two of them are its pair."""

    bounds: np.ndarray
    nodes: np.ndarray
    labels: np.ndarray
    roles: np.ndarray
    """0 on symmetric data. Otherwise 16 for the source and 32 for the target, plus a bit for each
    link of the node: 1 from the source, 2 to it, 4 from the target and 8 to it."""
    edges: np.ndarray
    """Shape (2, k): each link in both directions and a loop at each row, sorted by edges[0]."""


class Enclosing:
    """Extracts the subgraph within `hops` of a pair, as if the pair itself were not linked.

    The first hop takes at most `cap` common neighbours and `cap` others of each end, and each later
    hop at most `outer` nodes. The choice follows one random order of all nodes, so a pair's
    subgraph depends on nothing but the pair.
    """

    def __init__(self, history: History, hops: int, cap: int, outer: int, seed: int) -> None:
        self.space, self.limits = history.space, (hops, cap, outer)
        self.node_at = np.argsort(np.random.default_rng(seed).random(history.n))
        self.rank = np.argsort(self.node_at)
        ranked = self.rank[history.pairs]
        both_ways = np.hstack([ranked, ranked[::-1]])
        # Entry (i, j) is 1 for a link from i to j, 2 for one from j to i, and 3 for both.
        codes = np.repeat(np.array([1, 2], np.int8), ranked.shape[1])
        arcs = sp.csr_array((codes, tuple(both_ways)), shape=(history.n, history.n))
        arcs.sort_indices()
        self._graph = (arcs.indptr.astype(np.int64), arcs.indices.astype(np.int32), arcs.data)

    def _run(self, pairs: Pairs, sizes: np.ndarray, out: tuple) -> None:
        ends = np.ascontiguousarray(self.rank[self.space.canonical(pairs)])
        how = (*self.limits, int(not self.space.symmetric))
        _extract_all(self._graph, ends, how, sizes, out)

    def survey(self, pairs: Pairs) -> np.ndarray:
        """Three rows: each subgraph's nodes, its edges, and a hash that equal subgraphs share."""
        sizes = np.zeros((3, pairs.shape[1]), dtype=np.int64)
        self._run(pairs, sizes, (np.empty((3, 0), np.int64), np.empty((2, 0), np.int64)))
        return sizes

    def extract(self, pairs: Pairs, survey: np.ndarray) -> Subgraphs:
        """The subgraphs of `pairs`, given their columns of the survey."""
        starts = np.zeros((2, pairs.shape[1] + 1), dtype=np.int64)
        np.cumsum(survey[:2], axis=1, out=starts[:, 1:])
        rows, edges = np.empty((3, starts[0, -1]), np.int64), np.empty((2, starts[1, -1]), np.int64)
        self._run(pairs, starts, (rows, edges))
        return Subgraphs(starts[0], self.node_at[rows[0]], rows[1], rows[2], edges)


@parallel_kernel
def _extract_all(graph: tuple, ends: np.ndarray, how: tuple, sizes: np.ndarray, out: tuple) -> None:
    indptr, indices, codes = graph
    hops, cap, outer, oriented = how
    rows, edges = out
    chunks = CHUNKS if ends.shape[1] >= 16 * CHUNKS else 1
    for chunk in prange(chunks):
        start, stop = share(ends.shape[1], chunk) if chunks > 1 else (0, ends.shape[1])
        limits = (hops, cap, outer, oriented)
        _extract((indptr, indices, codes), ends, (start, stop), limits, sizes, rows, edges)


@kernel
def _extract(
    graph: tuple,
    ends: np.ndarray,
    span: tuple,
    how: tuple,
    sizes: np.ndarray,
    rows: np.ndarray,
    edges: np.ndarray,
) -> None:
    """Write the survey to `sizes` if `rows` is empty. Otherwise `sizes` says where to write."""
    indptr, indices, _ = graph
    hops, cap, outer, oriented = how
    n = len(indptr) - 1
    most = 2 + min(n, 3 * cap + (hops - 1) * outer)
    place = np.zeros(n, dtype=np.int32)  # 1 + a node's position in `members`; 0 if it is not there
    members = np.empty(most, dtype=np.int64)
    bounds = np.zeros(most + 1, dtype=np.int64)
    others = np.empty(min(most * most, 2 * len(indices) + most) + 1, dtype=np.int32)
    distance, queue = np.empty((2, most), dtype=np.int64), np.empty(most, dtype=np.int64)
    for pair in range(span[0], span[1]):
        u, v = ends[0, pair], ends[1, pair]
        size = _gather(indptr, indices, u, v, (hops, cap, outer), members, place)
        _induce(indptr, indices, members[:size], place, bounds, others)
        for end in range(2 if rows.shape[1] else 0):
            _distances(bounds, others, end, distance[end, :size], queue)
        digest = np.uint64(size)
        for i in range(size):
            place[members[i]] = 0
            role = _role(graph, u, v, members[i], i) if oriented else 0
            if rows.shape[1]:
                row = sizes[0, pair] + i
                label = 1 if i < 2 else _label(distance[0, i], distance[1, i])
                rows[0, row], rows[1, row], rows[2, row] = members[i], label, role
                for at in range(bounds[i], bounds[i + 1]):
                    edges[0, sizes[1, pair] + at] = row
                    edges[1, sizes[1, pair] + at] = sizes[0, pair] + others[at]
            else:
                digest += _scrambled(i, 0, role)
                for at in range(bounds[i], bounds[i + 1]):
                    digest += _scrambled(i, 1, others[at])
        if not rows.shape[1]:
            sizes[0, pair], sizes[1, pair], sizes[2, pair] = size, bounds[size], np.int64(digest)


@kernel
def _scrambled(position: int, kind: int, value: int) -> np.uint64:
    return np.uint64(next_random(np.uint64(position << 33 | kind << 32 | value))[1] * 2.0**53)


@kernel
def _find(indptr: np.ndarray, indices: np.ndarray, row: int, column: int) -> int:
    """Where the entry is stored, or -1."""
    low, size = indptr[row], indptr[row + 1] - indptr[row]
    if size == 0:
        return -1
    while size > 1:
        half = size // 2
        low += half * (indices[low + half] <= column)
        size -= half
    return low if indices[low] == column else -1


@kernel
def _gather(
    indptr: np.ndarray,
    indices: np.ndarray,
    u: int,
    v: int,
    limits: tuple,
    members: np.ndarray,
    place: np.ndarray,
) -> int:
    """Fill `members` and `place`, and return the number of nodes."""
    hops, cap, outer = limits
    members[0], members[1] = u, v
    place[u], place[v] = 1, 2
    size = 2
    quiet, busy = (u, v) if indptr[u + 1] - indptr[u] < indptr[v + 1] - indptr[v] else (v, u)
    for end, other, common in ((quiet, busy, True), (u, v, False), (v, u, False)):
        full = size + cap
        for at in range(indptr[end], indptr[end + 1]):
            node = indices[at]
            if size == full:
                break
            if not place[node] and (_find(indptr, indices, other, node) >= 0) == common:
                members[size] = node
                size += 1
                place[node] = size
    fringe = 2
    for _ in range(1, hops):
        # The fringe's nodes take turns, so that no one of them uses up the cap.
        reached, turn, more = size, 0, True
        while more and size < reached + outer:
            more = False
            for member in members[fringe:reached]:
                at = indptr[member] + turn
                if at < indptr[member + 1] and size < reached + outer:
                    more = True
                    if not place[indices[at]]:
                        members[size] = indices[at]
                        size += 1
                        place[indices[at]] = size
            turn += 1
        fringe = reached
    return size


@kernel
def _induce(
    indptr: np.ndarray,
    indices: np.ndarray,
    members: np.ndarray,
    place: np.ndarray,
    bounds: np.ndarray,
    others: np.ndarray,
) -> None:
    """List each member's neighbours by position, itself first, without the pair's own link."""
    count = 0
    for i, node in enumerate(members):
        others[count] = i
        count += 1
        first = 2 if i < 2 else 0
        if indptr[node + 1] - indptr[node] > 16 * len(members):
            for j in range(first, len(members)):
                others[count] = j
                count += _find(indptr, indices, node, members[j]) >= 0
        else:
            for at in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                position = place[np.uint32(indices[at])] - 1
                others[np.uint64(count)] = position
                count += position >= first
        bounds[i + 1] = count


@kernel
def _distances(
    bounds: np.ndarray, others: np.ndarray, end: int, distance: np.ndarray, queue: np.ndarray
) -> None:
    """Breadth-first from one end of the pair, never through the other."""
    distance[:] = _FAR
    distance[:2] = 0
    queue[0], head, tail = end, 0, 1
    while head < tail < len(distance) - 1:
        here = queue[head]
        head += 1
        for at in range(bounds[here], bounds[here + 1]):
            if distance[others[at]] == _FAR:
                distance[others[at]] = distance[here] + 1
                queue[tail] = others[at]
                tail += 1


@kernel
def _label(one: int, other: int) -> int:
    """Numbers the unordered pairs of distances by their sum, then by the smaller. 0: cut off."""
    if max(one, other) == _FAR:
        return 0
    half, odd = divmod(one + other, 2)
    return min(1 + min(one, other) + half * (half + odd - 1), LABELS - 1)


@kernel
def _role(graph: tuple, u: int, v: int, node: int, position: int) -> int:
    indptr, indices, codes = graph
    with_u, with_v = _find(indptr, indices, u, node), _find(indptr, indices, v, node)
    role = (codes[with_u] if with_u >= 0 else 0) + 4 * (codes[with_v] if with_v >= 0 else 0)
    if position < 2:
        role = (role & 0b0110) + 16 * (position + 1)  # drops the bits of the link from u to v
    return role
