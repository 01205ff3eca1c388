"""Gradient-boosted trees over pair features: the default model."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pydantic import Field, PositiveInt
from tqdm import tqdm

from linkcast.features.forest import Forest
from linkcast.features.pair.examples import examples, rounds
from linkcast.features.pair.retrieval import Retrieval
from linkcast.features.pair.table import PairTable, Recipe
from linkcast.graph.history import History
from linkcast.graph.pairs import NO_PAIRS, Labelled, Pairs
from linkcast.models.base import Model, State
from linkcast.models.boosting import BoostingParams, boost, prior
from linkcast.models.reasons import reasons

PAIRS_AT_ONCE = 200_000
ALL_CANDIDATES = 2000
"""With no more nodes than this, top-k scores every candidate."""


class RankerParams(BoostingParams):
    positives: PositiveInt = 40_000
    """About how many training links to use."""
    negatives: PositiveInt = 8
    """Draws per training link."""
    text: bool = True
    candidates: int = Field(default=80, ge=2)
    """For top-k: how many nodes each way of looking offers, for every ten asked for."""


class Ranker(Model[RankerParams]):
    Params = RankerParams
    validates = False

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"text"} if self.params.text else ())

    def fit(self, history: History, validation: Labelled) -> None:
        self.update(history)

    def update(self, history: History) -> None:
        p, recipe = self.params, Recipe.of(history)
        rng = np.random.default_rng(self.run.seed)
        tasks = rounds(recipe.history, p.positives, rng)
        found = [
            examples(recipe, task, p.positives, p.negatives, rng)
            for task in tqdm(tasks, self.run.label, leave=False, disable=None)
        ]
        self._ready(history, recipe, boost(found, p, self.run.seed))

    def state(self) -> State:
        return vars(self.forest)

    def restore(self, history: History, state: State) -> None:
        self._ready(history, Recipe.of(history), Forest(**state))
        self.forest.check(len(self.table.at(NO_PAIRS)))

    def _ready(self, history: History, recipe: Recipe, forest: Forest) -> None:
        self.history, self.forest, self.table = history, forest, PairTable(recipe, recipe.history)
        self._retrieval: Retrieval | None = None

    def _blocks(self, pairs: Pairs) -> Iterator[tuple[Pairs, dict[str, np.ndarray], np.ndarray]]:
        """Some pairs, with their features by name and as a (features, pairs) array."""
        for start in range(0, pairs.shape[1], PAIRS_AT_ONCE):
            block = pairs[:, start : start + PAIRS_AT_ONCE]
            columns = self.table.at(block)
            yield block, columns, np.stack(list(columns.values()))

    def score(self, pairs: Pairs) -> np.ndarray:
        scores = [prior(columns) + self.forest.predict(x) for _, columns, x in self._blocks(pairs)]
        return np.concatenate([np.empty(0), *scores])

    def shortlist(self, sources: np.ndarray, k: int) -> Pairs | None:
        if self.history.n <= ALL_CANDIDATES:
            return None
        self._retrieval = self._retrieval or Retrieval(self.table)
        return self._retrieval(sources, self.params.candidates * -(-k // 10))

    def explain(self, pairs: Pairs, ids: pa.Array) -> pa.Array:
        parts = [
            reasons(self.forest, x, columns, block, self.table.near, ids)
            for block, columns, x in self._blocks(pairs)
        ]
        return pa.concat_arrays([pa.array([], pa.string()), *parts])
