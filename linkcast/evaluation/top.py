"""Each source's best candidates, streamed in blocks."""

import numpy as np

from linkcast.evaluation.ranking import candidate_scores, checked
from linkcast.features.largest import Ranked, first_k, first_k_of_rows
from linkcast.graph.pairs import NO_PAIRS, Pairs, distinct, lookup
from linkcast.models.base import Model

SOURCES_AT_ONCE = 4096


class TopPairs:
    """Only nodes below `n` are offered, and on static data only pairs that are not yet linked."""

    def __init__(self, model: Model, n: int) -> None:
        self.model, self.n, history = model, n, model.history
        linked = NO_PAIRS if history.temporal else history.pairs
        self.known = history.matrix(linked, symmetric=False)

    def __call__(self, sources: np.ndarray, k: int, *, exhaustive: bool = False) -> Ranked:
        """Each source's k best. Ties go to the lower node.

        `exhaustive` scores every candidate even if the model can make a shortlist.
        """
        found = [(NO_PAIRS, np.empty(0), NO_PAIRS[0])]
        for start in range(0, len(sources), SOURCES_AT_ONCE):
            block = sources[start : start + SOURCES_AT_ONCE]
            pairs = None if exhaustive else self.model.shortlist(block, k)
            if pairs is None:
                scored = candidate_scores(self.model, block, self.known)
                found += [first_k_of_rows(*part, self.n, k) for part in scored]
            else:
                found.append(self._best_of(distinct(pairs), k))
        pairs, scores, ranks = (np.hstack(column) for column in zip(*found, strict=True))
        return pairs, scores, ranks

    def _best_of(self, pairs: Pairs, k: int) -> Ranked:
        allowed = self.model.history.space.allows(pairs) & (pairs[1] < self.n)
        pairs = pairs[:, allowed & (lookup(self.known, pairs) == 0)]
        return first_k(pairs, checked(self.model.score(pairs)), k)
