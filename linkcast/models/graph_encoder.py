"""Embeddings from a network on the cumulative weighted graph, which rebuilds that graph's links."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
import scipy.sparse as sp
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from linkcast.features.content import node_content
from linkcast.graph.auc import auc
from linkcast.graph.history import History
from linkcast.graph.matrices import damp
from linkcast.graph.pairs import Labelled, lookup
from linkcast.models.embedding import EmbeddingModel
from linkcast.nn.dense import linear
from linkcast.nn.device import choose_device, repeatable, seed_torch
from linkcast.nn.layers import drop, grown, node_table, pair_dot, xavier
from linkcast.nn.loop import train
from linkcast.nn.run import Dropout, TrainingParams
from linkcast.nn.sampling import LinkExamples, link_loss, to_tensor
from linkcast.nn.weights import weights_of


class EncoderParams(TrainingParams):
    lr: PositiveFloat = 0.01
    dim: PositiveInt = 128
    layers: PositiveInt = 2
    dropout: Dropout = 0.2
    text: bool = True
    """False learns a table in place of the text and attributes."""
    update_share: NonNegativeFloat = 0.25
    """Training goes on over a longer history for this share of the epochs it had needed."""
    update_rate: PositiveFloat = 0.2
    """It does so at this share of `lr`. At the full rate a new optimiser leaves the old space."""


EP = TypeVar("EP", bound=EncoderParams)


class Encoder(nn.Module):
    """Maps (x, what `prepare` returned) to a row per node. Both are `dim` wide."""

    fixed = True
    """Whether every training step is the same work, as `steps.Replayed` needs."""

    @abstractmethod
    def prepare(self, graph: sp.csr_array, device: torch.device) -> Any:
        """The weighted graph in the form that `forward` reads."""

    def forward_with_penalty(self, x: Tensor, graph: Any) -> tuple[Tensor, Tensor | float]:
        """The output, and a term of the encoder's own to add to the loss."""
        return self(x, graph), 0.0


class Layered(Encoder):
    """`params.layers` like layers, with an activation and dropout between them."""

    def __init__(self, params: Any) -> None:
        super().__init__()
        self.layers = nn.ModuleList(self.layer(params) for _ in range(params.layers))
        self.dropout = params.dropout

    @abstractmethod
    def layer(self, params: Any) -> nn.Module: ...

    def activation(self, x: Tensor) -> Tensor:
        return x.relu()

    def forward(self, x: Tensor, graph: Any) -> Tensor:
        first, *others = self.layers
        x = first(x, graph)
        for layer in others:
            x = layer(drop(self.activation(x), self.dropout, self.training), graph)
        return x


class EncoderNetwork(nn.Module):
    """Without content the input is one-hot, so its projection is a table with a row per node."""

    def __init__(self, projection: nn.Parameter, encoder: Encoder, params: EncoderParams) -> None:
        super().__init__()
        self.projection, self.encoder = projection, encoder
        self.dropout = params.dropout
        self.best_epoch = 0

    def forward(self, content: Tensor | None, graph: Any) -> tuple[Tensor, Tensor | float]:
        x = self.projection if content is None else linear(content, self.projection.T)
        return self.encoder.forward_with_penalty(drop(x, self.dropout, self.training), graph)


class EncoderModel(EmbeddingModel[EP]):
    """Training stops by the validation AUC of the inner product."""

    network: EncoderNetwork

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"text"} if self.params.text else ())

    def objective(self, history: History) -> Callable[[Tensor], Tensor]:
        """The loss of a vector per node: cross-entropy of z_u . z_v, links counting by weight."""
        examples = LinkExamples(history, self.device)
        worth = lookup(damp(history.adjacency(weighted=True)), history.pairs)
        weighting = to_tensor(worth / max(worth.mean(), 1e-30), self.device)

        def loss(z: Tensor) -> Tensor:
            negatives, weights = examples.negatives(len(worth))
            pairs = torch.cat([examples.positives, negatives], dim=1)
            return link_loss(pair_dot(z, pairs), weights, weighting)

        return loss

    def learn(
        self, encoder: Callable[[], Encoder], history: History, validation: Labelled
    ) -> np.ndarray:
        """Train a new network around `encoder()`, and return its vectors."""
        self.device = choose_device(self.run.device)
        content = node_content(history) if self.params.text else None
        self.uses_content = content is not None
        seed_torch(self.run.seed)
        dim = self.params.dim
        first = node_table(history.n, dim) if content is None else xavier(content.shape[1], dim)
        self.network = EncoderNetwork(first, encoder(), self.params).to(self.device)
        return self._train(history, content, validation, self.params)

    def extend(self, history: History) -> np.ndarray:
        content = node_content(history) if self.uses_content else None
        if content is None:
            seed_torch(self.run.seed + 1)
            self.network.projection = grown(self.network.projection, history.n)
        p = self.params
        gently = {
            "epochs": round(self.network.best_epoch * p.update_share),
            "lr": p.lr * p.update_rate,
        }
        return self._train(history, content, None, p.model_copy(update=gently))

    def _train(
        self, history: History, content: np.ndarray | None, validation: Labelled | None, params: EP
    ) -> np.ndarray:
        network, objective = self.network, self.objective(history)
        x = None if content is None else to_tensor(content, self.device)
        graph = network.encoder.prepare(damp(history.adjacency(weighted=True)), self.device)

        def losses(_: np.random.Generator) -> Iterator[Tensor]:
            z, penalty = network(x, graph)
            yield objective(z) + penalty

        def validate() -> float:
            assert validation is not None
            dots = pair_dot(network(x, graph)[0], to_tensor(validation.pairs, self.device))
            return auc(validation.labels, dots.cpu().numpy())

        check = validate if validation else None
        network.best_epoch = train(
            network, losses, params, self.run, check, fixed=network.encoder.fixed
        )
        self.weights = weights_of(network)
        with torch.no_grad(), repeatable(self.device):
            return network(x, graph)[0].cpu().numpy()
