"""Tables that compare the models, on one dataset or across all of them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from linkcast.evaluation.intervals import LEVEL
from linkcast.report.standings import Standings, all_models, all_protocols
from linkcast.report.table import Cell, Column, Table
from linkcast.report.wording import (
    MISSING,
    SPREAD,
    duration,
    metric_name,
    protocol_label,
    signed,
    slug,
    spread,
    what_paper_lets_in,
)

MODEL = Column("Model", words=True)
LEADING = ("mrr", "auc")
BY_KIND = ("mrr_new", "mrr_repeated", "auc_new", "auc_repeated", "auc_historical")
HEADLINES = ("mrr", "auc", "auc_micro", "ap", "f1_macro")


def score_cells(rows: Sequence[Any], *, intervals: bool = False) -> list[Cell]:
    """A column of results, None where there is none. The highest is strong, unless all are."""
    means = {round(row.mean, 3) for row in rows if row}
    top = max(means) if len(means) > 1 else None
    return [
        Cell(_score(row), _interval(row) if intervals else "", round(row.mean, 3) == top)
        if row
        else Cell(MISSING)
        for row in rows
    ]


def _score(row: Any) -> str:
    pooled = row.metric == "auc_micro" and not row.std
    return spread(row.mean, row.std, 1 if pooled else row.folds)


def _interval(row: Any) -> str:
    if pd.isna(row.verdict) or row.verdict == "best":
        return ""
    return f"{row.verdict}: " + "\N{NO-BREAK SPACE}".join([signed(row.low), "to", signed(row.high)])


def _model_cell(dataset: Standings, model: str) -> Cell:
    marks = {"best on validation": model == dataset.best, "heuristic": model in dataset.heuristics}
    return Cell(model, ", ".join(mark for mark in marks if marks[mark]), model == dataset.best)


def _by_protocol(
    dataset: Standings, metrics: Sequence[str], *, timed: bool = False
) -> tuple[list[Column], list[Sequence[Cell]]]:
    """A row per model and one for chance; the metrics of each protocol side by side."""
    columns = [MODEL]
    cells = [[*(_model_cell(dataset, model) for model in dataset.models), Cell("chance")]]
    for protocol in dataset.protocols:
        for metric in (metric for metric in metrics if metric in dataset.metrics(protocol)):
            rows = [dataset.result(model, metric, protocol) for model in dataset.models]
            chance = next(row.chance for row in rows if row)
            columns.append(Column(metric_name(metric), protocol * (len(dataset.protocols) > 1)))
            level = Cell("" if pd.isna(chance) else f"{chance:.3f}")
            cells.append([*score_cells(rows, intervals=True), level])
    if timed and (seconds := dataset.comparison.seconds):
        times = [duration(seconds[m]) if m in seconds else MISSING for m in dataset.models]
        columns.append(Column("Training"))
        cells.append([Cell(time) for time in (*times, "")])
    return columns, list(zip(*cells, strict=True))


def leaderboard(dataset: Standings) -> Table:
    metrics = LEADING if len(dataset.protocols) > 1 else (*LEADING, "hits_at_10", "ap", "f1_macro")
    notes = [dataset.basis, "Training time is for one fold."]
    if len(dataset.models) > 1:
        notes.append(
            f"With MRR and AUC comes the paired {LEVEL:.0%} interval of the difference from "
            f"{dataset.best}, the best model on validation data. One that holds zero is a tie."
        )
    return Table(
        slug("leaderboard", dataset.name),
        f"Leaderboard of {dataset.title}, {protocol_label(dataset.protocols)}",
        *_by_protocol(dataset, metrics, timed=True),
        [*notes, *dataset.caveats],
    )


def other_metrics(dataset: Standings) -> Table:
    hits = [metric for metric in dataset.metrics() if metric.startswith("hits_at_")]
    metrics = [*hits, "precision_at_10", "ap", "f1_macro", *["auc_micro"] * dataset.temporal]
    return Table(
        slug("metrics", dataset.name),
        f"More metrics on {dataset.title}, {protocol_label(dataset.protocols)}",
        *_by_protocol(dataset, metrics),
        [dataset.basis, *dataset.caveats],
    )


def by_kind_of_link(dataset: Standings) -> Table | None:
    """Temporal data under `strict` only."""
    if not (unseen := dataset.result(dataset.best, "unseen_share")):
        return None
    return Table(
        slug("new-and-repeated", dataset.name),
        f"New and repeated links in {dataset.title}, {protocol_label([dataset.protocol])}",
        *_by_protocol(dataset, BY_KIND),
        [
            "A new link joins a pair that was never linked before. Historical AUC sets the true "
            "links against pairs that were once linked and now are not.",
            f"{unseen.mean:.1%} of a target snapshot's links involve a node never seen before; "
            "no figure here includes them.",
        ],
    )


def headlines(datasets: list[Standings]) -> list[str]:
    """The metrics to compare across datasets. On static data micro AUC is just AUC."""
    measured = {m for own in datasets for p in own.protocols for m in own.metrics(p)}
    if not any(dataset.temporal for dataset in datasets):
        measured.discard("auc_micro")
    return [metric for metric in HEADLINES if metric in measured]


def protocol_column(heading: str, protocol: str, protocols: Sequence[str]) -> Column:
    """One of the columns that share `heading`, or the only one."""
    return Column(protocol, heading) if len(protocols) > 1 else Column(heading)


def across_datasets(datasets: list[Standings], metric: str) -> Table:
    models, protocols = all_models(datasets), all_protocols(datasets)
    columns, cells = [MODEL], [[Cell(model) for model in models]]
    for dataset in datasets:
        for protocol in (p for p in dataset.protocols if metric in dataset.metrics(p)):
            columns.append(protocol_column(dataset.title, protocol, protocols))
            cells.append(score_cells([dataset.result(m, metric, protocol) for m in models]))
    temporal = [dataset.temporal for dataset in datasets]
    name, notes = metric_name(metric), [f"{SPREAD} over the folds."]
    if metric == "auc" and any(temporal):
        name = "Macro AUC"
        notes.append("On temporal data it is the mean of the target snapshots' AUCs.")
    if metric == "auc_micro":
        notes = ["On temporal data, one AUC over the pairs of all target snapshots together."]
    return Table(
        slug("models", metric),
        f"{name} by model and dataset, {protocol_label(protocols)}",
        columns,
        list(zip(*cells, strict=True)),
        [*notes, *what_paper_lets_in(protocols, temporal)],
    )
