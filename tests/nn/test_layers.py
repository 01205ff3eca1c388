"""Fused layers against PyG's and torch's, for values and gradients."""

import pytest
import torch
from torch_geometric.nn import GATv2Conv, GINConv

from linkcast.nn import layers, ops
from linkcast.nn.ops import Edges

N, INPUTS, WIDTH, HEADS = 30, 7, 12, 3


@pytest.fixture(params=["kernels", "portable"])
def graph(request, monkeypatch):
    """Some nodes have no edges. `portable` is what a GPU without Triton runs."""
    if request.param == "portable":
        monkeypatch.setattr(ops, "fused", lambda _: False)
    torch.manual_seed(0)
    rows, cols = torch.randint(N - 3, (2, 120))
    return torch.randn(N, INPUTS, requires_grad=True), Edges(
        rows[rows != cols], cols[rows != cols], N
    )


def assert_same(ours, theirs, inputs):
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)
    push = torch.randn_like(ours)
    gradients = [
        torch.autograd.grad(out, inputs, push, retain_graph=True) for out in (ours, theirs)
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_gatv2(graph):
    x, edges = graph
    ours, theirs = layers.GATv2(INPUTS, WIDTH, HEADS), GATv2Conv(INPUTS, WIDTH // HEADS, HEADS)
    theirs.lin_l, theirs.lin_r, theirs.bias = ours.sender, ours.receiver, ours.bias
    expected = torch.func.functional_call(theirs, {"att": ours.attention[None]}, (x, edges.index))
    assert_same(ours(x, edges), expected, [x, *ours.parameters()])


def test_gin(graph):
    x, edges = graph
    ours = layers.GIN(INPUTS, WIDTH)
    theirs = GINConv(ours.mlp, train_eps=True)
    theirs.eps = ours.eps = torch.nn.Parameter(torch.tensor([0.3]))
    assert_same(ours(x, edges), theirs(x, edges.index), [x, *ours.parameters()])


def test_structural_attention(graph):
    _, edges = graph
    edges = Edges(*edges.looped.index.unique(dim=1).flip(0), N)
    x, weights = torch.randn(N, WIDTH, requires_grad=True), torch.rand(len(edges.rows)) + 0.5
    layer = layers.StructuralAttention(WIDTH, HEADS, 0.0)
    split = x.view(N, HEADS, -1)
    dense = torch.zeros(N, N).index_put((edges.rows, edges.cols), weights)[..., None]
    raw = (split * layer.receiver).sum(-1)[:, None] + (split * layer.sender).sum(-1)[None]
    scores = torch.nn.functional.leaky_relu(dense * raw, 0.2).masked_fill(dense == 0, -torch.inf)
    expected = torch.einsum("ijh,jhc->ihc", scores.softmax(1), split).flatten(1)
    assert_same(
        layer(x, Edges(edges.rows, edges.cols, N, weights)), expected, [x, *layer.parameters()]
    )


def test_causal_attention(graph):
    x, _ = graph
    layer = layers.DotProductAttention(INPUTS, WIDTH, HEADS, 0.0)
    q, k, v = ((x @ w).view(N, HEADS, -1).transpose(0, 1) for w in layer.parameters())
    expected = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    found = layer(x, Edges(*torch.tril_indices(N, N), N))
    assert_same(found, expected.transpose(0, 1).flatten(1), [x, *layer.parameters()])


@pytest.mark.parametrize("symmetric", [False, True])
def test_pair_mlp(graph, symmetric):
    z, edges = graph
    decoder = layers.PairMLP(INPUTS, symmetric)
    wide = torch.cat([decoder.first.weight, decoder.second.weight], dim=1)

    def mlp(u, v):
        return decoder.out((torch.cat([z[u], z[v]], 1) @ wide.T + decoder.first.bias).relu())[:, 0]

    u, v = edges.index
    expected = (mlp(u, v) + mlp(v, u)) / 2 if symmetric else mlp(u, v)
    assert_same(decoder(z, edges.index), expected, [z, *decoder.parameters()])


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = layers.drop(torch.ones(1001, 99), rate, True)
    assert float((dropped == 0).float().mean()) == pytest.approx(rate, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.01)
