"""Paired bootstrap intervals for the difference between two models, resampling by node.

A metric's error is written as a sum of one term per scored pair. Each pair belongs to one node,
the same in every fold and from either end, so that resampling nodes keeps related pairs together.
"""

import numpy as np
import pandas as pd

from linkcast.graph.auc import wins

LEVEL = 0.95


def _by_node(rows: pd.DataFrame, terms: np.ndarray, symmetric: bool) -> pd.Series:
    owner = np.minimum(rows["source"], rows["target"]) if symmetric else rows["source"]
    return pd.Series(terms).groupby(np.asarray(owner)).sum()


def auc_terms(pairs: pd.DataFrame, symmetric: bool) -> pd.Series:
    """Each node's part in the error of the macro AUC (DeLong's placement values)."""
    pairs = pairs[~pairs["historical"]].reset_index(drop=True)
    terms = np.zeros(len(pairs))
    for _, fold in pairs.groupby("fold"):
        parts = fold.groupby("part")
        for _, part in parts:
            linked, unlinked = part[part["label"]], part[~part["label"]]
            for own, others, sign in ((linked, unlinked, 1), (unlinked, linked, -1)):
                placed = wins(own["score"].to_numpy(), others["score"].to_numpy())
                terms[own.index] = sign * (placed - placed.mean()) / len(own) / len(parts)
    return _by_node(pairs, terms / pairs["fold"].nunique(), symmetric)


def mrr_terms(ranks: pd.DataFrame, symmetric: bool) -> pd.Series:
    """Each node's part in the error of the mean over folds of the MRR."""
    reciprocal = 1 / ranks["rank"]
    folds = reciprocal.groupby(ranks["fold"])
    terms = (reciprocal - folds.transform("mean")) / folds.transform("size") / folds.ngroups
    return _by_node(ranks, terms.to_numpy(), symmetric)


def interval(difference: float, terms: pd.Series, resamples: int) -> tuple[float, float]:
    """The interval around `difference`, given the difference of two models' terms."""
    rng, values = np.random.default_rng(0), terms.to_numpy()
    errors = [values[rng.integers(len(values), size=len(values))].sum() for _ in range(resamples)]
    low, high = difference + np.quantile(errors, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return float(low), float(high)


def verdict(low: float, high: float) -> str:
    return "behind" if high < -1e-12 else "ahead" if low > 1e-12 else "tie"
