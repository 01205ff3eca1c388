"""Laplacian eigenmaps of a sparse graph, and their first-order update when the graph changes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.linalg
import scipy.sparse as sp

FLOOR = 0.05
"""Eigenvectors with a lower mu say nothing about which nodes are close, and are dropped."""
ROUNDS, DEGREE = 5, 8


@dataclass(frozen=True)
class Spectrum:
    """The leading solutions of A a = mu D a, with a' D a = 1.

    These are the solutions of L a = lambda D a with the least lambda = 1 - mu. D holds each
    degree plus `offset`, without which every small component would claim an eigenvector.
    """

    graph: sp.csr_array
    offset: float
    values: np.ndarray
    vectors: np.ndarray

    @classmethod
    def of(
        cls, graph: sp.csr_array, rank: int, regulariser: float, rng: np.random.Generator
    ) -> Self:
        """At most `rank` solutions. The offset is `regulariser` times the mean degree."""
        graph = graph.astype(np.float64)
        offset = max(regulariser * float(graph.sum()) / graph.shape[0], 1e-9)
        scale = sp.diags_array((graph.sum(axis=1) + offset) ** -0.5)
        values, vectors = _leading((scale @ graph @ scale).tocsr(), rank, rng)
        telling = values > min(FLOOR, values[0] / 2)
        return cls(graph, offset, values[telling], scale @ vectors[:, telling])

    def first(self, rank: int) -> Self:
        return type(self)(self.graph, self.offset, self.values[:rank], self.vectors[:, :rank])

    def perturbed(self, graph: sp.csr_array) -> Self:
        """The first-order solutions for `graph`, which may have more nodes; theirs are zero.

        With c_ji = a_j' (dA - mu_i dD) a_i: d mu_i = c_ii, and
        d a_i = -(a_i' dD a_i) a_i / 2 + sum over j != i of a_j c_ji / (mu_i - mu_j).
        """
        graph, old = graph.astype(np.float64), self.graph.copy()
        old.resize(graph.shape)
        a = np.pad(self.vectors, ((0, graph.shape[0] - len(self.vectors)), (0, 0)))
        change = graph - old
        of_degree = a.T @ (change.sum(axis=1)[:, None] * a)
        coupling = a.T @ (change @ a) - of_degree * self.values
        gap = self.values - self.values[:, None]
        # c / gap where the gap is wide, and bounded where first-order theory does not hold.
        mixing = coupling * gap / (gap**2 + 4 * coupling**2 + 1e-24)
        np.fill_diagonal(mixing, (1 + of_degree.diagonal()).clip(0.25) ** -0.5)
        values = self.values + coupling.diagonal() * mixing.diagonal() ** 2
        return type(self)(graph, self.offset, values.clip(FLOOR, 1), a @ mixing)

    def swept(self) -> Self:
        """a <- D^-1 A a, rescaled. An exact solution stays; a new node gets its neighbours' mix."""
        degree = self.graph.sum(axis=1)[:, None] + self.offset
        a = self.graph @ self.vectors / degree
        a /= np.sqrt((degree * a**2).sum(axis=0)).clip(1e-12)
        return type(self)(self.graph, self.offset, self.values, a)


def _leading(
    matrix: sp.csr_array, rank: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The top eigenpairs of a symmetric matrix with spectrum in [-1, 1], largest first.

    Chebyshev-filtered subspace iteration: unlike Lanczos it copes with repeated eigenvalues, and
    it draws only from `rng`.
    """
    n = matrix.shape[0]
    block = rng.standard_normal((n, min(n, rank + rank // 4 + 8)))
    cut = 0.0
    for _ in range(ROUNDS):
        centre, radius = (cut - 1) / 2, (cut + 1) / 2
        damping = (matrix - centre * sp.eye_array(n)) / radius
        before, block = block, damping @ block
        for _ in range(DEGREE - 1):
            before, block = block, 2 * (damping @ block) - before
        block = scipy.linalg.qr(block, mode="economic")[0]
        values, rotation = np.linalg.eigh(block.T @ (matrix @ block))
        block, cut = block @ rotation, max(float(values[0]), 0.0)
    return values[::-1][:rank], block[:, ::-1][:, :rank]
