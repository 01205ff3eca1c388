"""The `split` section of params.yaml."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator

from linkcast.settings import Settings

Share = Annotated[float, Field(gt=0, lt=1)]


class SplitSettings(Settings):
    """All that shapes the folds."""

    protocol: Literal["strict", "paper", "both"] = "strict"
    seeds: tuple[NonNegativeInt, ...] = Field(default=(0, 1, 2), min_length=1)
    test: Share = 0.3
    """Static data: the share of distinct pairs that is held out."""
    validation: Share = 0.1
    """Static data: the share of the remaining pairs that validates."""
    steps: PositiveInt = 3
    """Temporal data: how many of the last snapshots are forecast."""
    seeds_per_step: PositiveInt = 1
    """Temporal data: how many of `seeds` each step is run with."""

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is listed twice")
        return seeds

    @property
    def protocols(self) -> tuple[str, ...]:
        return ("strict", "paper") if self.protocol == "both" else (self.protocol,)
