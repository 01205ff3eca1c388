"""A sweep's table and figures."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from linkcast.evaluation.study import Sweep
from linkcast.report.drawing import INK, Heading, Line, Plot, line_chart
from linkcast.report.leaderboards import HEADLINES, protocol_column, score_cells
from linkcast.report.palette import Look, Palette
from linkcast.report.standings import Standings
from linkcast.report.table import Cell, Column, Table
from linkcast.report.wording import (
    SPREAD,
    in_order,
    metric_name,
    protocol_label,
    slug,
    what_paper_lets_in,
)

PLOTTED = ("auc", "mrr")


@dataclass(frozen=True)
class SweepReport:
    name: str
    sweep: Sweep
    datasets: Mapping[str, Standings]

    @property
    def protocols(self) -> list[str]:
        return in_order(self.sweep.table["protocol"])

    @property
    def values(self) -> list[str]:
        return self.sweep.table["value"].unique().tolist()

    @property
    def swept(self) -> list[Standings]:
        return [self.datasets[name] for name in self.sweep.table["dataset"].unique()]

    def table(self) -> Table:
        """A row per dataset and value. The best value is marked within each dataset."""
        found = {
            (r.dataset, r.value, r.protocol, r.metric): r for r in self.sweep.table.itertuples()
        }
        temporal = [dataset.temporal for dataset in self.swept]
        measured = {key[2:] for key in found if key[3] != "auc_micro" or any(temporal)}
        shown = [(p, m) for m in HEADLINES for p in self.protocols if (p, m) in measured]
        columns = [Column(self.sweep.vary, words=True), Column("Dataset", words=True)]
        columns += [protocol_column(metric_name(m), p, self.protocols) for p, m in shown]
        rows: list[tuple[Cell, ...]] = []
        for dataset in self.swept:
            scores = [
                score_cells([found.get((dataset.name, value, *key)) for value in self.values])
                for key in shown
            ]
            titles = [Cell(dataset.title)] * len(self.values)
            rows += zip(map(Cell, self.values), titles, *scores, strict=True)
        return Table(
            slug("sweep", self.name),
            f"{self.sweep.model} by {self.sweep.vary}, {protocol_label(self.protocols)}",
            columns,
            rows,
            [
                f"{SPREAD} over the folds, on test links: do not choose a setting by them.",
                *what_paper_lets_in(self.protocols, temporal),
            ],
        )

    def plots(self, palette: Palette) -> Iterator[Plot]:
        """Per dataset and metric, in the model's own colour."""
        look = palette.get(self.sweep.model, Look(INK, "o"))
        for dataset in self.swept:
            for metric in PLOTTED:
                table = self.sweep.table
                rows = table[(table["dataset"] == dataset.name) & (table["metric"] == metric)]
                if protocols := in_order(rows["protocol"]):
                    name = metric_name(metric)
                    heading = Heading(
                        slug("sweep", self.name, metric, dataset.name),
                        f"{name} of {self.sweep.model} by {self.sweep.vary}",
                        f"{dataset.title}, {protocol_label(protocols)}",
                    )
                    lines = [self._line(rows, protocol, look) for protocol in protocols]
                    yield line_chart(heading, lines, (self.sweep.vary, name), self.values)

    def _line(self, rows: pd.DataFrame, protocol: str, look: Look) -> Line:
        own = rows[rows["protocol"] == protocol]
        places = [self.values.index(value) for value in own["value"]]
        look = replace(look, dashed=protocol == "paper")
        return Line(protocol, look, places, own["mean"], own["std"])
