"""DAGRL's GCN baseline."""

from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from linkcast.graph.history import History
from linkcast.models.dagrl import Stack
from linkcast.models.pair_network import PairNetworkModel, PairNetworkParams
from linkcast.nn.sparse import balanced, to_sparse, with_loops


class GCN(PairNetworkModel[PairNetworkParams]):
    Params = PairNetworkParams
    citation = "Kipf and Welling 2017"

    def encoder(self, inputs: int) -> nn.Module:
        p = self.params
        return Stack(lambda size: GCNConv(size, p.width, normalize=False), inputs, p.layers, p)

    def messages(self, history: History) -> Tensor:
        return to_sparse(balanced(with_loops(history.adjacency())), self.device)
