import numpy as np
import pytest
import torch

from linkcast.evaluation.protocols import train_on
from linkcast.graph.auc import auc
from linkcast.models import create_model
from linkcast.models.dagrl import Fusion
from linkcast.nn.batches import around, induced
from linkcast.nn.layers import GIN, GATv2
from linkcast.nn.run import Run
from linkcast.nn.sampling import LinkExamples
from tests.graphs import folds_of, planted, timeline_of, with_features


def test_fusion_is_a_softmax_over_the_views_of_each_node():
    torch.manual_seed(0)
    views = torch.randn(2, 5, 4)
    fusion = Fusion(torch.nn.Identity(), torch.nn.Identity(), 4)
    for module, view in zip(fusion.views, views, strict=True):
        module.forward = lambda x, edges, view=view: view
    shares = (fusion.project(views).tanh() @ fusion.query).softmax(dim=0)
    torch.testing.assert_close(fusion(None, None), (shares * views).sum(0))


@pytest.mark.parametrize(
    ("views", "kinds"), [("local", {GATv2}), ("global", {GIN}), ("both", {GATv2, GIN, Fusion})]
)
def test_either_view_can_be_switched_off(views, kinds):
    encoder = create_model("dagrl", {"views": views}).encoder(8)
    assert set(map(type, encoder.modules())) & {GATv2, GIN, Fusion} == kinds


@pytest.mark.parametrize("kind", ["static", "directed", "bipartite"])
def test_training_negatives_respect_direction_and_sides(kind):
    history = timeline_of(planted(kind, n=24, links=80)[0]).history
    torch.manual_seed(0)
    pairs, weights = LinkExamples(history, torch.device("cpu")).negatives(20_000)
    kept = history.space.canonical(pairs.numpy()[:, weights.numpy() > 0])
    assert history.space.allows(kept).all()
    assert np.unique(kept, axis=1).shape[1] == history.space.free(history.pairs)
    assert not history.adjacency(symmetric=False).toarray()[tuple(kept)].any()


def test_a_sampled_part_is_bounded_and_keeps_row_sums():
    graph = timeline_of(planted()[0]).history.adjacency()
    nodes = around(graph, np.array([3, 9]), 2, 15, np.random.default_rng(0))
    assert len(nodes) == 15 and {3, 9} <= set(nodes)
    np.testing.assert_allclose(induced(graph, nodes).sum(axis=1), graph.sum(axis=1)[nodes], 1e-5)


@pytest.mark.parametrize(
    ("name", "kind", "params"),
    [
        ("dagrl", "static", {"width": 16}),
        ("dadsat", "temporal", {"widths": [16], "heads": [2], "lr": 0.01}),
    ],
)
def test_sampled_batches_learn_too(name, kind, params):
    events, vectors = planted(kind, n=400, links=4000)
    [(_, fold, heldout)] = folds_of(events)
    model = create_model(name, params | {"max_nodes": 200, "epochs": 40}, Run(device="cpu"))
    sizes = []

    def record(module, inputs, output):
        if module is getattr(model, "network", None) and module.training:
            sizes.append(len(output))

    with torch.nn.modules.module.register_module_forward_hook(record):
        train_on(model, with_features(fold, model, vectors))
    assert 0 < max(sizes) <= 200
    assert auc(heldout.test.labels, model.score(heldout.test.pairs)) > 0.75
