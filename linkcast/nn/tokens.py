"""All snapshots as one graph, whose nodes are (node, step) tokens.

A node has a token only at the steps where it has a link, so the work follows the number of links
and not nodes x steps. A node that never has a link gets one token, at the last step.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp

from linkcast.graph.history import History
from linkcast.graph.pairs import Pairs, from_keys, sorted_unique, to_keys

MEMORY = 32
"""A token attends to at most this many of its node's latest tokens, itself included."""


@dataclass(frozen=True)
class Tokens:
    """Sorted by step and then node."""

    step: np.ndarray
    node: np.ndarray
    structure: sp.csr_array
    """Each snapshot's weighted links, in both directions, between that snapshot's tokens."""
    time: sp.csr_array
    """Row i marks token i and the same node's earlier tokens."""

    @classmethod
    def of(cls, history: History) -> Self:
        links = history.links
        ends = [to_keys(np.stack([links.step, end])) for end in (links.source, links.target)]
        unlinked = np.flatnonzero(np.bincount(history.pairs.ravel(), minlength=history.n) == 0)
        keys = sorted_unique(np.concatenate([*ends, unlinked + ((history.steps - 1) << 32)]))
        step, node = from_keys(keys)
        u, v = np.searchsorted(keys, ends)
        shape = (len(keys), len(keys))
        both_ways = (np.r_[links.weight, links.weight], (np.r_[u, v], np.r_[v, u]))

        order = np.argsort(node, kind="stable")
        earlier = np.arange(len(keys)) - np.searchsorted(node[order], node[order])
        at = [np.flatnonzero(earlier >= lag) for lag in range(min(MEMORY, earlier.max() + 1))]
        rows = order[np.concatenate(at)]
        cols = order[np.concatenate([spots - lag for lag, spots in enumerate(at)])]
        time = sp.csr_array((np.ones(len(rows), np.float32), (rows, cols)), shape=shape)
        return cls(step, node, sp.csr_array(both_ways, shape=shape), time)

    def __getitem__(self, kept: np.ndarray) -> Self:
        """The tokens with these rising indices, and the edges among them."""
        structure, time = (matrix[kept][:, kept] for matrix in (self.structure, self.time))
        return type(self)(self.step[kept], self.node[kept], structure, time)

    @cached_property
    def latest(self) -> np.ndarray:
        """Each node's last token."""
        return self._by_node[np.bincount(self.node).cumsum() - 1]

    @cached_property
    def _by_node(self) -> np.ndarray:
        return np.argsort(self.node, kind="stable")

    def at(self, node: np.ndarray, step: np.ndarray) -> np.ndarray:
        """Each node's last token up to its step, or its first token if there is none by then."""
        keys = to_keys(np.stack([self.node, self.step])[:, self._by_node])
        spot = np.searchsorted(keys, (node.astype(np.int64) << 32) + step, side="right") - 1
        return self._by_node[spot + ((spot < 0) | (keys[spot] >> 32 != node))]

    def successions(self) -> Pairs:
        """Each token that has one, and the same node's next token."""
        pairs = np.stack([self._by_node[:-1], self._by_node[1:]])
        return pairs[:, self.node[pairs[0]] == self.node[pairs[1]]]
