"""PyG's GCN and GraphSAGE layers, with the sum over neighbours taken by the fused operation.

They read `Edges` whose values are already normalised. torch's sparse product would sort the
matrix again for each gradient, and on a GPU it adds up in no fixed order.
"""

import warnings
from typing import Any

from torch import Tensor
from torch_geometric.nn import GCNConv, SAGEConv

from linkcast.nn.ops import Edges, neighbour_sum

# PyG suggests an extension that needs a compiler, whenever GraphSAGE pools on a GPU.
warnings.filterwarnings("ignore", ".*can be accelerated via the 'torch-scatter' package")


class GCNLayer(GCNConv):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__(inputs, width, normalize=False)

    def propagate(self, edges: Edges, x: Tensor, **_: Any) -> Tensor:
        return neighbour_sum(edges, x)


class SAGELayer(SAGEConv):
    def propagate(self, edges: Edges, x: tuple[Tensor, Tensor], **_: Any) -> Tensor:
        return neighbour_sum(edges, x[0])
