"""The choice of the best model, from validation links alone."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any


def validation_score(folds: list[dict[str, Any]], metric: str = "mrr") -> float:
    """The mean validation score. On temporal data only the first target's folds count: later
    ones validate on snapshots that are themselves reported."""
    folds = [fold for fold in folds if "strict" in fold["protocols"]] or folds
    scores = [fold["validation"][metric] for fold in folds if fold["step"] == folds[0]["step"]]
    return fmean(score or 0.0 for score in scores)


def best_model(folds: Mapping[str, list[dict[str, Any]]]) -> str:
    """The model with the highest validation MRR x (2 AUC - 1); the first, if several tie.

    MRR alone is noisy, and blind to a model that has nothing to say about most links.
    """

    def merit(name: str) -> float:
        return validation_score(folds[name], "mrr") * (2 * validation_score(folds[name], "auc") - 1)

    return max(folds, key=merit)
