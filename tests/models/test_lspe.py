"""GatedGCN-LSPE and its positional encoding, against dense formulas."""

import numpy as np
import pytest
import torch

from linkcast.features.returns import return_chances
from linkcast.models.lspe import GatedLayer, LSPEEncoder, message_chances, positional_loss
from linkcast.nn.sampling import to_edges
from tests.models.fitting import CPU, fit_on, history_of, model_of, random_history


def dense_returns(graph, count):
    step = graph.toarray() / np.maximum(graph.sum(axis=1), 1)[:, None]
    return np.column_stack(
        [np.linalg.matrix_power(step, k).diagonal() for k in range(2, count + 2)]
    )


def test_return_chances_are_exact_with_a_probe_per_node():
    graph = random_history(200, 600).adjacency(weighted=True)
    np.testing.assert_allclose(return_chances(graph, 7, 200), dense_returns(graph, 7), atol=1e-6)


def test_return_chances_are_close_with_fewer_probes():
    graph = random_history(600, 1500).adjacency()
    estimate, exact = return_chances(graph, 5, 256), dense_returns(graph, 5)
    assert 0 < np.abs(estimate - exact).mean() < 0.1 * exact.mean()


def test_positions_tell_apart_what_message_passing_cannot():
    """Every node of a triangle and of a hexagon has two neighbours just like itself."""
    rings = [(0, 1), (1, 2), (2, 0)] + [(3 + i, 3 + (i + 1) % 6) for i in range(6)]
    torch.manual_seed(0)
    encoder = LSPEEncoder(model_of("lspe", dim=8).params).eval()
    graph = encoder.prepare(history_of(rings).adjacency(), CPU)
    z, _ = encoder.forward_with_penalty(torch.ones(9, 8), graph)
    assert (z[0] - z[3]).norm() > 100 * (z[3] - z[4]).norm() + 0.01


def test_the_layer_follows_its_formula():
    torch.manual_seed(0)
    edges = to_edges(random_history().adjacency(), CPU)
    layer, (h, p), e = GatedLayer(4, False), torch.randn(2, 30, 4), torch.randn(len(edges.rows), 4)
    g = layer.b1(h)[edges.cols] + layer.b2(h)[edges.rows] + layer.b3(e)
    eta = torch.zeros(30, 30, 4).index_put((edges.rows, edges.cols), g.sigmoid())
    eta = eta / (eta.sum(dim=1, keepdim=True) + 1e-6)
    both = torch.cat([h, p], dim=1)
    expected = (
        h + layer.node_norm(layer.a1(both) + (eta * layer.a2(both)).sum(dim=1)).relu(),
        p + (layer.c1(p) + (eta * layer.c2(p)).sum(dim=1)).tanh(),
        e + layer.edge_norm(g).relu(),
    )
    torch.testing.assert_close(layer(h, p, e, edges), expected)


def test_the_positional_loss_of_eigenvectors_is_their_mean_eigenvalue():
    matrix = random_history().adjacency()
    graph = LSPEEncoder(model_of("lspe").params).prepare(matrix, CPU)
    scale = np.maximum(matrix.sum(axis=1), 1) ** -0.5
    values, vectors = np.linalg.eigh(np.eye(30) - scale[:, None] * matrix.toarray() * scale)
    p = torch.tensor(vectors[:, 1:5]).float()
    assert positional_loss(p, graph, 3).item() == pytest.approx(values[1:5].mean(), abs=1e-5)
    twice = positional_loss(p[:, [0, 0]], graph, 3).item()
    assert twice == pytest.approx(values[1] + 3, abs=1e-5)


def test_training_lowers_the_positional_loss():
    history = random_history()

    def loss_after(weight):
        network = fit_on(history, "lspe", dim=16, epochs=40, position_weight=weight).network
        graph = network.encoder.prepare(history.adjacency(), CPU)
        return network(None, graph)[1].item() / weight

    assert loss_after(10) < 0.8 * loss_after(1e-6)


def test_thinning_takes_edges_from_the_busiest_nodes_only():
    degree = np.array([0, 2, 10, 40])
    np.testing.assert_array_equal(message_chances(degree, 52), np.ones(52))
    np.testing.assert_allclose(message_chances(degree, 32), [1] * 12 + [0.5] * 40)
