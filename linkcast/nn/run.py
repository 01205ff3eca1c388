"""The circumstances of one fit: seed, device, checkpoints and progress. Imports no torch."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from linkcast.settings import Settings


@dataclass
class Run:
    seed: int = 0
    device: str = "auto"
    label: str = ""
    """What the progress bar says."""
    checkpoints: Path | None = None
    """A folder that belongs to exactly these params and inputs."""
    curve: list[dict[str, float | None]] = field(default_factory=list)
    """Epoch, loss and validation score of the last validated training, for the report."""
    calls: Iterator[int] = field(default_factory=count)
    """Numbers the calls of the training loop, so that each has its own seed and checkpoint."""


class TrainingParams(Settings):
    """What the shared training loop reads."""

    lr: PositiveFloat = 0.005
    epochs: PositiveInt = 200
    patience: PositiveInt = 30
    """Stop after this many epochs without a better validation score."""
    validate_every: PositiveInt = 5
    weight_decay: NonNegativeFloat = 0.0


Dropout = Annotated[float, Field(ge=0, le=0.95)]
