"""GloDyNE: one skip-gram, refreshed at each step by walks from a few well-spread nodes."""

import numpy as np
import scipy.sparse as sp
from pydantic import Field

from linkcast.features.idle import Fade, faded
from linkcast.features.node2vec import learn_from_walks
from linkcast.features.partition import partition
from linkcast.features.settings import WalkSettings
from linkcast.features.skipgram import SkipGram
from linkcast.graph.history import History
from linkcast.graph.pairs import Labelled
from linkcast.models.embedding import EmbeddingModel


class GloDyNEParams(WalkSettings):
    alpha: float = Field(default=0.1, gt=0, le=1)
    """The share of nodes that start walks at each step after the first, besides the new ones."""
    fade: Fade = 0.7


def representatives(part: np.ndarray, score: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One node of each part, drawn by the softmax of `score` within the part."""
    order = np.lexsort((score + rng.gumbel(size=len(score)), part))
    return order[np.bincount(part).cumsum() - 1]


class GloDyNE(EmbeddingModel[GloDyNEParams]):
    """The graph at a step holds every link up to it."""

    Params = GloDyNEParams
    citation = "Hou, Zhang, He and Tang 2020"
    validates = False

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        self.vectors = SkipGram.empty(self.params.dim)
        self.degree = np.empty(0)
        self.reservoir = np.empty(0)
        """Each node's change in degree since it last started walks."""
        return self._follow(history, 0)

    def extend(self, history: History) -> np.ndarray:
        return self._follow(history, min(self.history.steps, history.steps - 1))

    def _follow(self, history: History, first: int) -> np.ndarray:
        self.vectors = self.vectors.grown(history.n, self.rng)
        self.degree, self.reservoir = (
            np.pad(known, (0, history.n - len(known))) for known in (self.degree, self.reservoir)
        )
        links = history.links
        for step in np.unique(links.step[links.step >= first]):
            so_far = links[: np.searchsorted(links.step, step + 1)]
            graph = history.matrix(so_far.pairs, so_far.weight)
            starts = self.rng.permutation(np.repeat(self.select(graph), self.params.walks))
            self.vectors = learn_from_walks(graph, self.params, self.rng, self.vectors, starts)
        return faded(self.vectors.inputs, history, self.params.fade)

    def select(self, graph: sp.csr_array) -> np.ndarray:
        """The nodes that have their first link, and one from each of alpha x nodes parts."""
        before, self.degree = self.degree, np.diff(graph.indptr)
        self.reservoir += self.degree - before
        linked = np.flatnonzero(self.degree)
        score = self.reservoir / np.maximum(before, 1) * (before > 0)
        part = partition(graph[linked][:, linked], max(1, int(self.params.alpha * len(linked))))
        spread = linked[representatives(part, score[linked], self.rng)]
        chosen = np.union1d(spread, linked[before[linked] == 0])
        self.reservoir[chosen] = 0
        return chosen
