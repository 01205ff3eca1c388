"""DAGRL and DADSAT on stock PyG and torch layers, sharing the weights of linkcast's networks."""

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, elu, leaky_relu, scaled_dot_product_attention
from torch_geometric.nn import GATv2Conv, GINConv, MessagePassing
from torch_geometric.utils import softmax

from linkcast.models.dadsat import sinusoids
from linkcast.nn.dense import Linear


def _with_stock_products(network: nn.Module) -> nn.Module:
    for module in network.modules():
        if isinstance(module, Linear):
            module.__class__ = nn.Linear
    return network


class StockDAGRL(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        network = _with_stock_products(network)
        self.fusion, self.decoder, self.rate = network.encoder, network.decoder, network.dropout
        self.views = nn.ModuleList(
            nn.ModuleList(map(convert, view.layers))
            for convert, view in zip((_gatv2, _gin), self.fusion.views, strict=True)
        )

    def forward(self, x: Tensor, edge_index: Tensor, pairs: Tensor) -> Tensor:
        x, views = dropout(x, self.rate, self.training), []
        for layers in self.views:
            h = layers[0](x, edge_index)
            for layer in layers[1:]:
                h = layer(dropout(elu(h), self.rate, self.training), edge_index)
            views.append(h)
        h = torch.stack(views)
        z = ((self.fusion.project(h).tanh() @ self.fusion.query).softmax(0) * h).sum(0)
        first, second = self.decoder.first, self.decoder.second
        wide = torch.cat([first.weight, second.weight], dim=1)
        u, v = z.index_select(0, pairs[0]), z.index_select(0, pairs[1])
        hidden = [
            nn.functional.linear(torch.cat(ends, 1), wide, first.bias) for ends in ((u, v), (v, u))
        ]
        return (self.decoder.out(hidden[0].relu()) + self.decoder.out(hidden[1].relu()))[:, 0] / 2


def _gatv2(layer: nn.Module) -> nn.Module:
    heads, channels = layer.attention.shape
    conv = GATv2Conv(layer.sender.in_features, channels, heads)
    conv.lin_l, conv.lin_r, conv.bias = layer.sender, layer.receiver, layer.bias
    conv.att = nn.Parameter(layer.attention.detach()[None])
    return conv


def _gin(layer: nn.Module) -> nn.Module:
    conv = GINConv(nn.Identity(), train_eps=True)
    conv.nn, conv.eps = layer.mlp, layer.eps
    return conv


class _WeightedAttention(MessagePassing):
    """PyG's GATConv cannot multiply its scores by edge weights; this is its code path with that."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__(node_dim=0)
        self.layer = layer

    def forward(self, x: Tensor, edge_index: Tensor, weight: Tensor) -> Tensor:
        x = x.view(len(x), *self.layer.sender.shape)
        raw = (x * self.layer.sender).sum(-1)[edge_index[0]]
        raw = raw + (x * self.layer.receiver).sum(-1)[edge_index[1]]
        alpha = softmax(leaky_relu(weight[:, None] * raw, 0.2), edge_index[1], num_nodes=len(x))
        alpha = dropout(alpha, self.layer.dropout, self.training)
        return self.propagate(edge_index, x=x, alpha=alpha).flatten(1)

    def message(self, x_j: Tensor, alpha: Tensor) -> Tensor:
        return alpha.unsqueeze(-1) * x_j


class StockDADSAT(nn.Module):
    """Structural attention a snapshot at a time on its linked nodes, then torch's attention on
    a (nodes, steps, width) tensor."""

    def __init__(self, network: nn.Module, graph, node: Tensor) -> None:
        super().__init__()
        self.network, self.graph, self.node = _with_stock_products(network), graph, node
        self.layers = nn.ModuleList(map(_WeightedAttention, network.structural.layers))
        self.snapshots = []
        for step in graph.step.unique():
            tokens = (graph.step == step).nonzero()[:, 0]
            own = graph.step[graph.structure.rows] == step
            edges = graph.structure.index[:, own] - tokens[0]
            self.snapshots.append((graph.inputs[tokens], edges, graph.structure.values[own]))
        self.slot = graph.step.unique(return_inverse=True)[1]
        present = torch.zeros(
            int(node.max()) + 1, len(self.snapshots), dtype=bool, device=node.device
        )
        present[node, self.slot] = True
        causal = torch.ones_like(present[:1].expand(present.shape[1], -1)).tril()
        self.mask = ((present[:, None] & causal) | torch.diag(causal[:, 0]))[:, None]

    def forward(self) -> Tensor:
        network, outputs = self.network, []
        block = network.structural
        for x, edges, weights in self.snapshots:
            for projection, layer in zip(block.projections, self.layers, strict=True):
                x = x @ projection if x.is_floating_point() else projection[x] * block.table_gain
                x = elu(layer(dropout(x, block.dropout, self.training), edges, weights))
            outputs.append(x)
        c = torch.cat(outputs)
        c = c + sinusoids(self.graph.step, c.shape[1])
        h = c.new_zeros(len(self.mask), len(outputs), c.shape[1]).index_put(
            (self.node, self.slot), c
        )
        for layer in network.temporal:
            q, k, v = (
                (h @ weight).unflatten(2, (layer.heads, -1)).transpose(1, 2)
                for weight in (layer.query, layer.key, layer.value)
            )
            rate = layer.dropout * self.training
            h = scaled_dot_product_attention(q, k, v, self.mask, rate).transpose(1, 2).flatten(2)
        return network.feed_forward(network.skip(c, h[self.node, self.slot]))


def walk_loss(z: Tensor, drawn: Tensor, params) -> Tensor:
    anchors, others = drawn[:, :1], drawn[:, 1:]
    dots = (nn.functional.embedding(anchors, z) * nn.functional.embedding(others, z)).sum(-1)
    valid, split = others != anchors, params.contexts
    positive = (nn.functional.softplus(-dots[:, :split]) * valid[:, :split]).mean()
    negative = (nn.functional.softplus(dots[:, split:]) * valid[:, split:]).mean()
    return positive + params.negative_weight * negative
