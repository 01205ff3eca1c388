"""Each fused operation and dense product against plain torch, for values and gradients."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from linkcast.nn import dense, ops, tiles
from linkcast.nn.ops import Edges
from tests.nn.gpu import needs_gpu

OPERATIONS = {
    "sum": lambda edges, a, b, vector, values: ops.weighted_sum(edges, values, a),
    "dot": lambda edges, a, b, vector, values: ops.edge_dot(edges, a, b),
    "additive": lambda edges, a, b, vector, values: ops.edge_additive(edges, a, b, vector, 0.2),
    "softmax": lambda edges, a, b, vector, values: ops.edge_softmax(edges, 30 * values),
}


def with_gradients(out, inputs):
    push = torch.linspace(-1, 1, out.numel()).view(out.shape).to(out.device)
    return [out, *torch.autograd.grad(out, inputs, push, materialize_grads=True)]


def results(name, device, n, count, heads, channels):
    """Node 0 is a hub, and the last two nodes have no edges."""
    torch.manual_seed(0)
    index = torch.randint(n - 2, (2, count)) * (torch.rand(2, count) < 0.7)
    shapes = [(n, heads, channels)] * 2 + [(heads, channels), (count, heads)]
    inputs = [torch.randn(shape).to(device).requires_grad_() for shape in shapes]
    return with_gradients(OPERATIONS[name](Edges(*index.to(device), n), *inputs), inputs)


def assert_near(found, expected, share):
    for one, other in zip(found, expected, strict=True):
        assert one.shape == other.shape
        assert (one.cpu() - other).norm() <= share * other.norm()


@pytest.mark.parametrize("name", OPERATIONS)
@pytest.mark.parametrize(
    ("count", "heads", "channels"),
    [(300, 16, 16), (300, 3, 128), (300, 6, 21), (300, 3, 67), (300, 128, 1), (0, 4, 16)],
)
def test_the_kernels_equal_torch_however_a_row_is_tiled(name, count, heads, channels, monkeypatch):
    fused = results(name, "cpu", 20, count, heads, channels)
    monkeypatch.setattr(ops, "fused", lambda _: False)
    assert_near(fused, results(name, "cpu", 20, count, heads, channels), 1e-4)


@given(st.integers(1, 200), st.integers(1, 600))
def test_tiles_cover_a_row_exactly(heads, channels):
    tile = tiles.zero_tile(heads, channels)._numba_type_
    assert heads % tile.heads == channels % tile.channels == 0
    assert tile.heads == 1 or tile.channels == channels
    assert tile.size <= tiles.MOST


@pytest.mark.parametrize("name", OPERATIONS)
def test_the_kernels_refuse_other_floats(name):
    x, values = torch.ones(3, 4, 16).double(), torch.ones(2, 4).double()
    with pytest.raises(Exception, match="float64"):
        OPERATIONS[name](Edges(*torch.eye(2).long(), 3), x, x, x[0], values)


@needs_gpu
@pytest.mark.parametrize("name", OPERATIONS)
@pytest.mark.parametrize(
    "sizes",
    [(50, 900, 3, 5), (40_000, 90_000, 4, 16), (7, 40, 1, 1), (7, 0, 1, 1), (9, 300, 1, 3000)],
)
def test_cuda_values_and_gradients_equal_the_cpus(name, sizes):
    assert_near(results(name, "cuda", *sizes), results(name, "cpu", *sizes), 1e-3)


@given(st.integers(1, 300), st.integers(1, 40), st.booleans(), st.booleans())
def test_a_product_through_onednn_equals_torchs(inputs, outputs, biased, transposed):
    torch.manual_seed(0)
    x, weight = torch.randn(dense.FEW_ROWS + 1, inputs), torch.randn(outputs, inputs)
    if transposed:
        x, weight = (matrix.T.contiguous().T for matrix in (x, weight))
    terms = [term.requires_grad_() for term in [x, weight] + [torch.randn(outputs)] * biased]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dense, "onednn_is_faster", lambda: True)
        found = with_gradients(dense.linear(*terms), terms)
    for one, other in zip(
        found, with_gradients(torch.nn.functional.linear(*terms), terms), strict=True
    ):
        torch.testing.assert_close(one, other, atol=1e-3, rtol=1e-4)
