"""Metrics of scored pairs and of ranks. Tied scores are treated alike, whatever their order."""

from collections.abc import Sequence

import numpy as np

from linkcast.graph.auc import auc


def _sweep(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct score from the top, with the positives and negatives at or above it."""
    order = np.argsort(-scores, kind="stable")
    scores, hits = scores[order], np.cumsum(labels[order])
    last = np.flatnonzero(np.r_[scores[1:] != scores[:-1], True])
    return scores[last], hits[last], last + 1 - hits[last]


def precision_recall(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    _, hits, false = _sweep(labels, scores)
    return hits / (hits + false), hits / hits[-1]


def average_precision(labels: np.ndarray, scores: np.ndarray) -> float:
    precision, recall = precision_recall(labels, scores)
    return float(precision @ np.diff(recall, prepend=0))


def _f1_macro(hits: np.ndarray, false: np.ndarray, labels: np.ndarray) -> np.ndarray:
    positives = labels.sum()
    wrong, rejected = false + positives - hits, len(labels) - positives - false
    return hits / np.maximum(2 * hits + wrong, 1) + rejected / np.maximum(2 * rejected + wrong, 1)


def f1_macro(labels: np.ndarray, called: np.ndarray) -> float:
    """The mean of both classes' F1, where `called` marks the pairs predicted to be links."""
    return float(_f1_macro((called & labels).sum(), (called & ~labels).sum(), labels))


def best_threshold(labels: np.ndarray, scores: np.ndarray) -> float:
    """The value such that calling higher scores links gives the best F1-macro."""
    levels, hits, false = _sweep(labels, scores.astype(np.float64))
    best = int(np.argmax(_f1_macro(hits, false, labels)))
    below = levels[best + 1] if best + 1 < len(levels) else levels[best] - 1
    return float((levels[best] + below) / 2)


def pair_metrics(labels: np.ndarray, scores: np.ndarray, called: np.ndarray) -> dict[str, float]:
    return {
        "auc": auc(labels, scores),
        "ap": average_precision(labels, scores),
        "f1_macro": f1_macro(labels, called),
    }


def rank_metrics(ranks: np.ndarray, hits: Sequence[int]) -> dict[str, float]:
    found = {f"hits_at_{k}": float((ranks <= k).mean()) for k in hits}
    return {"mrr": float((1 / ranks).mean())} | found


def chance_metrics(candidates: np.ndarray, hits: Sequence[int]) -> dict[str, float]:
    """What random scores get, given how many candidates each query has, its own link included."""
    harmonic = np.cumsum(1 / np.arange(1, candidates.max() + 1))[candidates - 1]
    found = {f"hits_at_{k}": float(np.minimum(k / candidates, 1).mean()) for k in hits}
    return {"mrr": float((harmonic / candidates).mean())} | found
