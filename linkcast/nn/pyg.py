"""PyG's GCN and GraphSAGE layers. PyG takes seconds to import, so only building one does that.

Their sum over neighbours is the fused one, on `Edges` whose values are already normalised. torch's
sparse product would sort the matrix again for each gradient, and on a GPU adds in no fixed order.
"""

import warnings
from functools import cache
from typing import Any

from torch import Tensor, nn

from linkcast.nn.ops import Edges, neighbour_sum


def gcn_layer(inputs: int, width: int) -> nn.Module:
    return _fused("GCNConv")(inputs, width, normalize=False)


def sage_layer(inputs: int, width: int, **options: bool) -> nn.Module:
    return _fused("SAGEConv")(inputs, width, **options)


def sage_pooling_layer(inputs: int, width: int) -> nn.Module:
    """A maximum is no sum, so this one reads PyG's own forms of a graph."""
    from torch_geometric.nn import SAGEConv

    # On a GPU, PyG suggests an extension that needs a compiler.
    warnings.filterwarnings("ignore", ".*can be accelerated via the 'torch-scatter' package")
    return SAGEConv(inputs, width, aggr="max", project=True, bias=False)


@cache
def _fused(name: str) -> type:
    import torch_geometric.nn

    def propagate(_: nn.Module, edges: Edges, x: Any, **__: Any) -> Tensor:
        return neighbour_sum(edges, x[0] if isinstance(x, tuple) else x)

    return type(f"Fused{name}", (getattr(torch_geometric.nn, name),), {"propagate": propagate})
