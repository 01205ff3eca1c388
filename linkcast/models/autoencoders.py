"""Graph autoencoders: a GCN or GAT encoder, and the inner product as the decoder."""

from typing import Self

import numpy as np
import scipy.sparse as sp
import torch
from pydantic import PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn.functional import elu

from linkcast.graph.history import History
from linkcast.graph.matrices import balanced, with_loops
from linkcast.graph.pairs import Labelled
from linkcast.models.graph_encoder import EncoderModel, EncoderParams, Layered
from linkcast.nn.gat import GAT
from linkcast.nn.ops import Edges
from linkcast.nn.pyg import gcn_layer
from linkcast.nn.sampling import to_edges


class GCNEncoder(Layered):
    def layer(self, params: EncoderParams) -> nn.Module:
        return gcn_layer(params.dim, params.dim)

    def prepare(self, graph: sp.csr_array, device: torch.device) -> Edges:
        return to_edges(balanced(with_loops(graph)), device)


class GCNAutoencoder(EncoderModel[EncoderParams]):
    Params = EncoderParams
    citation = "Kipf and Welling 2016"

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        return self.learn(lambda: GCNEncoder(self.params), history, validation)


class GATAutoencoderParams(EncoderParams):
    heads: PositiveInt = 8

    @model_validator(mode="after")
    def _heads_divide_dim(self) -> Self:
        if self.dim % self.heads:
            raise ValueError(f"`heads` ({self.heads}) must divide `dim` ({self.dim})")
        return self


class GATEncoder(Layered):
    def activation(self, x: Tensor) -> Tensor:
        return elu(x)

    def layer(self, params: GATAutoencoderParams) -> nn.Module:
        return GAT(params.dim, params.dim, params.heads)

    def prepare(self, graph: sp.csr_array, device: torch.device) -> Edges:
        return to_edges(graph, device)


class GATAutoencoder(EncoderModel[GATAutoencoderParams]):
    Params = GATAutoencoderParams
    citation = "Veličković et al. 2018, as an autoencoder after Sankar et al. 2020"

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        return self.learn(lambda: GATEncoder(self.params), history, validation)
