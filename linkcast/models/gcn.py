"""DAGRL's GCN baseline."""

import scipy.sparse as sp
import torch
from torch import nn

from linkcast.models.dagrl import Stack
from linkcast.models.pair_network import PairNetworkModel, PairNetworkParams
from linkcast.nn.ops import Edges
from linkcast.nn.pyg import GCNLayer
from linkcast.nn.sampling import to_edges
from linkcast.nn.sparse import balanced, with_loops


class GCN(PairNetworkModel[PairNetworkParams]):
    Params = PairNetworkParams
    citation = "Kipf and Welling 2017"

    def encoder(self, inputs: int) -> nn.Module:
        p = self.params
        return Stack(lambda size: GCNLayer(size, p.width), inputs, p.layers, p)

    def messages(self, graph: sp.csr_array, device: torch.device) -> Edges:
        return to_edges(balanced(with_loops(graph)), device)
