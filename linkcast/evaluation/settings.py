"""The `evaluate` section of params.yaml: only what needs no retraining."""

from typing import Annotated, Self

from pydantic import Field, PositiveInt, model_validator

from linkcast.settings import Settings

Share = Annotated[float, Field(ge=0, lt=1)]


class EvaluateSettings(Settings):
    max_pairs: PositiveInt = 5_000_000
    """Ranking samples its queries if scoring all their candidates would take more pairs."""
    hits: tuple[PositiveInt, ...] = (1, 10, 50)
    bootstrap: int = Field(default=1000, ge=100)
    """Resamples for the interval against the best model."""
    paper_folds: PositiveInt = 10
    """Under `paper` on temporal data: how often the classifier is fitted on the target."""
    paper_test: Annotated[float, Field(gt=0, lt=1)] = 0.1
    paper_validation: Share = 0.0
    """The share of the target that chooses the classifier's penalty. The rest fits it."""

    @model_validator(mode="after")
    def _shares_leave_some(self) -> Self:
        if self.paper_test + self.paper_validation >= 1:
            raise ValueError("`paper_test` and `paper_validation` leave nothing to fit on")
        return self
