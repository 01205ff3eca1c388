"""Everything that the report shows, as tidy tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from linkcast.evaluation.evaluated import Evaluated
from linkcast.evaluation.intervals import auc_terms, interval, mrr_terms, verdict
from linkcast.evaluation.metrics import chance_metrics, precision_recall
from linkcast.evaluation.selection import best_model
from linkcast.evaluation.settings import EvaluateSettings

RECALLS = np.linspace(0.02, 1, 50)
DEGREE_BINS = np.array([0, 1, 2, 4, 8, 16, 32, 64, 128])


@dataclass(frozen=True)
class Comparison:
    """All models on one dataset. Every table has the columns model and protocol."""

    profile: dict[str, Any]
    """What `graph.snapshots.profile` returned."""
    best: str
    """The model that validated best."""
    results: pd.DataFrame
    """metric, mean, std, folds, chance. For auc and mrr also difference (from the best model),
    low and high (its 95% interval) and verdict: best, tie, behind or ahead."""
    by_fold: pd.DataFrame
    """fold, label, step (missing on static data), metric, value."""
    by_degree: pd.DataFrame
    """degree (the lower edge of the query node's bin), queries, mrr."""
    precision_recall: pd.DataFrame
    """recall, precision: the mean curve over folds, against 1:1 uniform negatives."""
    curves: pd.DataFrame
    """epoch, loss, validation (AUC): the first fold's training, for models that have epochs."""
    seconds: Mapping[str, float] = field(default_factory=dict)
    """Each model's mean training time for one fold."""
    predictions: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A few of the best model's predictions: source, target, rank, score and perhaps reason."""

    @classmethod
    def of(
        cls,
        models: Mapping[str, Evaluated],
        profile: dict[str, Any],
        settings: EvaluateSettings,
        **extras: Any,
    ) -> Self:
        best = best_model({name: evaluated.folds for name, evaluated in models.items()})
        symmetric = not (profile["directed"] or profile["bipartite"])
        tables: dict[str, list[pd.DataFrame]] = {}
        for protocol in models[best].protocols:
            reference = _Reference(models[best].under(protocol), symmetric, settings)
            for name, evaluated in models.items():
                own = evaluated.under(protocol)
                found = {
                    "results": reference.compare(own, name == best),
                    "by_fold": own.by_fold(settings.hits),
                    "by_degree": _by_degree(own.ranks),
                    "precision_recall": _mean_curve(own.pairs),
                    "curves": pd.DataFrame(
                        own.folds[0]["curve"], columns=["epoch", "loss", "validation"], dtype=float
                    ),
                }
                for kind, table in found.items():
                    tables.setdefault(kind, []).append(table.assign(model=name, protocol=protocol))
        joined = {kind: pd.concat(parts, ignore_index=True) for kind, parts in tables.items()}
        return cls(profile, best, **(extras | joined))


@dataclass(frozen=True)
class Sweep:
    """One setting of one model, varied."""

    model: str
    vary: str
    table: pd.DataFrame
    """dataset, value (as text, in the order given), protocol, metric, mean, std, folds."""


@dataclass(frozen=True)
class Study:
    datasets: Mapping[str, Comparison]
    heuristics: frozenset[str]
    """The models that are fixed formulas."""
    sweeps: Mapping[str, Sweep] = field(default_factory=dict)


class _Reference:
    """The best model under one protocol, for the others to be compared with."""

    def __init__(self, best: Evaluated, symmetric: bool, settings: EvaluateSettings) -> None:
        self.symmetric, self.settings = symmetric, settings
        self.terms = self._terms(best)
        self.means = best.means(settings.hits).set_index("metric")["mean"]
        linked = best.pairs[~best.pairs["historical"]].groupby("fold")["label"].mean()
        self.chance = {"auc": 0.5, "ap": linked.mean(), "f1_macro": 0.5}
        if len(best.ranks):
            folds = best.ranks.groupby("fold")["candidates"]
            levels = [chance_metrics(counts.to_numpy(), settings.hits) for _, counts in folds]
            self.chance |= pd.DataFrame(levels).mean().to_dict()

    def _terms(self, evaluated: Evaluated) -> dict[str, pd.Series]:
        terms = {"auc": auc_terms(evaluated.pairs, self.symmetric)}
        if len(evaluated.ranks):
            terms["mrr"] = mrr_terms(evaluated.ranks, self.symmetric)
        return terms

    def compare(self, evaluated: Evaluated, is_best: bool) -> pd.DataFrame:
        table = evaluated.means(self.settings.hits).set_index("metric")
        table["chance"] = [
            self.chance.get("auc" if name.startswith("auc") else name) for name in table.index
        ]
        rows = {}
        for metric, terms in self._terms(evaluated).items():
            difference = table.loc[metric, "mean"] - self.means[metric]
            low, high = interval(difference, terms - self.terms[metric], self.settings.bootstrap)
            rows[metric] = (difference, low, high, "best" if is_best else verdict(low, high))
        columns = ["difference", "low", "high", "verdict"]
        return table.join(pd.DataFrame.from_dict(rows, "index", columns=columns)).reset_index()


def _by_degree(ranks: pd.DataFrame) -> pd.DataFrame:
    edge = DEGREE_BINS[np.searchsorted(DEGREE_BINS, ranks["degree"], side="right") - 1]
    groups = (1 / ranks["rank"]).groupby(edge)
    return groups.agg(queries="size", mrr="mean").rename_axis("degree").reset_index()


def _mean_curve(pairs: pd.DataFrame) -> pd.DataFrame:
    curves = []
    for _, fold in pairs[~pairs["historical"]].groupby("fold"):
        precision, recall = precision_recall(fold["label"].to_numpy(), fold["score"].to_numpy())
        curves.append(precision[np.searchsorted(recall, RECALLS - 1e-12)])
    return pd.DataFrame({"recall": RECALLS, "precision": np.mean(curves, axis=0)})
