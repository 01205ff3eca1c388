"""One model's outcomes on all folds of one dataset, and the metrics that follow from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from linkcast.evaluation.metrics import pair_metrics, rank_metrics
from linkcast.evaluation.protocols import Outcome
from linkcast.graph.auc import auc
from linkcast.storage import atomic, read_json, reading, write_json


@dataclass(frozen=True)
class Evaluated:
    pairs: pd.DataFrame
    """The columns of `Outcome.pairs`, with protocol and fold."""
    ranks: pd.DataFrame
    """The columns of `Outcome.ranks`, with protocol and fold."""
    folds: list[dict[str, Any]]
    """Per fold, in order: fold, label, step, protocols, unseen, validation, curve."""

    @classmethod
    def of(cls, folds: Iterable[tuple[dict[str, Any], dict[str, Outcome]]]) -> Self:
        """From what `evaluate_job` returned for each fold."""
        pairs, ranks, facts = [], [], []
        for fold, outcomes in folds:
            facts.append(fold)
            for protocol, outcome in outcomes.items():
                where = {"protocol": protocol, "fold": fold["fold"]}
                pairs.append(pd.DataFrame(outcome.pairs).assign(**where))
                ranks.append(pd.DataFrame(outcome.ranks).assign(**where))
        return cls(pd.concat(pairs, ignore_index=True), pd.concat(ranks, ignore_index=True), facts)

    def under(self, protocol: str) -> Self:
        return type(self)(
            self.pairs[self.pairs["protocol"] == protocol],
            self.ranks[self.ranks["protocol"] == protocol],
            [fold for fold in self.folds if protocol in fold["protocols"]],
        )

    @property
    def protocols(self) -> list[str]:
        return list(self.pairs["protocol"].unique())

    def save(self, folder: Path) -> None:
        with atomic(folder) as draft:
            write_json(draft / "folds.json", self.folds)
            self.pairs.to_parquet(draft / "pairs.parquet", index=False)
            self.ranks.to_parquet(draft / "ranks.parquet", index=False)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with reading(folder):
            tables = [pd.read_parquet(folder / f"{name}.parquet") for name in ("pairs", "ranks")]
        return cls(tables[0], tables[1], read_json(folder / "folds.json"))

    def by_fold(self, hits: Sequence[int]) -> pd.DataFrame:
        """A row per protocol, fold and metric: protocol, fold, label, step, metric, value."""
        rows = []
        for protocol in self.protocols:
            own = self.under(protocol)
            for fold in own.folds:
                pairs, ranks = (t[t["fold"] == fold["fold"]] for t in (own.pairs, own.ranks))
                where = {"protocol": protocol} | {k: fold[k] for k in ("fold", "label", "step")}
                for metric, value in _fold_metrics(pairs, ranks, fold, hits).items():
                    rows.append(where | {"metric": metric, "value": value})
        return pd.DataFrame(rows)

    def means(self, hits: Sequence[int]) -> pd.DataFrame:
        """A row per protocol and metric: mean and std over the folds, and their number."""
        values = self.by_fold(hits).groupby(["protocol", "metric"], sort=False)["value"]
        table = values.agg(mean="mean", std="std", folds="size").fillna({"std": 0.0})
        for protocol in self.protocols:
            pairs = self.under(protocol).pairs
            # Static folds are repeats of one experiment, so only steps are pooled.
            micro = table.loc[protocol, "auc"].copy()
            if self.folds[0]["step"] is not None:
                micro["mean"], micro["std"] = _auc(pairs[~pairs["historical"]]), 0.0
            table.loc[(protocol, "auc_micro"), :] = micro
        return table.astype({"folds": int}).reset_index()


def _auc(pairs: pd.DataFrame) -> float:
    labels = pairs["label"].to_numpy()
    return auc(labels, pairs["score"].to_numpy()) if 0 < labels.sum() < len(labels) else np.nan


def _fold_metrics(
    pairs: pd.DataFrame, ranks: pd.DataFrame, fold: dict[str, Any], hits: Sequence[int]
) -> dict[str, float]:
    uniform = pairs[~pairs["historical"]]
    parts = [
        pair_metrics(*(part[name].to_numpy() for name in ("label", "score", "called")))
        for _, part in uniform.groupby("part")
    ]
    found = pd.DataFrame(parts).mean().to_dict()
    if len(ranks):
        found |= rank_metrics(ranks["rank"].to_numpy(), hits)
        found["precision_at_10"] = ranks["precision"].mean()
    if len(ranks) and fold["step"] is not None:
        linked = pairs["label"]
        for name, repeated in (("new", False), ("repeated", True)):
            # New links meet only negatives that are new too, or "never linked" would give it away.
            rivals = ~uniform["label"] & (repeated | ~uniform["repeated"])
            own = uniform["label"] & (uniform["repeated"] == repeated)
            found[f"auc_{name}"] = _auc(uniform[own | rivals])
            found[f"mrr_{name}"] = (1 / ranks["rank"][ranks["repeated"] == repeated]).mean()
        found["auc_historical"] = _auc(pairs[linked | pairs["historical"]])
        found["unseen_share"] = fold["unseen"] / (fold["unseen"] + linked.sum())
    return {name: float(value) for name, value in found.items() if not np.isnan(value)}
