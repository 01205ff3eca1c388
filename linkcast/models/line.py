"""LINE: first- and second-order proximity, learned apart from sampled links and concatenated."""

from typing import Self

import numba
import numpy as np
import scipy.sparse as sp
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from linkcast.features.skipgram import SkipGram
from linkcast.graph.history import History
from linkcast.graph.pairs import Labelled
from linkcast.models.embedding import EmbeddingModel
from linkcast.settings import Settings

LINKS_AT_ONCE = 1_000_000


class LINEParams(Settings):
    dim: PositiveInt = 128
    """Half for each order."""
    samples: PositiveInt = 100
    """Draws for each order, per distinct link."""
    negatives: PositiveInt = 5
    lr: PositiveFloat = 0.025
    update_share: NonNegativeFloat = 0.3
    """Training goes on over a longer history with this share of `samples`."""

    @model_validator(mode="after")
    def _dim_is_even(self) -> Self:
        if self.dim % 2:
            raise ValueError(f"`dim` ({self.dim}) must be even: each order takes half")
        return self


class LINE(EmbeddingModel[LINEParams]):
    """A link is a walk of two nodes, so the second order is skip-gram with a window of one. The
    first order is the same with a single table for both ends."""

    Params = LINEParams
    citation = "Tang et al. 2015"
    validates = False

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        self.first = self.second = SkipGram.empty(self.params.dim // 2)
        return self._train(history, self.params.samples)

    def extend(self, history: History) -> np.ndarray:
        return self._train(history, self.params.samples * self.params.update_share)

    def _train(self, history: History, samples: float) -> np.ndarray:
        graph = history.adjacency(weighted=True)
        table = self.first.grown(history.n, self.rng).inputs
        self.first, self.second = SkipGram(table, table), self.second.grown(history.n, self.rng)
        self._learn(self.second, graph, samples)
        # Skip-gram's threads own separate rows of each table, which fails when the two are one.
        threads = numba.get_num_threads()
        numba.set_num_threads(1)
        try:
            self._learn(self.first, graph, samples)
        finally:
            numba.set_num_threads(threads)
        linked = np.diff(graph.indptr)[:, None] > 0
        halves = (self.first.inputs, self.second.inputs)
        return np.hstack([h / np.linalg.norm(h, axis=1, keepdims=True) for h in halves]) * linked

    def _learn(self, vectors: SkipGram, graph: sp.csr_array, samples: float) -> None:
        p, links = self.params, sp.triu(graph, format="coo")
        if not links.data.any():
            return
        ends = np.column_stack(links.coords).astype(np.int32)
        chances = links.data.astype(np.float64) / links.data.sum(dtype=np.float64)
        strength = graph.sum(axis=1)
        blocks = 1 + int(samples * len(ends)) // LINKS_AT_ONCE
        rates = np.linspace(p.lr, p.lr / 250, blocks + 1)
        for block in range(blocks):
            counts = self.rng.multinomial(int(samples * len(ends) / blocks), chances)
            drawn = ends[self.rng.permutation(np.repeat(np.arange(len(ends)), counts))]
            span = (rates[block], rates[block + 1])
            vectors.learn(drawn, strength, self.rng, window=1, negatives=p.negatives, rates=span)
