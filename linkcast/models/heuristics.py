"""Fixed formulas on the graph: the yardsticks for every learned model.

Neighbourhoods ignore direction. A bipartite pair has no common neighbour, so there the paths
have three steps in place of two.
"""

from abc import abstractmethod
from typing import Annotated

import numpy as np
import scipy.sparse as sp
from pydantic import Field, NonNegativeFloat

from linkcast.features.paths import Chain, Hop
from linkcast.graph.history import History
from linkcast.graph.matrices import inverse, scale_rows
from linkcast.graph.pairs import Labelled, Pairs, lookup
from linkcast.models.base import Model, P, State
from linkcast.settings import Settings


class Heuristic(Model[P]):
    heuristic = True
    validates = False

    @abstractmethod
    def prepare(self, history: History) -> None: ...

    def fit(self, history: History, validation: Labelled) -> None:
        self.update(history)

    def restore(self, history: History, state: State) -> None:
        self.update(history)

    def update(self, history: History) -> None:
        self.history = history
        self.prepare(history)


def _through_neighbours(graph: sp.csr_array, worth: np.ndarray, bipartite: bool) -> Chain:
    """Shortest paths that are not links, each counting the `worth` of the nodes that it passes."""
    onward = Hop.of(scale_rows(graph, worth))
    return Chain([Hop.of(graph), *[onward] * (1 + bipartite)])


class CommonNeighbors(Heuristic[Settings]):
    citation = "Newman 2001"

    def worth(self, degree: np.ndarray) -> np.ndarray:
        return np.ones(len(degree))

    def prepare(self, history: History) -> None:
        graph = history.adjacency()
        self.paths = _through_neighbours(graph, self.worth(graph.sum(axis=1)), history.bipartite)

    def score(self, pairs: Pairs) -> np.ndarray:
        return self.paths.at(pairs)[:, -1, 0]


class AdamicAdar(CommonNeighbors):
    citation = "Adamic and Adar 2003"

    def worth(self, degree: np.ndarray) -> np.ndarray:
        return inverse(np.log(np.maximum(degree, 1)))


class ResourceAllocation(CommonNeighbors):
    citation = "Zhou, Lü and Zhang 2009"

    def worth(self, degree: np.ndarray) -> np.ndarray:
        return inverse(degree)


class KatzParams(Settings):
    beta: Annotated[float, Field(gt=0, lt=1)] = 0.005
    length: int = Field(default=4, ge=2, le=10)
    """The longest walk that is counted."""


class Katz(Heuristic[KatzParams]):
    """The sum over l of beta^l times the number of walks of length l."""

    Params = KatzParams
    citation = "Katz 1953"

    def prepare(self, history: History) -> None:
        self.graph = history.adjacency()
        self.walks = Chain([Hop.of(self.graph)] * self.params.length)

    def score(self, pairs: Pairs) -> np.ndarray:
        counts = np.column_stack([lookup(self.graph, pairs), self.walks.at(pairs)[:, :, 0]])
        return (counts * self.params.beta ** np.arange(1, self.params.length + 1)).sum(axis=1)


class EdgeBank(Heuristic[Settings]):
    """1 for a pair that was ever linked, else 0. On static data it is at chance by design."""

    citation = "Poursafaei et al. 2022"

    def prepare(self, history: History) -> None:
        self.graph = history.adjacency(symmetric=False)

    def score(self, pairs: Pairs) -> np.ndarray:
        return lookup(self.graph, pairs)

    def score_all(self, sources: np.ndarray) -> np.ndarray:
        return self.graph[sources].toarray()


class RecencyParams(Settings):
    decay: Annotated[float, Field(gt=0, le=1)] = 0.5
    """What is left of a link's count one window later."""
    neighbours: NonNegativeFloat = 0.1
    """The weight of resource allocation beside the count."""


class Recency(Heuristic[RecencyParams]):
    """A pair's decayed count, plus resource allocation on the decayed counts."""

    Params = RecencyParams

    def prepare(self, history: History) -> None:
        links = history.links
        age = history.steps - 1 - links.step
        counts = links.count * np.maximum(self.params.decay**age, 1e-12)
        self.direct = history.matrix(links.pairs, counts, symmetric=False)
        graph = history.matrix(links.pairs, counts)
        self.paths = _through_neighbours(graph, inverse(graph.sum(axis=1)), history.bipartite)

    def score(self, pairs: Pairs) -> np.ndarray:
        shared = self.paths.at(pairs)[:, -1, 0]
        return lookup(self.direct, pairs) + self.params.neighbours * shared
