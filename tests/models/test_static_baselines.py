"""What the static models must do beyond the contract: extreme graphs, and a lasting space."""

from dataclasses import replace

import numpy as np
import pytest

from linkcast.models import MODELS, model_class
from tests.models.fitting import cosines, fit_on, fit_planted, history_of, random_history

EMBEDDINGS = ["deepwalk", "node2vec", "line", "graphsage", "gcn_ae", "gat_ae", "lspe"]
CASES = [(name, {}) for name in [*EMBEDDINGS, "seal", "gcn", "gat", "gatv2", "gin", "dagnn"]]
CASES += [("graphsage", {"aggregators": name}) for name in ("mean", "max", "lstm")]
CASES += [("graphsage", {"objective": "links"}), ("dagrl", {}), ("ranker", {})]
CASES += [(name, {}) for name in MODELS if model_class(name).heuristic]

GRAPHS = {
    "tiny": random_history(12, 14),
    "one link": history_of([(0, 1)]),
    "star": history_of([(0, leaf) for leaf in range(1, 20_001)]),
}


def fitting(name, params, **sizes):
    fields = type(model_class(name).Params.parse(params, name)).model_fields
    return params | {key: value for key, value in sizes.items() if key in fields}


@pytest.mark.parametrize(("name", "params"), CASES, ids=str)
@pytest.mark.parametrize("graph", GRAPHS)
def test_extreme_graphs_without_validation(graph, name, params):
    history = GRAPHS[graph]
    inputs = np.random.default_rng(0).normal(size=(history.n, 8)).astype(np.float32)
    history = replace(history, node2vec=inputs)
    sizes = {"dim": 8, "width": 8, "epochs": 1, "walks": 1, "samples": 5, "probes": 64}
    model = fit_on(history, name, **fitting(name, params, max_links=64, **sizes))
    model.update(history)
    assert np.isfinite(model.score_all(np.arange(2))).all()


@pytest.mark.parametrize("name", EMBEDDINGS)
def test_a_longer_history_keeps_the_space_and_adds_its_nodes(name):
    params = fitting(name, {}, dim=32, text=False, p=1, q=1, aggregators="mean")
    model, fold = fit_planted(name, "temporal", **params)
    before = model.embeddings().copy()
    model.update(fold.history)
    after = model.embeddings()
    assert len(after) == fold.history.n > len(before)
    assert 0.6 < cosines(before, after[: len(before)]).mean() < 0.9999
