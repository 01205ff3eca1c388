"""params.yaml as a whole. Reading it imports nothing heavy; models check their own params."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, PositiveFloat, PositiveInt, field_validator, model_validator

from linkcast.errors import LinkcastError, suggest
from linkcast.evaluation.settings import EvaluateSettings
from linkcast.features.settings import Node2VecSettings, TextSettings
from linkcast.graph.split_settings import SplitSettings
from linkcast.jobs import ComputeSettings
from linkcast.settings import Settings, read_yaml
from linkcast.sources.spec import DatasetSpec, resolve_spec

FORMAT = 1
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


class PredictSettings(Settings):
    top: PositiveInt = 10
    """Predictions per node."""


class SweepSettings(Settings):
    """Vary one param of a model, or one key of `split` written as `split.KEY`."""

    model: str
    vary: str
    values: tuple[JsonValue, ...] = Field(min_length=1)
    datasets: tuple[str, ...] = Field(min_length=1)
    fixed: dict[str, JsonValue] = Field(default_factory=dict)
    """Params that differ from the model's entry throughout the sweep."""


class Range(Settings):
    """Whole numbers if both ends are written as such."""

    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("`low` must be below `high`, and with `log` above 0")
        return self

    def rounded(self, value: float) -> float:
        if isinstance(value, int):
            return value
        return min(max(float(f"{value:.3g}"), self.low), self.high)


class TuneSettings(Settings):
    search: dict[str, dict[str, Range | list[JsonValue]]] = Field(min_length=1)
    """For each entry of `models`, the params to vary: a range, or a list of choices."""
    metric: Literal["auc", "mrr"] = "auc"
    trials: PositiveInt = 20
    minutes: PositiveFloat = 60
    """No trial starts once those before it have taken this long."""


class Params(Settings):
    format: int = FORMAT
    datasets: dict[str, dict[str, Any]] = Field(min_length=1)
    split: SplitSettings = SplitSettings()
    node2vec: Node2VecSettings = Node2VecSettings()
    text: TextSettings = TextSettings()
    models: dict[str, dict[str, Any] | None] = Field(min_length=1)
    evaluate: EvaluateSettings = EvaluateSettings()
    predict: PredictSettings | None = None
    """Absent in the paper pipelines, which make no predictions."""
    sweeps: dict[str, SweepSettings] = Field(default_factory=dict)
    tune: TuneSettings | None = None
    sizes: dict[str, Any] = Field(default_factory=dict)
    """Not read: a place for YAML anchors, of which `<<: *name` merges one in."""
    compute: ComputeSettings = ComputeSettings()

    @classmethod
    def load(cls, path: Path = Path("params.yaml")) -> Self:
        values = read_yaml(path)
        if isinstance(values, dict) and values.get("format", FORMAT) != FORMAT:
            raise LinkcastError(
                f"{path} has format {values['format']}, but this linkcast reads format {FORMAT}."
            )
        return cls.parse(values, "")

    @field_validator("datasets", "models", "sweeps", mode="before")
    @classmethod
    def _safe_names(cls, entries: Any) -> Any:
        """Names become stage names, paths and words of shell commands."""
        for name in entries if isinstance(entries, dict) else ():
            if not (isinstance(name, str) and NAME.fullmatch(name)):
                raise ValueError(
                    f"{name!r} cannot be a name: start with a letter, and go on with letters, "
                    "digits, '-' and '_'"
                )
        return entries

    @model_validator(mode="after")
    def _entries_exist(self) -> Self:
        uses: list[tuple[str, Any, Any]] = [
            ("tune.search", self.tune and self.tune.search, self.models)
        ]
        for name, sweep in self.sweeps.items():
            uses.append((f"sweeps.{name}.model", [sweep.model], self.models))
            uses.append((f"sweeps.{name}.datasets", sweep.datasets, self.datasets))
        for where, wanted, known in uses:
            for missing in sorted(set(wanted or ()) - set(known)):
                raise ValueError(f"{where}: no entry '{missing}'. {suggest(missing, known)}")
        return self

    def dataset(self, name: str) -> DatasetSpec:
        return resolve_spec(self.datasets[name], f"datasets.{name}")

    def model(self, name: str) -> tuple[str, dict[str, Any]]:
        """An entry's model, which is its own name unless it has a `model` key, and its params."""
        params = dict(self.models[name] or {})
        return str(params.pop("model", name)), params
