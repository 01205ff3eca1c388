"""Graphs too small to learn from still give finite predictions, with every model."""

import numpy as np
import pandas as pd
import pytest

import linkcast
from linkcast.models import MODELS, model_class

GRAPHS = {
    "one link": ([("a", "b")], {}),
    "complete": ([("a", "b"), ("b", "c"), ("a", "c")], {"directed": True}),
    "bipartite": ([("a", "b"), ("c", "b")], {"bipartite": True}),
    "strangers": ([("a", "b", 1), ("c", "d", 3)], {"time": 3, "window": 1}),
    "weightless": ([("a", "b", 0), ("b", "c", 0), ("c", "d", 0), ("d", "e", 2)], {"weight": 3}),
}


@pytest.mark.parametrize("name", MODELS)
def test_predictions_are_finite(name):
    params = {"epochs": 1} if "epochs" in model_class(name).Params.model_fields else {}
    for kind, (rows, options) in GRAPHS.items():
        table = pd.DataFrame(rows).rename(columns={0: "source", 1: "target", 2: "value"})
        fitted = linkcast.fit(table, name, params=params, device="cpu", **options)
        scores = fitted.score([("a", "b"), ("a", "a"), ("x", "y")])["score"].to_numpy()
        assert np.isfinite(np.r_[scores, fitted.top(2)["score"].to_numpy()]).all(), kind
