"""Each source's best candidates, streamed in blocks."""

import heapq
from collections.abc import Iterator

import numpy as np

from linkcast.compiled import kernel
from linkcast.evaluation.ranking import candidate_scores, checked
from linkcast.graph.pairs import NO_PAIRS, Pairs, first_k, lookup
from linkcast.models.base import Model

SOURCES_AT_ONCE = 4096


class TopPairs:
    """Only nodes below `n` are offered, and on static data only pairs that are not yet linked."""

    def __init__(self, model: Model, n: int) -> None:
        self.model, self.n, history = model, n, model.history
        linked = NO_PAIRS if history.temporal else history.pairs
        self.known = history.matrix(linked, symmetric=False)

    def __call__(
        self, sources: np.ndarray, k: int, *, exhaustive: bool = False
    ) -> tuple[Pairs, np.ndarray, np.ndarray]:
        """Pairs, scores and ranks from 1, by source and then rank. Ties go to the lower node.

        `exhaustive` scores every candidate even if the model can make a shortlist.
        """
        found = [(NO_PAIRS, np.empty(0), NO_PAIRS[0])]
        for start in range(0, len(sources), SOURCES_AT_ONCE):
            block = sources[start : start + SOURCES_AT_ONCE]
            pairs = None if exhaustive else self.model.shortlist(block, k)
            parts = self._best_of_all(block, k) if pairs is None else [self._offered(pairs)]
            found += [first_k(*part, k) for part in parts]
        pairs, scores, ranks = (np.hstack(column) for column in zip(*found, strict=True))
        return pairs, scores, ranks

    def _offered(self, pairs: Pairs) -> tuple[Pairs, np.ndarray]:
        allowed = self.model.history.space.allows(pairs) & (pairs[1] < self.n)
        pairs = pairs[:, allowed & (lookup(self.known, pairs) == 0)]
        return pairs, checked(self.model.score(pairs))

    def _best_of_all(self, sources: np.ndarray, k: int) -> Iterator[tuple[Pairs, np.ndarray]]:
        for block, scores in candidate_scores(self.model, sources, self.known):
            rows, targets = _largest(scores, self.n, k)
            yield np.stack([block[rows], targets]), scores[rows, targets]


@kernel
def _largest(scores: np.ndarray, n: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The places of each row's k largest finite scores in its first n columns, in order."""
    k = min(k, n)
    rows, columns = np.empty(len(scores) * k, np.int64), np.empty(len(scores) * k, np.int64)
    count = 0
    for row in range(len(scores)):
        heap = [(-np.inf, 0)] * k
        least = -np.inf
        for column in range(n):
            if scores[row, column] > least:
                heapq.heapreplace(heap, (scores[row, column], -column))
                least = heap[0][0]
        for column in sorted([-negated for score, negated in heap if score > -np.inf]):
            rows[count], columns[count] = row, column
            count += 1
    return rows[:count], columns[:count]
