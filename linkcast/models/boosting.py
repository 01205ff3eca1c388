"""Fit the ranker's trees with LightGBM."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from linkcast.features.forest import Forest
from linkcast.features.pair.examples import Examples
from linkcast.graph.pairs import to_keys
from linkcast.settings import Settings

STOP_SHARE = 6
"""One pair in this many decides when boosting stops, and is not trained on."""

ODDS = 30.0
"""The negatives' total weight is scaled to at most this many times the positives'."""

FEW_LINKS = 6000
"""With fewer distinct training links, two forests that overfit less are averaged: one with random
thresholds, and one of trees with `SHALLOW` leaves."""

SHALLOW = 5


class BoostingParams(Settings):
    trees: PositiveInt = 600
    """At most: boosting stops early."""
    lr: PositiveFloat = 0.08
    leaves: int = Field(default=31, ge=2, le=255)
    l2: Annotated[float, Field(ge=0)] = 20.0


def prior(columns: dict[str, np.ndarray]) -> np.ndarray:
    """The log-odds that boosting starts from: recent contact, and resource allocation.

    With too few links to learn from, the ranker is this heuristic.
    """
    hint = columns["shared_allocation"] + 0.1 * columns["three_allocation"]
    if "contact_half_life_1" in columns:
        hint = 0.1 * hint + np.maximum(columns["contact_half_life_1"], 0)
    return 0.5 * np.log(hint.astype(np.float64) + 1e-3)


def boost(found: list[Examples], params: BoostingParams, seed: int) -> Forest:
    """Trees that correct `prior`; none if the examples are too few to check them on."""
    import lightgbm

    if not found:
        return Forest.of([])
    labels = np.concatenate([part.labels for part in found])
    keys = np.concatenate([to_keys(part.pairs) for part in found]).astype(np.uint64)
    stops = (keys * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)) % STOP_SHARE == 0
    if any(len(np.unique(labels[rows])) < 2 for rows in (stops, ~stops)):
        return Forest.of([])
    x = np.hstack([np.stack(list(part.columns.values())) for part in found])
    weights = np.concatenate([part.weights for part in found])
    weights[~labels] *= min(1, ODDS * weights[labels].sum() / weights[~labels].sum())
    start = np.concatenate([prior(part.columns) for part in found])
    start += np.log(weights[labels].sum() / (weights * np.exp(start))[~labels].sum())
    options = {
        "objective": "binary",
        "learning_rate": params.lr,
        "num_leaves": params.leaves,
        "lambda_l2": params.l2,
        "feature_fraction": 0.3,
        "max_bin": 127,
        "min_sum_hessian_in_leaf": 1.0,
        "max_delta_step": 3.0,
        "use_missing": False,
        "bin_construct_sample_cnt": 50_000,
        "deterministic": True,
        "force_col_wise": True,
        "seed": seed % 2**31,
        "verbosity": -1,
    }
    learn, check = (
        lightgbm.Dataset(x[:, rows].T, labels[rows], weight=weights[rows], init_score=start[rows])
        for rows in (~stops, stops)
    )
    kinds: list[dict] = [{}]
    if len(np.unique(keys[labels])) < FEW_LINKS:
        kinds = [{"extra_trees": True}, {"num_leaves": min(params.leaves, SHALLOW)}]
    trees = []
    for kind in kinds:
        stop = lightgbm.early_stopping(25, verbose=False)
        fitted = lightgbm.train(options | kind, learn, params.trees, [check], callbacks=[stop])
        trees += fitted.dump_model()["tree_info"]
    forest = Forest.of(trees)
    return replace(forest, value=forest.value / len(kinds))
