"""The plots that compare the models, on one dataset or across all of them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linkcast.evaluation.study import DEGREE_BINS
from linkcast.report.drawing import (
    FAINT,
    INK,
    Heading,
    Line,
    Panel,
    Plot,
    bar_chart,
    line_chart,
)
from linkcast.report.palette import MUTED, Look, Palette
from linkcast.report.standings import Standings, all_models
from linkcast.report.wording import in_order, metric_name, protocol_label, slug


@dataclass(frozen=True)
class DatasetPlots:
    dataset: Standings
    palette: Palette

    def results(self) -> Iterator[Plot]:
        """Plots over time under each protocol; the rest under the main one."""
        for protocol in self.dataset.protocols if self.dataset.temporal else ():
            for metric in ("mrr", "auc"):
                if metric in self.dataset.metrics(protocol):
                    yield self._over_time(metric, protocol)
        yield from self._by_degree()
        yield self._precision_recall()
        yield from self._training()

    def _heading(self, kind: str, title: str, caption: str, protocol: str = "") -> Heading:
        protocol = protocol or self.dataset.protocol
        subtitle = f"{self.dataset.title}, {protocol_label([protocol])}"
        return Heading(slug(kind, protocol, self.dataset.name), title, subtitle, caption)

    def _rows(self, table: pd.DataFrame, protocol: str = "") -> pd.DataFrame:
        return table[table["protocol"] == (protocol or self.dataset.protocol)]

    def _lines(self, table: pd.DataFrame, x: str, y: str) -> list[Line]:
        """A line per model, in the leaderboard's order, through the mean of y at each x."""
        means = table.dropna(subset=y).groupby(["model", x])[y].mean()
        return [
            Line(model, self.palette.get(model, MUTED), means[model].index, means[model])
            for model in self.dataset.models
            if model in means.index
        ]

    def _over_time(self, metric: str, protocol: str) -> Plot:
        rows = self._rows(self.dataset.comparison.by_fold, protocol)
        rows = rows[rows["metric"] == metric]
        labels = rows.groupby("step")["label"].first()
        rows = rows.assign(place=labels.index.get_indexer(rows["step"]))
        caption = "Each point is a forecast of that snapshot from the ones before it."
        if protocol == "paper":
            caption = " ".join(self.dataset.caveats)
        name = metric_name(metric)
        return line_chart(
            self._heading(f"{metric}-over-time", f"{name} over time", caption, protocol),
            self._lines(rows, "place", "value"),
            ("Target snapshot", name),
            labels.tolist(),
            self.dataset.result(self.dataset.best, metric, protocol).chance,
        )

    def _by_degree(self) -> Iterator[Plot]:
        rows = self._rows(self.dataset.comparison.by_degree)
        if rows.empty:
            return
        queries = rows.groupby("degree")["queries"].max()
        ticks = [f"{_degrees(low)}\n({_short(count)})" for low, count in queries.items()]
        caption = "How well a node's held-out links are ranked, by how many links it had."
        yield line_chart(
            self._heading("degree", "MRR by node degree", caption),
            self._lines(
                rows.assign(place=queries.index.get_indexer(rows["degree"])), "place", "mrr"
            ),
            ("Degree (ranked links, over all folds)", "MRR"),
            ticks,
        )

    def _precision_recall(self) -> Plot:
        caption = "Against a sample of non-links, which is far easier than ranking."
        rows = self._rows(self.dataset.comparison.precision_recall)
        return line_chart(
            self._heading("precision-recall", "Precision and recall", caption),
            self._lines(rows, "recall", "precision"),
            ("Recall", "Precision"),
            chance=self.dataset.result(self.dataset.best, "ap").chance,
        )

    def _training(self) -> Iterator[Plot]:
        rows = self._rows(self.dataset.comparison.curves)
        for column, title, caption in (
            ("validation", "Validation AUC", "Training on the first fold, of models with epochs."),
            ("loss", "Training loss", "Each model has its own loss: compare shapes, not levels."),
        ):
            if lines := self._lines(rows, "epoch", column):
                heading = self._heading(column, f"{title} by epoch", caption)
                yield line_chart(heading, lines, ("Epoch", title))

    def profile(self) -> Iterator[Plot]:
        if not self.dataset.temporal:
            return
        windows = pd.DataFrame(self.dataset.profile["windows"])
        yield line_chart(
            Heading(slug("links", self.dataset.name), "Links per snapshot", self.dataset.title),
            [
                Line("all links", Look(INK, "o"), windows.index, windows["links"]),
                Line("new links", Look(FAINT, "o", True), windows.index, windows["new_links"]),
            ],
            ("Snapshot", "Links"),
            windows["label"].tolist(),
        )


def _degrees(low: int) -> str:
    above = DEGREE_BINS[low < DEGREE_BINS]
    if not len(above):
        return f"{low}+"
    return str(low) if above[0] == low + 1 else f"{low}-{above[0] - 1}"


def _short(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.0f}k"


def bars(datasets: list[Standings], metric: str, palette: Palette) -> Plot:
    models, panels = all_models(datasets), []
    for dataset in datasets:
        found, chance = {}, math.nan
        for protocol in reversed([p for p in dataset.protocols if metric in dataset.metrics(p)]):
            rows = [dataset.result(model, metric, protocol) for model in models]
            found[protocol] = np.array([(r.mean, r.std) if r else (np.nan, np.nan) for r in rows])
            chance = next(row.chance for row in rows if row)
        if found:
            panels.append(Panel(dataset.title, {p: found[p] for p in in_order(found)}, chance))
    protocols = in_order(protocol for panel in panels for protocol in panel.bars)
    heading = Heading(
        slug("models", metric),
        f"{metric_name(metric)} by model",
        f"Mean and standard deviation, {protocol_label(protocols)}",
    )
    return bar_chart(heading, {model: palette.get(model, MUTED) for model in models}, panels)
