"""DAGRL's GCN baseline."""

import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from linkcast.models.dagrl import Stack
from linkcast.models.pair_network import PairNetworkModel, PairNetworkParams
from linkcast.nn.sparse import balanced, to_sparse, with_loops


class GCN(PairNetworkModel[PairNetworkParams]):
    Params = PairNetworkParams
    citation = "Kipf and Welling 2017"

    def encoder(self, inputs: int) -> nn.Module:
        p = self.params
        return Stack(lambda size: GCNConv(size, p.width, normalize=False), inputs, p.layers, p)

    def messages(self, graph: sp.csr_array, device: torch.device) -> Tensor:
        return to_sparse(balanced(with_loops(graph)), device)
