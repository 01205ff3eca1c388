"""Node2Vec (Grover and Leskovec 2016): skip-gram over biased random walks."""

import numpy as np
import scipy.sparse as sp

from linkcast.features.settings import Node2VecSettings, WalkSettings
from linkcast.features.skipgram import SkipGram
from linkcast.graph.folds import Fold
from linkcast.graph.walks import random_walks, walk_starts

TOKENS_AT_ONCE = 50_000_000

PAPER_WALKS = {"walks": 5, "length": 5, "epochs": 5}
"""DAGRL's settings, which the `paper` protocol uses."""


def learn_from_walks(
    graph: sp.csr_array,
    settings: WalkSettings,
    rng: np.random.Generator,
    start: SkipGram | None = None,
    starts: np.ndarray | None = None,
) -> SkipGram:
    """Train on walks from `starts` (every linked node by default), continuing from `start`."""
    model = (start or SkipGram.empty(settings.dim)).grown(graph.shape[0], rng)
    if starts is None:
        starts = walk_starts(graph, settings.walks, rng)
    bias = (settings.p, settings.q) if isinstance(settings, Node2VecSettings) else (1.0, 1.0)
    blocks = np.array_split(starts, 1 + len(starts) * settings.length // TOKENS_AT_ONCE)
    seeds = rng.integers(2**63, size=len(blocks))
    rates = np.linspace(settings.lr, settings.lr / 250, settings.epochs * len(blocks) + 1)
    for index in range(len(rates) - 1):
        block = index % len(blocks)
        same_walks = np.random.default_rng(seeds[block])
        walks = random_walks(graph, blocks[block], settings.length, same_walks, *bias)
        model.learn(
            walks,
            np.bincount(walks.ravel(), minlength=graph.shape[0]),
            rng,
            window=settings.window,
            negatives=settings.negatives,
            rates=(rates[index], rates[index + 1]),
        )
    return model


def node2vec_features(fold: Fold, settings: Node2VecSettings) -> np.ndarray:
    """A vector per node of the fold, learned without its validation links.

    A node whose first links come later takes the mean of its neighbours, and one with no links
    is zero. Vectors are centred and about unit length. Direction and weights are ignored.
    """
    past, final = fold.past, fold.final
    if past.peek.size:
        settings = settings.model_copy(update=PAPER_WALKS)
    graph = past.matrix(np.hstack([past.pairs, past.peek]))
    vectors = np.zeros((final.n, settings.dim), dtype=np.float32)
    linked = np.flatnonzero(np.diff(graph.indptr))
    learned = learn_from_walks(graph, settings, np.random.default_rng(fold.seed)).inputs[linked]
    learned -= learned.mean(axis=0)
    vectors[linked] = learned / max(float(learned.std() * np.sqrt(settings.dim)), 1e-12)
    newcomers = final.adjacency()[past.n :]
    vectors[past.n :] = (newcomers @ vectors) / np.maximum(newcomers.sum(axis=1), 1)[:, None]
    return vectors


def node2vec_job(job: tuple[Fold, Node2VecSettings], device: str) -> np.ndarray:
    return node2vec_features(*job)
