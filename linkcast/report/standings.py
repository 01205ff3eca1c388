"""One dataset's results, arranged for looking up and ranking."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from linkcast.evaluation.study import Comparison, Study
from linkcast.report.wording import SPREAD, counted, in_order, what_paper_lets_in


@dataclass(frozen=True)
class Standings:
    name: str
    comparison: Comparison
    heuristics: frozenset[str]

    @cached_property
    def _rows(self) -> dict[tuple[str, str, str], Any]:
        rows = self.comparison.results.dropna(subset="mean").itertuples()
        return {(row.model, row.metric, row.protocol): row for row in rows}

    def result(self, model: str, metric: str, protocol: str | None = None) -> Any:
        """A row of `Comparison.results`, by default under the main protocol; None if unmeasured."""
        return self._rows.get((model, metric, protocol or self.protocol))

    def metrics(self, protocol: str | None = None) -> list[str]:
        wanted = protocol or self.protocol
        return list(dict.fromkeys(metric for _, metric, own in self._rows if own == wanted))

    @property
    def profile(self) -> dict[str, Any]:
        return self.comparison.profile

    @property
    def best(self) -> str:
        return self.comparison.best

    @property
    def temporal(self) -> bool:
        return self.profile["temporal"]

    @property
    def title(self) -> str:
        """The dataset's name, which never passes made-up data off as real."""
        if not self.profile["synthetic"]:
            return self.name
        return f"{self.name} ({'generated' if self.name == 'synthetic' else 'synthetic'} data)"

    @cached_property
    def protocols(self) -> list[str]:
        return in_order(protocol for _, _, protocol in self._rows)

    @property
    def protocol(self) -> str:
        """The protocol that conclusions are drawn from."""
        return self.protocols[0]

    @cached_property
    def headline(self) -> str:
        """The metric that orders the models."""
        return "mrr" if "mrr" in self.metrics() else "auc"

    @cached_property
    def models(self) -> list[str]:
        return self.ranked(self.headline)

    def ranked(self, metric: str) -> list[str]:
        """The models that have this metric under the main protocol, highest first."""
        found = [m for m, own, p in self._rows if (own, p) == (metric, self.protocol)]
        return sorted(
            found, key=lambda model: (-self.result(model, metric).mean, model != self.best)
        )

    def leader(self, metric: str, *, heuristic: bool) -> str | None:
        """The top heuristic, or the top learned model."""
        return next((m for m in self.ranked(metric) if (m in self.heuristics) == heuristic), None)

    def tied(self, one: str, other: str, metric: str) -> bool:
        """Whether the two are known to tie. Intervals exist only against the best model."""
        return {self.result(model, metric).verdict for model in (one, other)} == {"best", "tie"}

    def close(self, one: str, other: str, metric: str) -> bool:
        """Whether their intervals against the best model overlap, as those of a tie do."""
        a, b = (self.result(model, metric) for model in (one, other))
        return a.low <= b.high and b.low <= a.high

    @cached_property
    def basis(self) -> str:
        """A sentence on what the means are taken over."""
        count = self.result(self.best, "auc").folds
        steps = self.comparison.by_fold["step"].nunique()
        over = counted(steps, "target snapshot") if self.temporal else counted(count, "fold")
        if count == 1:
            return f"Measured on {over}."
        return f"{SPREAD} over {over}{f', in {count} runs' * (0 < steps < count)}."

    @property
    def caveats(self) -> list[str]:
        return what_paper_lets_in(self.protocols, [self.temporal])


def standings_of(study: Study) -> list[Standings]:
    return [Standings(name, own, study.heuristics) for name, own in study.datasets.items()]


def all_models(datasets: list[Standings]) -> list[str]:
    """Every model, by its mean place on the datasets that it ran on."""
    places: dict[str, list[float]] = {}
    for dataset in datasets:
        for place, model in enumerate(dataset.models, 1):
            places.setdefault(model, []).append(place / len(dataset.models))
    return sorted(places, key=lambda model: sum(places[model]) / len(places[model]))


def all_protocols(datasets: list[Standings]) -> list[str]:
    return in_order(protocol for dataset in datasets for protocol in dataset.protocols)
