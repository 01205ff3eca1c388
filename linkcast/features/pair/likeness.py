"""Features of what nodes are about: their text and their numeric attributes."""

from collections.abc import Iterator

import numpy as np

from linkcast.features.content import pooling, standardised
from linkcast.features.pair.block import Feature, Neighbourhoods, dots, ends
from linkcast.features.pair.reach import leading_basis
from linkcast.features.similarity import unit_rows
from linkcast.graph.history import History
from linkcast.graph.matrices import scale_rows
from linkcast.graph.pairs import Pairs

WIDTH = 192
MISSING = -1e30
FEW_COLUMNS = 16
"""Up to this many attributes are also given to the trees one by one."""


def condensed(vectors: np.ndarray, whiten: float) -> np.ndarray:
    """The leading principal components, each divided by its spread to the power `whiten`."""
    if min(vectors.shape) > WIDTH:
        vectors = vectors @ leading_basis(vectors.T, WIDTH)
    values, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    scale = np.maximum(values, 1e-4 * values.max() + 1e-30) ** (-whiten / 2)
    return vectors @ (axes * scale).astype(np.float32)


def attribute_vectors(attributes: np.ndarray) -> np.ndarray:
    """Many sparse, non-negative columns are read as word counts, and weighted by rarity."""
    present = attributes > 0
    if attributes.shape[1] <= FEW_COLUMNS or (attributes < 0).any() or present.mean() > 0.2:
        return condensed(standardised(attributes), 0)
    rarity = np.log((len(attributes) + 1) / (present.sum(axis=0) + 1)).astype(np.float32)
    words = unit_rows(np.log1p(np.nan_to_num(attributes)) * rarity)
    return condensed(words - words.mean(axis=0), 0.3)


def text_vectors(history: History, decay: float = 1.0) -> np.ndarray:
    return pooling(history, decay=decay) @ history.vectors


class Likeness:
    """Cosines between the two ends, and between their neighbourhoods."""

    def __init__(self, near: Neighbourhoods, vectors: np.ndarray, topic: str) -> None:
        self.topic = topic
        self.own = unit_rows(vectors)
        spread = scale_rows(near.graph, (near.degree + 1) ** -0.5)
        spread.data *= (near.degree[spread.indices] + 1) ** -0.5
        kept = 1 / (near.degree[:, None] + 1)
        one = spread @ self.own + kept * self.own
        self.one, self.two = unit_rows(one), unit_rows(spread @ one + kept * one)
        self.focus = (self.own * unit_rows(near.graph @ self.own)).sum(axis=1)

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        yield f"{self.topic}_cosine", dots(self.own, self.own, pairs)[0]
        yield f"{self.topic}_one_step", dots(self.one, self.one, pairs)[0]
        yield f"{self.topic}_two_steps", dots(self.two, self.two, pairs)[0]
        across = dots(self.own, self.one, pairs)[0], dots(self.one, self.own, pairs)[0]
        yield f"{self.topic}_across", across
        yield f"{self.topic}_focus", ends(self.focus, pairs)


class Writing:
    """How much each end has written, and the cosine of their recent text."""

    def __init__(self, history: History) -> None:
        self.recent = unit_rows(text_vectors(history, 0.3))
        mentions = history.mentions
        self.count = np.bincount(mentions.node, 0.5 ** (history.steps - mentions.step), history.n)

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        yield "text_recent", dots(self.recent, self.recent, pairs)[0]
        yield "activity_documents", ends(self.count, pairs)


class Columns:
    def __init__(self, attributes: np.ndarray) -> None:
        self.attributes = attributes

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        for number, column in enumerate(self.attributes.T):
            u, v = ends(column, pairs)
            yield f"attributes_{number}", (np.fmax(u, MISSING), np.fmax(v, MISSING))
            yield f"attributes_{number}_gap", np.fmax(np.abs(u - v), -1)
