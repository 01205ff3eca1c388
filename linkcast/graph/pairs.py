"""Node pairs as arrays, the space of pairs that could be links, and uniform draws from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from linkcast.errors import LinkcastError

Pairs = np.ndarray
"""An int64 array of shape (2, k): sources, then targets."""

NO_PAIRS = np.empty((2, 0), dtype=np.int64)


def to_keys(pairs: Pairs) -> np.ndarray:
    """One int64 per pair, ordered by source and then target."""
    return (pairs[0].astype(np.int64) << 32) | pairs[1]


def from_keys(keys: np.ndarray) -> Pairs:
    return np.stack([keys >> 32, keys & 0xFFFFFFFF])


def sorted_unique(values: np.ndarray) -> np.ndarray:
    """`np.unique` for integers; sorting beats its hash table several times over on large input."""
    values = np.sort(values)
    return values[np.r_[True, values[1:] != values[:-1]]] if len(values) else values


def distinct(*pairs: Pairs) -> Pairs:
    """The distinct pairs among the arguments, sorted."""
    return from_keys(sorted_unique(to_keys(np.hstack(pairs))))


def among(pairs: Pairs, others: Pairs) -> np.ndarray:
    """For each of `pairs`, whether it is one of `others`."""
    known, keys = np.sort(to_keys(others)), to_keys(pairs)
    if not len(known):
        return np.zeros(len(keys), dtype=bool)
    return known[np.minimum(np.searchsorted(known, keys), len(known) - 1)] == keys


def lookup(matrix: sp.csr_array, pairs: Pairs) -> np.ndarray:
    """The matrix's entry at each pair."""
    if not pairs.shape[1]:
        return np.empty(0, dtype=matrix.dtype)
    return np.asarray(matrix[pairs[0], pairs[1]]).ravel()


@dataclass(frozen=True)
class Labelled:
    """Pairs that are links, and pairs that are not."""

    positives: Pairs
    negatives: Pairs

    @property
    def pairs(self) -> Pairs:
        return np.hstack([self.positives, self.negatives])

    @property
    def labels(self) -> np.ndarray:
        return np.arange(self.positives.shape[1] + self.negatives.shape[1]) < len(self.positives[0])

    def __bool__(self) -> bool:
        return bool(self.positives.size and self.negatives.size)


NO_VALIDATION = Labelled(NO_PAIRS, NO_PAIRS)


@dataclass(frozen=True)
class Space:
    """The pairs that could be links: no self-loops, and from side 0 to side 1 if bipartite."""

    side: np.ndarray
    directed: bool = False
    bipartite: bool = False

    @property
    def symmetric(self) -> bool:
        """Whether the two ends of a link play the same part."""
        return not (self.directed or self.bipartite)

    @cached_property
    def sources(self) -> np.ndarray:
        return np.flatnonzero(self.side == 0)

    @cached_property
    def targets(self) -> np.ndarray:
        return np.flatnonzero(self.side == int(self.bipartite))

    @property
    def size(self) -> int:
        ordered = len(self.sources) * (len(self.targets) - (not self.bipartite))
        return ordered // 2 if self.symmetric else ordered

    def canonical(self, pairs: Pairs) -> Pairs:
        """Each pair as links are stored: side 0 first, or the lower node first if symmetric."""
        if self.bipartite:
            return np.where(self.side[pairs[0]] > self.side[pairs[1]], pairs[::-1], pairs)
        return pairs if self.directed else np.stack([pairs.min(axis=0), pairs.max(axis=0)])

    def allows(self, pairs: Pairs) -> np.ndarray:
        """For each pair, whether it could be a link."""
        if self.bipartite:
            return self.side[pairs[0]] < self.side[pairs[1]]
        return pairs[0] != pairs[1]

    def draw(self, count: int, rng: np.random.Generator) -> Pairs:
        """`count` uniform canonical pairs, with replacement."""
        source = rng.integers(len(self.sources), size=count)
        target = rng.integers(len(self.targets) - (not self.bipartite), size=count)
        if not self.bipartite:
            target += target >= source
        return self.canonical(np.stack([self.sources[source], self.targets[target]]))

    def free(self, taken: Pairs) -> int:
        """How many pairs are left beside the canonical pairs `taken`."""
        return self.size - distinct(taken).shape[1]

    def negatives(self, count: int, taken: Pairs, rng: np.random.Generator) -> Pairs:
        """Exactly `count` distinct canonical pairs, uniform among those not `taken`."""
        free = self.free(taken)
        if count > free:
            raise LinkcastError(
                f"The graph is too small or too dense: {count} unlinked pairs are needed as "
                f"negatives, but there are only {free}."
            )
        found = NO_PAIRS
        while (missing := count - found.shape[1]) > 0:
            hit_rate = (free - found.shape[1]) / self.size
            drawn = self.draw(int(1.2 * missing / hit_rate) + 8, rng)
            drawn = np.hstack([found, drawn[:, ~among(drawn, taken)]])
            _, first = np.unique(to_keys(drawn), return_index=True)
            found = drawn[:, np.sort(first)[:count]]
        return found
