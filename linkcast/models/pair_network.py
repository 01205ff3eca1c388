"""DAGRL's recipe around any encoder: Node2Vec inputs, an MLP on the pair, cross-entropy."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TypeVar

import numpy as np
import scipy.sparse as sp
import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from linkcast.graph.auc import auc
from linkcast.graph.history import History
from linkcast.graph.pairs import Labelled, Pairs
from linkcast.models.base import Model, State
from linkcast.nn.batches import around, induced, nodes_that_fit, on_device
from linkcast.nn.device import choose_device, seed_torch
from linkcast.nn.layers import PairMLP, drop
from linkcast.nn.loop import train
from linkcast.nn.ops import Edges
from linkcast.nn.run import Dropout, TrainingParams
from linkcast.nn.sampling import LinkExamples, link_loss, to_edges, to_tensor
from linkcast.nn.weights import load_weights, weights_of

PAIRS_AT_ONCE = 500_000
NODES_PER_LINK = 40
"""A sampled batch has this many nodes for each link that it learns from."""


class PairNetworkParams(TrainingParams):
    lr: PositiveFloat = 0.01
    width: PositiveInt = 64
    layers: PositiveInt = 1
    dropout: Dropout = 0.5
    """On the inputs and between layers."""
    max_nodes: PositiveInt | None = None
    """A larger graph trains in neighbour-sampled batches. By default, what fits the device."""


NP = TypeVar("NP", bound=PairNetworkParams)


class PairNetwork(nn.Module):
    def __init__(self, encoder: nn.Module, params: PairNetworkParams, symmetric: bool) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, PairMLP(params.width, symmetric)
        self.dropout = params.dropout

    def forward(self, x: Tensor, edges: Edges) -> Tensor:
        return self.encoder(drop(x, self.dropout, self.training), edges)


class PairNetworkModel(Model[NP]):
    """Sees the cumulative graph without weights. Messages pass both ways along every link."""

    @abstractmethod
    def encoder(self, inputs: int) -> nn.Module:
        """A module that maps (x, messages) to (nodes, params.width)."""

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"node2vec"})

    def messages(self, graph: sp.csr_array, device: torch.device) -> Edges:
        """The graph in the form that the encoder reads. In a sampled part of a graph, an entry
        is the number of neighbours that it stands for; otherwise it is 1."""
        return to_edges(graph, device)

    def fit(self, history: History, validation: Labelled) -> None:
        assert history.node2vec is not None
        p, graph = self.params, history.adjacency()
        self.device = choose_device(self.run.device)
        seed_torch(self.run.seed)
        encoder = self.encoder(history.node2vec.shape[1])
        self.network = PairNetwork(encoder, p, not history.directed).to(self.device)
        limit = p.max_nodes or nodes_that_fit(
            self.device,
            graph,
            per_node=(10 + 20 * p.layers) * p.width,
            per_edge=10 * p.layers * p.width,
        )
        self._whole = self.device if history.n <= limit else torch.device("cpu")
        inputs, checks = self._inputs(history), to_tensor(validation.pairs, self._whole)
        examples = LinkExamples(history, self._whole)

        def whole(_: np.random.Generator) -> Iterator[Tensor]:
            negatives, weights = examples.negatives(examples.positives.shape[1])
            yield self._loss(inputs, torch.cat([examples.positives, negatives], dim=1), weights)

        def sampled(rng: np.random.Generator) -> Iterator[Tensor]:
            size = max(1, limit // NODES_PER_LINK)
            for _ in range(-(-history.n // limit)):
                negatives, weights = examples.negatives(size)
                links = history.pairs[:, rng.integers(history.pairs.shape[1], size=size)]
                pairs = np.hstack([links, negatives.numpy()])
                nodes = around(graph, pairs, p.layers, limit, rng)
                part = (
                    inputs[0][nodes].to(self.device),
                    self.messages(induced(graph, nodes), self.device),
                )
                local = to_tensor(np.searchsorted(nodes, pairs), self.device)
                yield self._loss(part, local, weights.to(self.device))

        def validate() -> float:
            network = on_device(self.network, self._whole)
            return auc(validation.labels, network.decoder(network(*inputs), checks).cpu().numpy())

        losses, check = whole if history.n <= limit else sampled, validate if validation else None
        train(self.network, losses, p, self.run, check, fixed=losses is whole)
        self.update(history)

    def _loss(self, inputs: tuple[Tensor, Edges], pairs: Tensor, weights: Tensor) -> Tensor:
        return link_loss(self.network.decoder(self.network(*inputs), pairs), weights)

    def _inputs(self, history: History) -> tuple[Tensor, Edges]:
        assert history.node2vec is not None
        graph = self.messages(history.adjacency(), self._whole)
        return to_tensor(history.node2vec, self._whole), graph

    @torch.no_grad()
    def update(self, history: History) -> None:
        z = on_device(self.network, self._whole)(*self._inputs(history)).cpu().numpy()
        self.restore(history, {"z": z} | weights_of(self.network))

    @torch.no_grad()
    def restore(self, history: History, state: State) -> None:
        self.history, self._state = history, state
        self.device = choose_device(self.run.device)
        self._decoder = PairMLP(self.params.width, not history.directed)
        load_weights(self._decoder, state, "network.decoder.").to(self.device)
        self._halves = self._decoder.halves(to_tensor(state["z"], self.device))

    @torch.no_grad()
    def score(self, pairs: Pairs) -> np.ndarray:
        blocks = to_tensor(pairs, self.device).split(PAIRS_AT_ONCE, dim=1)
        return torch.cat([self._decoder.logits(self._halves, b) for b in blocks]).cpu().numpy()

    def embeddings(self) -> np.ndarray:
        return self._state["z"]

    def state(self) -> State:
        return self._state
