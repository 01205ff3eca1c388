"""GCN-AE and GAT-AE, and the inputs that they share with the other encoders."""

import numpy as np
import pytest
import torch

from linkcast.errors import LinkcastError
from linkcast.graph.auc import auc
from linkcast.graph.splits import with_negatives
from linkcast.models.autoencoders import GATEncoder, GCNEncoder
from tests.graphs import TEXT_WIDTH
from tests.models.fitting import CPU, fit_on, fit_planted, history_of, model_of, random_history


@pytest.mark.parametrize("name", ["gcn_ae", "gat_ae"])
def test_the_inner_product_rebuilds_a_graph_that_has_no_structure(name):
    history = random_history()
    z = fit_on(history, name, dim=32, epochs=100).embeddings()
    examples = with_negatives(history, history.pairs, history.pairs, np.random.default_rng(0))
    u, v = z[examples.pairs]
    assert auc(examples.labels, (u * v).sum(axis=1)) > 0.9


@pytest.mark.parametrize(("encoder", "linear"), [(GCNEncoder, True), (GATEncoder, False)])
def test_only_attention_weighs_neighbours_by_their_vectors(encoder, linear):
    torch.manual_seed(0)
    network = encoder(model_of("gat_ae", dim=8, heads=2, layers=1).params)
    graph, x = network.prepare(random_history().adjacency(), CPU), torch.randn(30, 8)
    assert torch.allclose(network(3 * x, graph), 3 * network(x, graph), atol=1e-4) == linear


def test_the_loss_counts_links_by_their_weight():
    model = model_of("gcn_ae")
    model.device = CPU
    loss = model.objective(history_of([(0, 1)] * 7 + [(2, 3)]))
    z = torch.eye(4)[[0, 0, 1, 1]].requires_grad_()
    pull = (torch.autograd.grad(loss(z), z)[0] * z).sum(dim=1)
    assert (pull[0] / pull[2]).item() == pytest.approx(np.log2(1 + 7))


@pytest.mark.parametrize(("text", "rows"), [(True, TEXT_WIDTH), (False, 120)])
def test_the_input_is_text_or_a_table(text, rows):
    model, _ = fit_planted("gcn_ae", dim=8, epochs=1, text=text)
    assert model.state()["network.projection"].shape == (rows, 8)


def test_heads_must_divide_the_size():
    with pytest.raises(LinkcastError, match="must divide"):
        model_of("gat_ae", dim=10, heads=4)
