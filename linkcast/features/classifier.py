"""Logistic regression on the elementwise product of two nodes' embeddings."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from linkcast.graph.pairs import Labelled, Pairs
from linkcast.process import one_blas_thread

MAX_EXAMPLES = 40_000
PAIRS_AT_ONCE = 20_000
SMALL = 2_000_000
"""Entries, below which a fit gains nothing from threads."""


@dataclass(frozen=True)
class PairClassifier:
    """logit(u, v) = product . (z_u * z_v) + source . z_u + target . z_v + bias.

    `source` and `target` are the asymmetric term, and are zero unless the graph is directed.
    """

    product: np.ndarray
    source: np.ndarray
    target: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, z: np.ndarray, examples: Labelled, directed: bool, c: float = 0.05) -> Self:
        """The penalty pulls towards a multiple of the inner product, not towards zero, so that a
        few examples are enough. With none, the result is the inner product."""
        from sklearn.linear_model import LogisticRegression

        dim = z.shape[1]
        zeros = np.zeros(dim, np.float32)
        if not examples:
            return cls(zeros + 1, zeros, zeros, np.zeros(1, np.float32))
        stride = 1 + len(examples.labels) // MAX_EXAMPLES
        u, v = z[examples.pairs[:, ::stride]].astype(np.float64)
        labels = examples.labels[::stride]
        if labels.all():
            return cls.fit(z, Labelled(examples.positives, examples.negatives[:, :0]), directed)
        product = u * v
        blocks = [product.sum(axis=1, keepdims=True), product, *([u, v] if directed else [])]
        spreads = [max(float(np.sqrt(block.var(axis=0).mean())), 1e-12) for block in blocks]
        spreads[0] /= 10
        scaled = np.hstack([block / spread for block, spread in zip(blocks, spreads, strict=True)])
        centre = scaled.mean(axis=0)
        with one_blas_thread(scaled.size < SMALL):
            fitted = LogisticRegression(C=c, solver="newton-cholesky").fit(scaled - centre, labels)
        weights = fitted.coef_[0] / np.repeat(spreads, [block.shape[1] for block in blocks])
        parts = np.pad(weights[1:].reshape(-1, dim), ((0, 0 if directed else 2), (0, 0)))
        parts[0] += weights[0]
        bias = fitted.intercept_ - fitted.coef_ @ centre
        return cls(*(part.astype(np.float32) for part in (*parts, bias)))

    def score(self, z: np.ndarray, pairs: Pairs) -> np.ndarray:
        scores = np.empty(pairs.shape[1], dtype=np.float32)
        for start in range(0, len(scores), PAIRS_AT_ONCE):
            u, v = z[pairs[:, start : start + PAIRS_AT_ONCE]]
            terms = u * v * self.product + u * self.source + v * self.target
            scores[start : start + PAIRS_AT_ONCE] = terms.sum(axis=1) + self.bias
        return scores

    def score_all(self, z: np.ndarray, sources: np.ndarray) -> np.ndarray:
        own = z[sources]
        return (own * self.product + self.target) @ z.T + (own @ self.source + self.bias)[:, None]
