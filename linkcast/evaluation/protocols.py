"""Score one fitted model on one fold, under `strict` or `paper`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from linkcast.evaluation.metrics import best_threshold, rank_metrics
from linkcast.evaluation.ranking import (
    checked,
    choose_queries,
    rank_against,
    rank_links,
)
from linkcast.evaluation.settings import EvaluateSettings
from linkcast.features.classifier import PairClassifier
from linkcast.graph.auc import auc
from linkcast.graph.folds import Fold, HeldOut
from linkcast.graph.pairs import NO_PAIRS, Labelled, among
from linkcast.models.base import Model

VALIDATION_PAIRS = 500_000
PENALTIES = (0.005, 0.05, 0.5)

Columns = dict[str, np.ndarray]


def train_on(model: Model, fold: Fold) -> dict[str, Any]:
    """Fit, measure on the validation links, and only then let the model see them."""
    model.fit(fold.past, fold.validation)
    measured = _validate(model, fold)
    if fold.rejoin:
        model.update(fold.history)
    return measured


def _validate(model: Model, fold: Fold) -> dict[str, Any]:
    if not fold.validation:
        return {"auc": None, "mrr": None, "threshold": 0.0}
    labels, links = fold.validation.labels, fold.validation.positives
    scores = checked(model.score(fold.validation.pairs))
    queries = choose_queries(fold.past, links, VALIDATION_PAIRS, fold.seed)
    ranks = rank_links(model, queries, links, NO_PAIRS if fold.past_steps else fold.past.pairs)
    threshold = best_threshold(labels, scores)
    return {"auc": auc(labels, scores), "threshold": threshold} | rank_metrics(ranks.rank, hits=())


@dataclass(frozen=True)
class Outcome:
    """Every scored pair and every ranked query; all metrics are computed from these two tables."""

    pairs: Columns
    """source, target, part, label, score, called (a link), repeated (linked before), historical."""
    ranks: Columns
    """source, target, rank, candidates, precision, repeated, degree (of the source)."""


def evaluate_fold(
    model: Model, fold: Fold, heldout: HeldOut, threshold: float, settings: EvaluateSettings
) -> Iterator[tuple[str, Outcome]]:
    """The outcome under each protocol that this fold serves."""
    ranks = _ranks(model, fold, heldout, settings)
    for protocol in heldout.protocols:
        if protocol == "paper" and fold.history.temporal:
            parts = list(_paper_parts(model, fold, heldout, threshold, settings))
        else:
            both = Labelled(
                heldout.test.positives, np.hstack([heldout.test.negatives, heldout.historical])
            )
            parts = [_scored(fold, both, checked(model.score(both.pairs)), threshold, 0)]
            parts[0]["historical"][len(heldout.test.labels) :] = True
        pairs = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        ranked = protocol == "strict" or not fold.history.temporal
        yield protocol, Outcome(pairs, {k: v if ranked else v[:0] for k, v in ranks.items()})


def _scored(fold: Fold, test: Labelled, scores: np.ndarray, threshold: float, part: int) -> Columns:
    return {
        "source": test.pairs[0],
        "target": test.pairs[1],
        "part": np.full(len(scores), part, dtype=np.int16),
        "label": test.labels,
        "score": scores.astype(np.float64),
        "called": scores.astype(np.float64) > threshold,
        "repeated": among(test.pairs, fold.history.pairs),
        "historical": np.zeros(len(scores), dtype=bool),
    }


def _ranks(model: Model, fold: Fold, heldout: HeldOut, settings: EvaluateSettings) -> Columns:
    history, links = fold.history, heldout.test.positives
    if heldout.rivals.size:
        ranks = rank_against(model, links, heldout.rivals, heldout.rival_of)
    else:
        queries = choose_queries(history, links, settings.max_pairs, fold.seed)
        ranks = rank_links(model, queries, links, NO_PAIRS if history.temporal else history.pairs)
    return {
        "source": ranks.queries[0],
        "target": ranks.queries[1],
        "rank": ranks.rank,
        "candidates": ranks.candidates,
        "precision": ranks.precision,
        "repeated": among(history.space.canonical(ranks.queries), history.pairs),
        "degree": np.bincount(history.pairs.ravel(), minlength=history.n)[ranks.queries[0]],
    }


def _paper_parts(
    model: Model, fold: Fold, heldout: HeldOut, threshold: float, settings: EvaluateSettings
) -> Iterator[Columns]:
    """DADSAT's protocol: a classifier on the embeddings learns from part of the target itself."""
    rng = np.random.default_rng([fold.seed, heldout.step or 0])
    classes = (heldout.test.positives, heldout.test.negatives)
    places = [rng.permutation(pairs.shape[1]) / pairs.shape[1] for pairs in classes]

    def between(offset: float, low: float, high: float) -> Labelled:
        spots = [(place - offset + 1e-9) % 1 for place in places]
        return Labelled(
            *(c[:, (low <= s) & (s < high)] for c, s in zip(classes, spots, strict=True))
        )

    test_end = settings.paper_test
    fit_start = test_end + settings.paper_validation
    for part in range(settings.paper_folds):
        offset = part / settings.paper_folds
        if not (test := between(offset, 0, test_end)):
            continue
        z = model.embeddings()
        if z is None:
            yield _scored(fold, test, checked(model.score(test.pairs)), threshold, part)
            continue
        examples, checks = between(offset, fit_start, 1), between(offset, test_end, fit_start)
        classifier = _classifier(z, examples, checks, fold.history.directed)
        yield _scored(fold, test, classifier.score(z, test.pairs), 0.0, part)


def _classifier(
    z: np.ndarray, examples: Labelled, checks: Labelled, directed: bool
) -> PairClassifier:
    if not checks:
        return PairClassifier.fit(z, examples, directed)
    fitted = (PairClassifier.fit(z, examples, directed, c) for c in PENALTIES)
    return max(fitted, key=lambda one: auc(checks.labels, one.score(z, checks.pairs)))
