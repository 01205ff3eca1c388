"""Everything that the report says and shows about a study, in no particular format."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from linkcast.evaluation.study import Study
from linkcast.report import findings, leaderboards, listings
from linkcast.report.drawing import Plot
from linkcast.report.palette import Palette, palette_of
from linkcast.report.plots import DatasetPlots, bars
from linkcast.report.standings import Standings, all_protocols, standings_of
from linkcast.report.sweeps import SweepReport
from linkcast.report.table import Table
from linkcast.report.wording import STRICT, what_paper_lets_in


@dataclass(frozen=True)
class DatasetSection:
    standings: Standings
    summary: list[str]
    warning: str | None
    ranking_warnings: list[str]
    precision: str | None
    leaderboard: Table
    other_metrics: Table
    by_kind: Table | None
    examples: Table | None
    plots: list[Plot]
    profile_plots: list[Plot]

    @classmethod
    def of(cls, dataset: Standings, palette: Palette) -> Self:
        plots = DatasetPlots(dataset, palette)
        return cls(
            standings=dataset,
            summary=findings.summary(dataset),
            warning=findings.heuristic_warning(dataset),
            ranking_warnings=findings.ranking_warnings(dataset),
            precision=findings.precision(dataset),
            leaderboard=leaderboards.leaderboard(dataset),
            other_metrics=leaderboards.other_metrics(dataset),
            by_kind=leaderboards.by_kind_of_link(dataset),
            examples=listings.examples(dataset),
            plots=list(plots.results()),
            profile_plots=list(plots.profile()),
        )


@dataclass(frozen=True)
class SweepSection:
    name: str
    table: Table
    plots: list[Plot]


@dataclass(frozen=True)
class Contents:
    datasets: list[DatasetSection]
    sweeps: list[SweepSection]
    statistics: Table
    across: list[Table]
    bars: list[Plot]
    protocols: list[str]
    protocol_notes: list[str]
    palette: Palette

    @classmethod
    def of(cls, study: Study) -> Self:
        datasets = standings_of(study)
        palette, protocols = palette_of(datasets), all_protocols(datasets)
        metrics = leaderboards.headlines(datasets)
        named = {dataset.name: dataset for dataset in datasets}
        sweeps = [SweepReport(name, sweep, named) for name, sweep in study.sweeps.items()]
        return cls(
            datasets=[DatasetSection.of(dataset, palette) for dataset in datasets],
            sweeps=[SweepSection(s.name, s.table(), list(s.plots(palette))) for s in sweeps],
            statistics=listings.statistics(datasets),
            across=[
                leaderboards.across_datasets(datasets, m) for m in metrics if len(datasets) > 1
            ],
            bars=[bars(datasets, metric, palette) for metric in metrics if metric != "auc_micro"],
            protocols=protocols,
            protocol_notes=[
                *[STRICT] * ("strict" in protocols),
                *what_paper_lets_in(protocols, (dataset.temporal for dataset in datasets)),
            ],
            palette=palette,
        )

    def tables(self) -> Iterator[Table]:
        """Those worth a file. Predictions have their own."""
        yield from (self.statistics, *self.across, *(sweep.table for sweep in self.sweeps))
        for section in self.datasets:
            yield from filter(None, (section.leaderboard, section.other_metrics, section.by_kind))

    def plots(self) -> Iterator[Plot]:
        yield from self.bars
        for section in self.datasets:
            yield from (*section.plots, *section.profile_plots)
        for sweep in self.sweeps:
            yield from sweep.plots
