"""Candidates for a source's top k: paths, similar nodes, history, content and popularity."""

import numpy as np
import scipy.sparse as sp

from linkcast.features.nearest import top_product
from linkcast.features.pair.table import PairTable
from linkcast.features.similarity import VectorIndex
from linkcast.graph.matrices import scale_rows
from linkcast.graph.pairs import Pairs

BEAM = 4
"""Three-step paths go on from only this many times `width` of the nodes that two steps reach."""


class Retrieval:
    def __init__(self, table: PairTable) -> None:
        self.table, history, near = table, table.history, table.near
        self.known = None if history.temporal else history.adjacency(symmetric=False)
        graph = near.graph
        age = history.steps - 1 - history.links.step
        if history.temporal:
            graph = history.matrix(history.links.pairs, np.maximum(0.4**age, 1e-6))
        self.first = graph
        self.onward = near.onward(graph, near.share**0.5)
        self.modest = scale_rows(self.onward.T.tocsr(), near.share**0.75).T.tocsr()
        self.busy = scale_rows(self.onward.T.tocsr(), near.degree**0.5).T.tocsr()
        self.votes = table.alike[0].similar.power(2)
        self.voters = self.votes.T.tocsr()
        popularity = history.matrix(history.links.pairs, 0.4**age, symmetric=False).sum(axis=0)
        targets = history.space.targets
        self.popular = targets[np.argsort(-popularity[targets], kind="stable")]
        self.indexes = [VectorIndex(content.own, targets) for content in table.contents]

    def __call__(self, sources: np.ndarray, width: int) -> Pairs:
        """About `width` pairs per source from each way of looking, with repeats. `sources` rise."""
        near, known = self.table.near, self.known

        def top(left: sp.csr_array, right: sp.csr_array, share: float = 1) -> sp.csr_array:
            return top_product(left, right, sources, int(width * share), known)

        two = top_product(self.first, near.allocation, sources, BEAM * width)
        found = [
            top(self.first, self.onward),
            top(self.first, self.modest, 0.5),
            top(self.first, self.busy),
            top(two, self.onward, 2),
            top(two, self.modest, 0.5),
            top(self.votes, self.onward, 0.5),
            top(self.first, self.voters, 0.5),
        ]
        for content, index in zip(self.table.contents, self.indexes, strict=True):
            found += [index.top(own, sources, width) for own in (content.own, content.one)]
        pairs = [np.stack(matrix.tocoo().coords) for matrix in found]
        if near.history.temporal or near.history.directed:
            rows, cols = near.graph[sources].tocoo().coords
            pairs.append(np.stack([sources[rows], cols]))
        # Enough popular nodes to fill the list even of a source that is linked to the first ones.
        counts = np.minimum(width + near.degree[sources].astype(int), len(self.popular))
        places = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        pairs.append(np.stack([np.repeat(sources, counts), self.popular[places]]))
        return np.hstack(pairs)
