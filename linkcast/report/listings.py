"""Tables of what the datasets hold, and of what was predicted."""

from collections.abc import Callable
from typing import Any

from linkcast.report.standings import Standings
from linkcast.report.table import Cell, Column, Table
from linkcast.report.wording import MISSING, kind_of, slug

STATISTICS: dict[str, Callable[[dict[str, Any]], str]] = {
    "Nodes": lambda p: f"{p['nodes']:,}",
    "Links": lambda p: f"{p['links']:,}",
    "Snapshots": lambda p: f"{p['snapshots']:,}",
    "Repeated": lambda p: f"{p['repeated_share']:.0%}" if p["temporal"] else MISSING,
    "Median degree": lambda p: f"{p['median_degree']:g}",
    "Largest degree": lambda p: f"{p['max_degree']:,}",
    "Documents": lambda p: f"{p['documents']:,}",
    "Attributes": lambda p: f"{p['attributes']:,}",
}


def statistics(datasets: list[Standings]) -> Table:
    rows = [
        [
            dataset.title,
            kind_of(dataset.profile),
            *(f(dataset.profile) for f in STATISTICS.values()),
        ]
        for dataset in datasets
    ]
    return Table(
        "datasets",
        "The datasets",
        [Column("Dataset", words=True), Column("Kind", words=True), *map(Column, STATISTICS)],
        [[Cell(text) for text in row] for row in rows],
        [
            "Links are distinct pairs. Repeated is the share of the snapshots' links that were in "
            "an earlier snapshot too."
        ],
    )


def examples(dataset: Standings) -> Table | None:
    predictions = dataset.comparison.predictions
    if predictions.empty:
        return None
    columns = [Column("Node", words=True), Column("Predicted link", words=True), Column("Score")]
    cells = [
        predictions["source"],
        predictions["target"],
        predictions["score"].map("{:#.4g}".format),
    ]
    if "reason" in predictions:
        columns.append(Column("Reason", words=True))
        cells.append(predictions["reason"].fillna(""))
    return Table(
        slug("examples", dataset.name),
        f"Example predictions of {dataset.best}, fitted on all of {dataset.title}",
        columns,
        [[Cell(str(text)) for text in row] for row in zip(*cells, strict=True)],
        [
            "Each row is one node's first choice, from the surest to the least sure. Scores order "
            "the candidates; they are not probabilities."
        ],
    )
