"""DAGRL's baselines: each encoder against PyG or a dense formula."""

import numpy as np
import pytest
import torch
from torch_geometric.nn import GATConv, GCNConv, SAGEConv

from linkcast.nn.ops import Edges
from linkcast.nn.sampling import to_edges
from tests.models.fitting import CPU, model_of, random_history

HISTORY = random_history()
INDEX = to_edges(HISTORY.adjacency(), CPU).index


def encode(name, **params):
    """A one-layer encoder, its input and its output."""
    model = model_of(name, width=8, layers=1, **params)
    torch.manual_seed(0)
    encoder, x = model.encoder(5).eval(), torch.randn(HISTORY.n, 5, requires_grad=True)
    return encoder, x, encoder(x, model.messages(HISTORY.adjacency(), CPU))


def assert_same_function(x, ours, theirs):
    torch.testing.assert_close(ours, theirs)
    grads = [torch.autograd.grad(out.square().sum(), x)[0] for out in (ours, theirs)]
    torch.testing.assert_close(*grads)


@pytest.mark.parametrize(
    ("name", "params", "stock"),
    [("gcn", {}, GCNConv), ("graphsage", {"objective": "links"}, SAGEConv)],
)
def test_the_prepared_matrix_gives_what_the_stock_layer_gives(name, params, stock):
    encoder, x, out = encode(name, **params)
    layer = stock(5, 8)
    layer.load_state_dict(encoder.layers[0].state_dict())
    assert_same_function(x, out, layer(x, INDEX))


def test_gat_equals_pyg():
    encoder, x, out = encode("gat", heads=2)
    ours, layer = encoder.layers[0], GATConv(5, 4, heads=2)
    weights = {
        "lin.weight": ours.weight.T,
        "att_src": ours.attention.sender[None],
        "att_dst": ours.attention.receiver[None],
        "bias": ours.bias,
    }
    layer.load_state_dict(weights)
    assert_same_function(x, out, layer(x, INDEX))


def test_dagnn_gates_each_hop():
    encoder, x, out = encode("dagnn", hops=3)
    looped = HISTORY.adjacency().toarray() + np.eye(HISTORY.n)
    step = torch.tensor(looped / np.sqrt(np.outer(looped.sum(0), looped.sum(0)))).float()
    hops = [step.matrix_power(k) @ encoder.mlp.layers[0](x) for k in range(4)]
    assert_same_function(x, out, sum(encoder.retain(h).sigmoid() * h for h in hops))


@pytest.mark.parametrize(("name", "counts"), [("gin", True), ("gat", False), ("gatv2", False)])
def test_only_gin_counts_neighbours_that_look_alike(name, counts):
    encoder, _, _ = encode(name)
    out = encoder(torch.ones(HISTORY.n, 5), to_edges(HISTORY.adjacency(), CPU))
    assert (out.std(dim=0).max() > 1e-3) == counts


@pytest.mark.parametrize(("name", "dynamic"), [("gatv2", True), ("gat", False)])
def test_only_in_gatv2_does_the_ranking_of_neighbours_depend_on_who_asks(name, dynamic):
    torch.manual_seed(0)
    layer = model_of(name, width=32, layers=1, heads=1).encoder(32).eval().layers[0]
    keys, askers, x = torch.arange(8), torch.arange(8, 108), torch.randn(108, 32)
    out = layer(x, Edges(askers.repeat_interleave(8), keys.repeat(100), 108))
    sent = layer(x, Edges(keys[:0], keys[:0], 108))
    # Each asker's output is a mix of what the keys and the asker itself send.
    basis = torch.cat([sent[keys].T.expand(100, -1, -1), sent[askers, :, None]], dim=2)
    shares = torch.linalg.lstsq(basis, out[askers, :, None]).solution[:, :8, 0]
    assert (len(shares.argsort(dim=1).unique(dim=0)) > 1) == dynamic
