"""DAGRL's recipe around any encoder: Node2Vec inputs, an MLP on the pair, cross-entropy."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from linkcast.graph.auc import auc
from linkcast.graph.history import History
from linkcast.graph.pairs import Labelled, Pairs
from linkcast.models.base import Model, State
from linkcast.nn.device import choose_device
from linkcast.nn.layers import PairMLP, drop
from linkcast.nn.loop import train
from linkcast.nn.ops import Edges
from linkcast.nn.run import Dropout, TrainingParams
from linkcast.nn.sampling import LinkExamples, link_loss, to_edges, to_tensor
from linkcast.nn.weights import load_weights, weights_of

PAIRS_AT_ONCE = 500_000


class PairNetworkParams(TrainingParams):
    width: PositiveInt = 128
    layers: PositiveInt = 2
    dropout: Dropout = 0.2
    """On the inputs and between layers."""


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

    def fit(self, history: History, validation: Labelled) -> None:
        self.history, self.device = history, choose_device(self.run.device)
        x, edges = self._inputs(history)
        torch.manual_seed(self.run.seed)
        self.network = PairNetwork(self.encoder(x.shape[1]), self.params, not history.directed)
        self.network.to(self.device)
        examples = LinkExamples(history, self.device)
        checks = to_tensor(validation.pairs, self.device)

        def losses(_: np.random.Generator) -> Iterator[Tensor]:
            negatives, weights = examples.negatives(examples.positives.shape[1])
            pairs = torch.cat([examples.positives, negatives], dim=1)
            yield link_loss(self.network.decoder(self.network(x, edges), pairs), weights)

        def validate() -> float:
            logits = self.network.decoder(self.network(x, edges), checks)
            return auc(validation.labels, logits.cpu().numpy())

        train(self.network, losses, self.params, self.run, validate if validation else None)
        self.update(history)

    def messages(self, history: History) -> Any:
        """The graph in the form that the encoder reads."""
        return to_edges(history.adjacency(), self.device)

    def _inputs(self, history: History) -> tuple[Tensor, Any]:
        assert history.node2vec is not None
        return to_tensor(history.node2vec, self.device), self.messages(history)

    @torch.no_grad()
    def update(self, history: History) -> None:
        z = self.network(*self._inputs(history)).cpu().numpy()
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
