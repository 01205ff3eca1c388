"""GraphSAGE, as each paper uses it: unsupervised on walks (DADSAT), or on links (DAGRL)."""

import warnings
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import scipy.sparse as sp
import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import normalize

from linkcast.graph.history import History
from linkcast.graph.matrices import averaging, with_loops
from linkcast.graph.pairs import Labelled
from linkcast.graph.walks import random_walks
from linkcast.models.dagrl import Stack
from linkcast.models.graph_encoder import EncoderModel, EncoderParams, Layered
from linkcast.models.pair_network import PairNetworkModel, PairNetworkParams
from linkcast.models.variants import Variants, best_variant
from linkcast.nn.ops import Edges
from linkcast.nn.pyg import sage_layer, sage_pooling_layer
from linkcast.nn.run import Run
from linkcast.nn.sampling import to_edges, to_tensor
from linkcast.nn.walk_loss import WalkLoss, WalkLossParams


class LinkSAGEParams(PairNetworkParams):
    objective: Literal["links"] = "links"


class LinkSAGE(PairNetworkModel[LinkSAGEParams]):
    """The mean aggregator in DAGRL's recipe."""

    Params = LinkSAGEParams
    citation = "Hamilton, Ying and Leskovec 2017"

    def encoder(self, inputs: int) -> nn.Module:
        p = self.params
        return Stack(lambda size: sage_layer(size, p.width), inputs, p.layers, p)

    def messages(self, graph: sp.csr_array, device: torch.device) -> Edges:
        return to_edges(averaging(graph), device)


class GraphSAGEParams(EncoderParams, WalkLossParams):
    objective: Literal["walks", "links"] = "walks"
    """`links` is DAGRL's baseline, which takes DAGRL's params in place of all of these."""
    aggregators: Variants[Literal["gcn", "mean", "max", "lstm"]] = ("gcn", "mean", "max", "lstm")
    """Each is trained, and the best on validation is kept; without validation links, the first."""
    lstm_samples: PositiveInt = 10
    """The neighbours that the LSTM reads."""
    lstm_dim: PositiveInt = 32
    temperature: PositiveFloat = 0.3
    """The loss divides the cosine of two vectors by this. The paper's is 1."""
    negative_weight: PositiveFloat = 0.3
    lr: PositiveFloat = 0.005
    epochs: PositiveInt = 60
    patience: PositiveInt = 15
    window: PositiveInt = 5

    @classmethod
    def parse(cls, values: Any, where: str) -> Any:
        if isinstance(values, dict) and values.get("objective") == "links":
            return LinkSAGEParams.parse(values, where)
        return super().parse(values, where)


class Aggregator(Layered):
    """The output has unit length."""

    def forward(self, x: Tensor, graph: Any) -> Tensor:
        return normalize(super().forward(x, graph))


class Convolving(Aggregator):
    """out_i = W mean(x_j : j is i or a neighbour)"""

    def layer(self, params: GraphSAGEParams) -> nn.Module:
        return sage_layer(params.dim, params.dim, root_weight=False, bias=False)

    def prepare(self, graph: sp.csr_array, device: torch.device) -> Edges:
        return to_edges(averaging(with_loops(graph)), device)


class Averaging(Aggregator):
    """out_i = W_1 x_i + W_2 mean(x_j : j is a neighbour)"""

    def layer(self, params: GraphSAGEParams) -> nn.Module:
        return sage_layer(params.dim, params.dim, bias=False)

    def prepare(self, graph: sp.csr_array, device: torch.device) -> Edges:
        return to_edges(averaging(graph), device)


class Pooling(Aggregator):
    """out_i = W_1 x_i + W_2 max(ReLU(W_3 x_j) : j is a neighbour)"""

    def layer(self, params: GraphSAGEParams) -> nn.Module:
        return sage_pooling_layer(params.dim, params.dim)

    def prepare(self, graph: sp.csr_array, device: torch.device) -> Tensor:
        edges = to_edges(graph, device)
        if device.type != "cpu":  # torch has a sparse product with `max` on the CPU only
            return edges.index
        bounds, ones = to_tensor(graph.indptr, device), torch.ones(graph.nnz)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
            return torch.sparse_csr_tensor(bounds, edges.cols, ones, graph.shape)


class LSTMLayer(nn.Module):
    """out_i = W_1 x_i + W_2 LSTM(W_3 x_j : j in a sample of neighbours, drawn by weight)

    PyG's LSTM aggregator would pad every neighbourhood to the largest. Outside training the sample
    is always the same. A node without neighbours reads itself.
    """

    def __init__(self, params: GraphSAGEParams) -> None:
        super().__init__()
        dim, inner = params.dim, params.lstm_dim
        self.narrow, self.lstm = nn.Linear(dim, inner, bias=False), nn.LSTMCell(inner, inner)
        self.own, self.others = nn.Linear(dim, dim, bias=False), nn.Linear(inner, dim, bias=False)
        self.samples = params.lstm_samples

    def forward(self, x: Tensor, graph: sp.csr_array) -> Tensor:
        rng = np.random.default_rng(int(torch.randint(2**62, ())) if self.training else 0)
        drawn = random_walks(graph, np.tile(np.arange(len(x)), self.samples), 2, rng)[:, 1]
        sequences = self.narrow(x).index_select(0, to_tensor(drawn, x.device))
        first, *later = sequences.chunk(self.samples)
        state = self.lstm(first)
        for neighbours in later:
            state = self.lstm(neighbours, state)
        return self.own(x) + self.others(state[0])


class Reading(Aggregator):
    fixed = False

    def layer(self, params: GraphSAGEParams) -> nn.Module:
        return LSTMLayer(params)

    def prepare(self, graph: sp.csr_array, device: torch.device) -> sp.csr_array:
        return graph


AGGREGATORS: dict[str, Callable[[GraphSAGEParams], Aggregator]] = {
    "gcn": Convolving,
    "mean": Averaging,
    "max": Pooling,
    "lstm": Reading,
}


class GraphSAGE(EncoderModel[GraphSAGEParams]):
    """The unsupervised model. Given the params of `objective: links`, it makes a LinkSAGE."""

    Params = GraphSAGEParams
    citation = LinkSAGE.citation

    def __new__(cls, params: Any = None, run: Run | None = None) -> Any:
        return LinkSAGE(params, run) if isinstance(params, LinkSAGEParams) else super().__new__(cls)

    def objective(self, history: History) -> Callable[[Tensor], Tensor]:
        walks = WalkLoss(history.adjacency(weighted=True), self.params, self.rng, self.device)
        anchors = to_tensor(walks.anchors, self.device)
        scale = self.params.temperature**-0.5
        return lambda z: walks.loss(z * scale, walks.draw(anchors))

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        def attempt(name: str) -> tuple[np.ndarray, tuple]:
            z = self.learn(lambda: AGGREGATORS[name](self.params), history, validation)
            return z, (self.network, self.weights, self.run.curve)

        z, kept = best_variant(self, self.params.aggregators, attempt, validation)
        self.network, self.weights, self.run.curve = kept
        return z
