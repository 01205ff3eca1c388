"""The folds of a dataset, with the features that one model reads."""

from collections.abc import Iterator, Sequence
from typing import Any

from linkcast.evaluation.jobs import with_features
from linkcast.graph.folds import Fold
from linkcast.graph.tables import read_matrix

from .common import ARTIFACTS


def load_folds(dataset: str, names: Sequence[str], plan: dict[str, Any]) -> Iterator[Fold]:
    vectors = node2vec = None
    if "text" in plan["needs"]:
        vectors = read_matrix(ARTIFACTS / "text" / f"{dataset}.parquet")
    for name in names:
        if "node2vec" in plan["needs"]:
            node2vec = read_matrix(ARTIFACTS / "node2vec" / dataset / f"{name}.parquet")
        fold = Fold.load(ARTIFACTS / "snapshots" / dataset / "folds" / name)
        yield with_features(fold, vectors, node2vec)
