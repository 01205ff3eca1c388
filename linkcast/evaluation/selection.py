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
    """The model with the best validation MRR; then AUC, then the order given, break ties."""
    return max(folds, key=lambda name: [validation_score(folds[name], m) for m in ("mrr", "auc")])
