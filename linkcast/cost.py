"""A rough price for training, so that a long study says so before it starts."""

from collections.abc import Iterable

SECONDS = {
    "dadsat": 8.2,
    "dagnn": 1.9,
    "dagrl": 2.5,
    "dane": 0.7,
    "deepwalk": 1.6,
    "dynamic_triad": 2.6,
    "dyng2g": 2.5,
    "dysat": 3.6,
    "gat": 2.1,
    "gat_ae": 2.0,
    "gatv2": 2.5,
    "gin": 1.9,
    "gcn": 1.5,
    "gcn_ae": 2.8,
    "glodyne": 2.0,
    "graphsage": 3.1,
    "line": 2.0,
    "lspe": 2.5,
    "node2vec": 4.9,
    "ranker": 7.0,
    "seal": 22.6,
}
"""CPU seconds for one fold of 10,000 links at the default params, from the paper pipelines."""


def expected_minutes(models: Iterable[str], links: int, folds: int) -> float:
    """Models that are not listed, such as the heuristics, count as free."""
    return sum(SECONDS.get(model, 0) for model in models) * folds * max(links, 5000) / 10_000 / 60
