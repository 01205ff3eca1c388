"""DeepWalk and Node2Vec: skip-gram over random walks on the cumulative weighted graph."""

from itertools import product
from math import ceil
from typing import Annotated, TypeVar

import numpy as np
from pydantic import Field, NonNegativeFloat

from linkcast.features.node2vec import learn_from_walks
from linkcast.features.settings import Node2VecSettings, WalkSettings
from linkcast.features.skipgram import SkipGram
from linkcast.graph.history import History
from linkcast.graph.pairs import Labelled
from linkcast.models.embedding import EmbeddingModel
from linkcast.models.variants import Variants, best_variant


class DeepWalkParams(WalkSettings):
    update_share: NonNegativeFloat = 0.3
    """Training goes on over a longer history with this share of `walks`."""


Bias = Annotated[float, Field(ge=0.01, le=100)]


class Node2VecParams(DeepWalkParams):
    p: Variants[Bias] = (0.5, 2.0)
    q: Variants[Bias] = (0.5, 2.0)
    """Each p is tried with each q. Without validation links the first of each is taken."""


WP = TypeVar("WP", bound=DeepWalkParams)


class WalkModel(EmbeddingModel[WP]):
    settings: WalkSettings
    vectors: SkipGram

    def extend(self, history: History) -> np.ndarray:
        graph, walks = history.adjacency(weighted=True), self.params.walks
        self.vectors = self.vectors.grown(history.n, self.rng)
        if walks := ceil(walks * self.params.update_share):
            settings = self.settings.model_copy(update={"walks": walks})
            self.vectors = learn_from_walks(graph, settings, self.rng, self.vectors)
        return self.vectors.inputs


class DeepWalk(WalkModel[DeepWalkParams]):
    Params = DeepWalkParams
    citation = "Perozzi, Al-Rfou and Skiena 2014"
    validates = False

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        self.settings = self.params
        self.vectors = learn_from_walks(history.adjacency(weighted=True), self.settings, self.rng)
        return self.vectors.inputs


class Node2Vec(WalkModel[Node2VecParams]):
    Params = Node2VecParams
    citation = "Grover and Leskovec 2016"

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        graph = history.adjacency(weighted=True)
        shared = self.params.model_dump(include=set(WalkSettings.model_fields))

        def attempt(bias: tuple[float, ...]) -> tuple[np.ndarray, tuple[WalkSettings, SkipGram]]:
            settings = Node2VecSettings(**shared, p=bias[0], q=bias[1])
            vectors = learn_from_walks(graph, settings, self.rng)
            return vectors.inputs, (settings, vectors)

        grid = list(product(self.params.p, self.params.q))
        z, (self.settings, self.vectors) = best_variant(self, grid, attempt, validation)
        return z
