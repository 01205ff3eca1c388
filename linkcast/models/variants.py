"""Params that list variants of an embedding model, and the choice among them on validation."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import BeforeValidator, Field

from linkcast.graph.pairs import Labelled
from linkcast.models.embedding import EmbeddingModel

V = TypeVar("V")
Kept = TypeVar("Kept")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Variants = Annotated[tuple[V, ...], BeforeValidator(_listed), Field(min_length=1)]
"""One value, or a list of values to choose from."""


def best_variant(
    model: EmbeddingModel,
    variants: Sequence[V],
    attempt: Callable[[V], tuple[np.ndarray, Kept]],
    validation: Labelled,
) -> tuple[np.ndarray, Kept]:
    """The attempt whose vectors validate best; only the first if there is nothing to judge by."""
    if not validation or len(variants) == 1:
        return attempt(variants[0])
    return max(map(attempt, variants), key=lambda result: model.validator(result[0]))
