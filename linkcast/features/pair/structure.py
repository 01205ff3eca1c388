"""Features of the cumulative graph: degrees, short paths, and the neighbours of similar nodes."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from linkcast.features.nearest import top_product
from linkcast.features.pair.block import Feature, Neighbourhoods, ends
from linkcast.features.paths import Chain, Hop
from linkcast.graph.matrices import inverse, scale_rows
from linkcast.graph.pairs import Pairs

SIMILAR = 24
"""How many of its most similar nodes speak for a node."""

POWERS = (1, 4)


class Degrees:
    def __init__(self, near: Neighbourhoods) -> None:
        graph, degree = near.graph, near.degree
        neighbours = sp.csr_array((degree[graph.indices], graph.indices, graph.indptr), graph.shape)
        self.degree = degree
        self.nodes = {
            "degree": degree,
            "degree_of_neighbours": graph @ np.log(np.maximum(degree, 1)) * near.share,
            "degree_of_top_neighbour": neighbours.max(axis=1).toarray(),
            "degree_inflow": graph @ near.share,
        }

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        yield from ((name, ends(values, pairs)) for name, values in self.nodes.items())
        u, v = ends(self.degree + 0.5, pairs)
        yield "degree_product", u * v
        yield "degree_ratio", np.maximum(u, v) / np.minimum(u, v)


class Paths:
    """Paths of two and three steps, in which a node that is passed counts 1, d^-1/2 or 1/d."""

    def __init__(self, near: Neighbourhoods) -> None:
        self.near = near
        worth = near.share[:, None] ** np.array([0, 0.5, 1])
        first, later = near.hops(near.graph, np.ones((near.graph.nnz, 3), np.float32), worth)
        self.chain = Chain([first, later, later])

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        (common, damped, allocation), (count, middling, walk) = self.chain.at(pairs).transpose(
            1, 2, 0
        )
        u, v = ends(np.maximum(self.near.degree, 1), pairs)
        yield "shared_count", common
        yield "shared_damped", damped
        yield "shared_allocation", allocation
        yield "shared_jaccard", common / (u + v - common)
        yield "shared_part", (common / u, common / v)
        yield "shared_mean_worth", allocation / np.maximum(common, 1)
        yield "shared_walk", allocation / np.sqrt(u * v)
        yield "three_damped", middling
        yield "three_allocation", walk
        yield "three_density", count / (u * v)
        yield "three_walk", (walk / u, walk / v)
        yield "three_lift", walk / (u * v)
        yield "three_damped_lift", middling / np.sqrt(u * v)


class Triangles:
    """Clustering, and common neighbours weighted by how closely they are tied to each end."""

    def __init__(self, near: Neighbourhoods) -> None:
        graph, degree = near.graph, near.degree
        entries = np.stack(graph.tocoo().coords)
        closed = Chain([Hop.of(graph), Hop.of(near.onward(graph))]).at(entries)[:, 0, 0]
        u, v = ends(degree, entries)
        overlap = (closed + 1) / np.maximum(u + v - closed - 1, 1)
        inside = (closed + 1) / np.minimum(u, v)
        triangles = np.bincount(entries[0], closed, len(degree))
        clustering = triangles * inverse(degree * (degree - 1))
        self.nodes = {
            "group_clustering": clustering,
            "group_overlap": np.bincount(entries[0], overlap, len(degree)) * near.share,
            "group_loose_links": np.bincount(entries[0], closed == 0, len(degree)),
        }
        ones = np.ones(len(degree))
        channels = np.column_stack([overlap, overlap**3, inside**2, np.ones(len(overlap))])
        worth = np.column_stack([ones, ones, near.share, clustering**2])
        self.chain = Chain(near.hops(graph, channels, worth))
        self.degree = np.maximum(degree, 1)

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        yield from ((name, ends(values, pairs)) for name, values in self.nodes.items())
        overlap, twins, inside, clustered = self.chain.at(pairs)[:, 0].T
        u, v = ends(self.degree, pairs)
        yield "shared_overlap", overlap
        yield "shared_twins", twins / np.sqrt(u * v)
        yield "shared_inside", inside
        yield "shared_clustered", clustered


class Lookalikes:
    """How many of the nodes most like one end are linked to the other."""

    def __init__(self, near: Neighbourhoods, similar: sp.csr_array, topic: str) -> None:
        self.topic, self.similar = topic, similar
        rows = np.repeat(np.arange(similar.shape[0]), np.diff(similar.indptr))
        powers = [similar.data**power for power in POWERS]
        totals = [np.bincount(rows, values, similar.shape[0]) for values in powers]
        self.closest = similar.max(axis=1).toarray()
        votes = Hop.of(
            similar, *(p / (t[rows] + 1e-3) for p, t in zip(powers, totals, strict=True))
        )
        onward = near.onward(near.graph)
        links = Hop.of(onward, *[onward.data] * len(POWERS))
        self.chains = Chain([votes, links]), Chain([links.transposed, votes.transposed])

    @classmethod
    def by_links(cls, near: Neighbourhoods) -> "Lookalikes":
        """Similar by the cosine of their neighbourhoods, with busy neighbours counting less."""
        worth = near.share**0.25
        weighted = scale_rows(near.graph, worth).T.tocsr()
        unit = scale_rows(weighted, inverse(np.sqrt(near.graph @ worth**2)))
        nodes = np.arange(len(worth))
        return cls(near, top_product(unit, near.onward(unit.T.tocsr()), nodes, SIMILAR), "alike")

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        forward, backward = (chain.at(pairs)[:, 0].T for chain in self.chains)
        yield f"{self.topic}_closest", ends(self.closest, pairs)
        for power, one, other in zip(POWERS, forward, backward, strict=True):
            yield f"{self.topic}_votes_{power}", (one, other)
            yield f"{self.topic}_votes_{power}_sum", one + other
