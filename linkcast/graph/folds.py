"""A fold's two halves, which are stored apart: what training may see, and what is held out."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from linkcast.graph.history import History
from linkcast.graph.pairs import NO_PAIRS, Labelled, Pairs, among
from linkcast.graph.tables import read_columns, read_pair_lists, write_columns, write_pair_lists
from linkcast.storage import read_json, write_json


@dataclass(frozen=True)
class Fold:
    """What training may see. A model learns from `past`, is checked on `validation`, and then
    reads `final` before it scores anything held out."""

    history: History
    validation: Labelled
    seed: int
    past_steps: int | None = None
    """Set if validation is a later snapshot. Otherwise it is a random share of the pairs."""
    rejoin: bool = True
    """False if the user supplied the validation links: they then stay out of the graph."""

    @cached_property
    def past(self) -> History:
        if self.past_steps is not None:
            return self.history.until(self.past_steps)
        return self.history.without(among(self.history.links.pairs, self.validation.positives))

    @property
    def final(self) -> History:
        return self.history if self.rejoin else self.past

    def save(self, folder: Path) -> None:
        self.history.save(folder)
        write_pair_lists(folder / "validation.parquet", **vars(self.validation))
        facts = {"seed": self.seed, "past_steps": self.past_steps, "rejoin": self.rejoin}
        write_json(folder / "fold.json", facts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        lists = read_pair_lists(folder / "validation.parquet", "positives", "negatives")
        return cls(History.load(folder), Labelled(*lists), **read_json(folder / "fold.json"))


@dataclass(frozen=True)
class HeldOut:
    """What only the evaluator sees."""

    test: Labelled
    protocols: tuple[str, ...]
    label: str
    """The target window, or the seed or split."""
    step: int | None = None
    historical: Pairs = field(default_factory=lambda: NO_PAIRS)
    """Pairs that were linked once and are not in the target snapshot."""
    unseen: int = 0
    """Links of the target snapshot left out of `test` because one end was never seen before."""
    rivals: Pairs = field(default_factory=lambda: NO_PAIRS)
    rival_of: np.ndarray = field(default_factory=lambda: NO_PAIRS[0])
    """The test link that each of the user's `rivals` competes with."""

    @property
    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("protocols", "label", "step", "unseen")}

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        lists = vars(self.test) | {"historical": self.historical, "rivals": self.rivals}
        write_pair_lists(folder / "pairs.parquet", **lists)
        write_columns(folder / "rivals.parquet", rival_of=self.rival_of)
        write_json(folder / "heldout.json", self.facts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        positives, negatives, historical, rivals = read_pair_lists(
            folder / "pairs.parquet", "positives", "negatives", "historical", "rivals"
        )
        facts = read_json(folder / "heldout.json")
        return cls(
            test=Labelled(positives, negatives),
            protocols=tuple(facts.pop("protocols")),
            historical=historical,
            rivals=rivals,
            rival_of=read_columns(folder / "rivals.parquet")["rival_of"],
            **facts,
        )
