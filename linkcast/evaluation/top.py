"""Each source's best candidates, streamed in blocks."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
from tqdm import tqdm

from linkcast.evaluation.ranking import candidate_scores, checked
from linkcast.graph.pairs import NO_PAIRS, Pairs, first_k, lookup
from linkcast.models.base import Model

SOURCES_AT_ONCE = 4096


def top_pairs(
    model: Model, sources: np.ndarray, k: int, n: int, *, exhaustive: bool = False
) -> tuple[Pairs, np.ndarray, np.ndarray]:
    """Pairs, scores and ranks from 1, by source and then rank. Ties go to the lower node.

    Only nodes below `n` are offered, and on static data only pairs that are not yet linked.
    `exhaustive` scores every candidate even if the model can make a shortlist.
    """
    history = model.history
    known = history.matrix(NO_PAIRS if history.temporal else history.pairs, symmetric=False)
    found = [(NO_PAIRS, np.empty(0), NO_PAIRS[0])]
    for start in tqdm(range(0, len(sources), SOURCES_AT_ONCE), "top", leave=False, disable=None):
        block = sources[start : start + SOURCES_AT_ONCE]
        pairs = None if exhaustive else model.shortlist(block, k)
        if pairs is None:
            found += [first_k(*part, k) for part in _best_of_all(model, block, k, n, known)]
        else:
            offered = history.space.allows(pairs) & (pairs[1] < n) & (lookup(known, pairs) == 0)
            found.append(first_k(pairs[:, offered], checked(model.score(pairs[:, offered])), k))
    pairs, scores, ranks = (np.hstack(column) for column in zip(*found, strict=True))
    return pairs, scores, ranks


def _best_of_all(
    model: Model, sources: np.ndarray, k: int, n: int, known: sp.csr_array
) -> Iterator[tuple[Pairs, np.ndarray]]:
    for block, scores in candidate_scores(model, sources, known):
        scores = scores[:, :n]
        last = -np.partition(-scores, min(k, n) - 1, axis=1)[:, [min(k, n) - 1]]
        tied = scores == last
        kept = (scores > last) | (tied & (tied.cumsum(axis=1, dtype=np.int32) <= k))
        rows, targets = np.nonzero(kept & (scores > -np.inf))
        yield np.stack([block[rows], targets]), scores[rows, targets]
