"""Rank held-out links against every candidate, in blocks of bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from linkcast.errors import LinkcastError
from linkcast.graph.history import History
from linkcast.graph.pairs import Pairs
from linkcast.models.base import Model

BLOCK = 1_000_000
"""Scores held at once."""

MIN_SOURCES = 50
TOP = 10


@dataclass(frozen=True)
class Ranks:
    queries: Pairs
    rank: np.ndarray
    """From 1. Ties take the mean of the places that they share."""
    candidates: np.ndarray
    """How many pairs competed, the link itself included."""
    precision: np.ndarray
    """The share of true links in the top ten of the query's source."""


def choose_queries(history: History, links: Pairs, max_pairs: int, seed: int) -> Pairs:
    """Each link from each end that may ask; a uniform sample if that is too many to score."""
    queries = np.hstack([links, links[::-1]]) if history.space.symmetric else links
    queries = queries[:, np.random.default_rng(seed).permutation(queries.shape[1])]
    _, first = np.unique(queries[0], return_index=True)
    allowed = max(max_pairs // history.n, MIN_SOURCES)
    return queries[:, : np.sort(first)[allowed]] if len(first) > allowed else queries


def checked(scores: np.ndarray) -> np.ndarray:
    if not np.isfinite(scores).all():
        raise LinkcastError("The model gave scores that are not finite, so they cannot be ranked.")
    return scores


def candidate_scores(
    model: Model, sources: np.ndarray, known: sp.csr_array
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of sources with their scores: -inf at themselves, their own side and `known`."""
    history = model.history
    size = max(1, BLOCK // history.n)
    for start in range(0, len(sources), size):
        block = sources[start : start + size]
        scores = checked(model.score_all(block)).astype(np.float64)
        scores[np.arange(len(block)), block] = -np.inf
        if history.bipartite:
            scores[:, history.side == 0] = -np.inf
        scores[known[block].tocoo().coords] = -np.inf
        yield block, scores


def rank_links(model: Model, queries: Pairs, held_out: Pairs, known: Pairs) -> Ranks:
    """Rank each query's target among the nodes that are not linked to its source, by a link in
    `held_out` (which holds the queries) or in `known`."""
    history = model.history
    truth = history.matrix(held_out, symmetric=False)
    order = np.argsort(queries[0], kind="stable")
    sources, starts = np.unique(queries[0, order], return_index=True)
    groups = iter(np.split(order, starts[1:]))
    rank, precision = np.empty(len(order)), np.empty(len(order))
    candidates = np.empty(len(order), dtype=np.int64)
    for block, scores in candidate_scores(model, sources, history.matrix(known, symmetric=False)):
        for source, row in zip(block, scores, strict=True):
            own = next(groups)
            true = truth.indices[truth.indptr[source] : truth.indptr[source + 1]]
            asked, true_scores = row[queries[1, own]], row[true]
            row[true] = -np.inf
            rivals = np.sort(row)
            rivals = rivals[np.searchsorted(rivals, -np.inf, "right") :]
            below = np.searchsorted(rivals, asked, "left") + np.searchsorted(rivals, asked, "right")
            rank[own], candidates[own] = 1 + len(rivals) - below / 2, len(rivals) + 1
            precision[own] = _precision(true_scores, rivals)
    return Ranks(queries, rank, candidates, precision)


def _precision(true: np.ndarray, rivals: np.ndarray) -> float:
    """The share of `true` among the top scores. Ties for the last place share it evenly."""
    top = np.sort(np.r_[true, rivals[-TOP:]])[-TOP:]
    tied = (true == top[0]).sum()
    tied_share = tied / (tied + (rivals == top[0]).sum())
    return float((true > top[0]).sum() + tied_share * (top == top[0]).sum()) / len(top)


def rank_against(model: Model, links: Pairs, rivals: Pairs, rival_of: np.ndarray) -> Ranks:
    """Rank each link against the rivals that the user supplied for it."""
    own, theirs = checked(model.score(links)), checked(model.score(rivals))
    ahead = (theirs > own[rival_of]) + 0.5 * (theirs == own[rival_of])
    count = np.bincount(rival_of, minlength=len(own))
    if not count.all():
        raise LinkcastError(f"The `negatives` file has none for test row {np.argmin(count)}.")
    rank = 1 + np.bincount(rival_of, ahead, len(own))
    return Ranks(links, rank, count + 1, np.full(len(own), np.nan))
