"""GraphSAGE's aggregators, the choice among them, and its two objectives."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch

from linkcast.errors import LinkcastError
from linkcast.models.graphsage import AGGREGATORS, LinkSAGE
from linkcast.models.pair_network import PairNetworkParams
from linkcast.models.store import Saved
from tests.models.fitting import CPU, fit_planted, model_of


def centre(name, weights):
    """The output at node 0, whose links to nodes 1, 2, ... have these weights."""
    torch.manual_seed(0)
    encoder = AGGREGATORS[name](model_of("graphsage", dim=8, layers=1).params).eval()
    x, graph = torch.randn(4, 8), np.zeros((4, 4), np.float32)
    graph[0, 1:] = graph[1:, 0] = weights
    return encoder, x, encoder(x, encoder.prepare(sp.csr_array(graph), CPU))[0]


def unit(vector):
    return vector / vector.norm()


def test_gcn_averages_the_node_with_its_neighbours():
    encoder, x, out = centre("gcn", [1, 2, 0])
    torch.testing.assert_close(out, unit(encoder.layers[0].lin_l((x[0] + x[1] + 2 * x[2]) / 4)))


def test_mean_keeps_the_node_apart():
    encoder, x, out = centre("mean", [1, 2, 0])
    layer = encoder.layers[0]
    torch.testing.assert_close(out, unit(layer.lin_r(x[0]) + layer.lin_l((x[1] + 2 * x[2]) / 3)))


def test_max_pools_transformed_neighbours():
    encoder, x, out = centre("max", [1, 2, 0])
    layer = encoder.layers[0]
    pooled = layer.lin(x[1:3]).relu().amax(dim=0)
    torch.testing.assert_close(out, unit(layer.lin_r(x[0]) + layer.lin_l(pooled)))


def test_lstm_reads_a_sequence_of_sampled_neighbours():
    encoder, x, out = centre("lstm", [0, 1, 0])
    layer, state = encoder.layers[0], None
    for _ in range(layer.samples):
        state = layer.lstm(layer.narrow(x[2]), state)
    torch.testing.assert_close(out, unit(layer.own(x[0]) + layer.others(state[0])))


@pytest.mark.parametrize("order", [["gcn", "max"], ["max", "gcn"]])
def test_keeps_the_aggregator_that_validates_best(order):
    """One step leaves both untrained, and then only averaging puts neighbours close."""
    model, fold = fit_planted("graphsage", aggregators=order, dim=64, epochs=1, text=False)
    assert isinstance(model.network.encoder, AGGREGATORS["gcn"])
    assert not any("lin_r" in key for key in model.state())
    before = model.embeddings()
    np.testing.assert_array_equal(model.extend(fold.past), before)


def test_the_links_objective_is_dagrls_recipe_and_survives_saving():
    model, fold = fit_planted("graphsage", objective="links", width=16, epochs=5)
    assert model.needs == {"node2vec"} and model.params.lr == PairNetworkParams().lr
    loaded = Saved.of(model, "graphsage").restore(fold.past, "cpu")
    assert isinstance(loaded, LinkSAGE)
    np.testing.assert_array_equal(*(m.score(fold.validation.pairs) for m in (model, loaded)))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"objective": "links", "walks": 3}, "unknown key 'walks'"),
        ({"objective": "edges"}, "'walks' or 'links'"),
        ({"aggregators": "sum"}, "'gcn', 'mean', 'max' or 'lstm'"),
    ],
)
def test_bad_params_are_refused(params, message):
    with pytest.raises(LinkcastError, match=message):
        model_of("graphsage", **params)
