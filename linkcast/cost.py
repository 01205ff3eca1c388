"""A rough price for training, so that a long study says so before it starts."""

from collections.abc import Iterable

SECONDS = {"dagrl": 1}
"""CPU seconds for one fold of 10,000 links at the default params, from the paper pipelines."""


def expected_minutes(models: Iterable[str], links: int, folds: int) -> float:
    """Models that are not listed, such as the heuristics, count as free."""
    return sum(SECONDS.get(model, 0) for model in models) * folds * max(links, 5000) / 10_000 / 60
