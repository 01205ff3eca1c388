"""The area under the ROC curve. Models stop early by it, so it lies below them."""

import numpy as np


def wins(scores: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """For each score, the share of `rivals` that it beats, with ties counting half."""
    rivals = np.sort(rivals)
    below = np.searchsorted(rivals, scores, "left") + np.searchsorted(rivals, scores, "right")
    return below / (2 * len(rivals))


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a random positive outscores a random negative."""
    return float(wins(scores[labels], scores[~labels]).mean())
