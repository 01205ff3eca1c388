"""Gradient-boosted trees over pair features: the default model."""

from collections.abc import Iterator
from typing import Annotated, Any

import lightgbm
import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from tqdm import tqdm

from linkcast.features.pair.examples import Examples, examples, rounds
from linkcast.features.pair.retrieval import Retrieval
from linkcast.features.pair.table import PairTable, Recipe
from linkcast.graph.history import History
from linkcast.graph.pairs import Labelled, Pairs, to_keys
from linkcast.models.base import Model, State
from linkcast.models.reasons import reasons
from linkcast.settings import Settings

PAIRS_AT_ONCE = 200_000
ALL_CANDIDATES = 1000
"""With no more nodes than this, top-k scores every candidate."""

STOP_SHARE = 6
"""One pair in this many decides when boosting stops, and is not trained on."""

ODDS = 30.0
"""The negatives' total weight is scaled to this many times the positives'."""


class RankerParams(Settings):
    trees: PositiveInt = 400
    """At most: boosting stops early."""
    lr: PositiveFloat = 0.07
    leaves: int = Field(31, ge=2)
    l2: Annotated[float, Field(ge=0)] = 10.0
    positives: PositiveInt = 40_000
    """About how many training links to use."""
    negatives: PositiveInt = 8
    """Draws per training link."""
    text: bool = True
    candidates: int = Field(40, ge=2)
    """For top-k: how many nodes each way of looking offers, for a k of 10."""


def prior(columns: dict[str, np.ndarray]) -> np.ndarray:
    """The log-odds that boosting starts from: recent contact, and resource allocation.

    With too few links to learn from, the ranker is this heuristic.
    """
    hint = columns["shared_allocation"] + 0.1 * columns["three_allocation"]
    if "contact_half_life_1" in columns:
        hint = 0.1 * hint + np.maximum(columns["contact_half_life_1"], 0)
    return 0.5 * np.log(hint.astype(np.float64) + 1e-3)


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
        tasks = tqdm(rounds(history, p.positives, rng), self.run.label, leave=False, disable=None)
        found = [examples(recipe, task, p.positives, p.negatives, rng) for task in tasks]
        self.trees = self._boost(found) if found else None
        self._read(recipe, history)

    def _read(self, recipe: Recipe, history: History) -> None:
        self.history, self.table = history, PairTable(recipe, recipe.history)
        self._retrieval: Retrieval | None = None

    def _boost(self, found: list[Examples]) -> lightgbm.Booster | None:
        p, names = self.params, list(found[0].columns)
        x = np.vstack([_matrix(part.columns) for part in found])
        labels = np.concatenate([part.labels for part in found])
        weights = np.concatenate([part.weights for part in found])
        start = np.concatenate([prior(part.columns) for part in found])
        keys = np.concatenate([to_keys(part.pairs) for part in found]).astype(np.uint64)
        stops = (keys * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)) % STOP_SHARE == 0
        if any(len(np.unique(labels[rows])) < 2 for rows in (stops, ~stops)):
            return None
        weights[~labels] *= min(1, ODDS * weights[labels].sum() / weights[~labels].sum())
        start += np.log(weights[labels].sum() / (weights * np.exp(start))[~labels].sum())
        options = {
            "objective": "binary",
            "learning_rate": p.lr,
            "num_leaves": p.leaves,
            "lambda_l2": p.l2,
            "feature_fraction": 0.35,
            "max_bin": 127,
            "min_sum_hessian_in_leaf": 1.0,
            "max_delta_step": 3.0,
            "feature_pre_filter": False,
            "bin_construct_sample_cnt": 50_000,
            "deterministic": True,
            "force_col_wise": True,
            "seed": self.run.seed % 2**31,
            "verbosity": -1,
        }
        learn, check = (
            lightgbm.Dataset(
                x[rows],
                labels[rows],
                weight=weights[rows],
                init_score=start[rows],
                feature_name=names,
            )
            for rows in (~stops, stops)
        )
        stop = lightgbm.early_stopping(25, verbose=False)
        trees = lightgbm.train(options, learn, p.trees, valid_sets=[check], callbacks=[stop])
        return lightgbm.Booster(model_str=trees.model_to_string().split("\nparameters:")[0] + "\n")

    def _blocks(self, pairs: Pairs) -> Iterator[tuple[Pairs, dict[str, np.ndarray]]]:
        for start in range(0, pairs.shape[1], PAIRS_AT_ONCE):
            block = pairs[:, start : start + PAIRS_AT_ONCE]
            yield block, self.table.at(block)

    def _scores(self, columns: dict[str, np.ndarray], trees: int | None = None) -> np.ndarray:
        if self.trees is None:
            return prior(columns)
        boosted = self.trees.predict(_matrix(columns), raw_score=True, num_iteration=trees)
        return prior(columns) + np.asarray(boosted)

    def score(self, pairs: Pairs) -> np.ndarray:
        return np.concatenate([[], *(self._scores(columns) for _, columns in self._blocks(pairs))])

    def shortlist(self, sources: np.ndarray, k: int) -> Pairs | None:
        if self.history.n <= ALL_CANDIDATES:
            return None
        self._retrieval = self._retrieval or Retrieval(self.table)
        return self._retrieval(sources, self.params.candidates * -(-k // 10))

    def explain(self, pairs: Pairs, ids: Any) -> list[str]:
        return [
            reason
            for block, columns in self._blocks(pairs)
            for reason in reasons(
                self.trees, _matrix(columns), columns, block, self.table.near, ids
            )
        ]

    def state(self) -> State:
        text = self.trees.model_to_string() if self.trees else ""
        return {"trees": np.frombuffer(text.encode(), dtype=np.uint8)}

    def restore(self, history: History, state: State) -> None:
        text = state["trees"].tobytes().decode()
        self.trees = lightgbm.Booster(model_str=text) if text else None
        self._read(Recipe.of(history), history)


def _matrix(columns: dict[str, np.ndarray]) -> np.ndarray:
    return np.stack(list(columns.values())).T
