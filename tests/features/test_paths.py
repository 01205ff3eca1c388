import numpy as np
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from linkcast.features import similarity
from linkcast.features.nearest import top_product
from linkcast.features.paths import Chain, Hop

N = 14


def matrices(seed, count, density):
    rng = np.random.default_rng(seed)
    return rng, [sp.random_array((N, N), density=density, rng=rng).tocsr() for _ in range(count)]


@given(st.integers(0, 10**6), st.integers(2, 4), st.floats(0, 0.6), st.sampled_from([0, 5, 400]))
def test_chains_equal_dense_products(seed, hops, density, count):
    rng, factors = matrices(seed, hops, density)
    pairs = rng.integers(N, size=(2, count))
    found = Chain([Hop.of(m, m.data, m.data**2) for m in factors]).at(pairs)
    for channel in range(2):
        product = factors[0].toarray() ** (channel + 1)
        for level, factor in enumerate(factors[1:]):
            product = product @ factor.toarray() ** (channel + 1)
            np.testing.assert_allclose(found[:, level, channel], product[tuple(pairs)], rtol=1e-5)


@given(st.integers(0, 10**6), st.integers(1, 16))
def test_top_entries_equal_a_full_sort(seed, k):
    rng, (left, right, skip) = matrices(seed, 3, 0.3)
    sources = np.flatnonzero(rng.random(N) < 0.6)
    full = (left @ right).toarray() * (1 - np.eye(N))
    for found, expected in (
        (top_product(left, right, sources, k, skip), full * (skip.toarray() == 0)),
        (similarity.VectorIndex(right.toarray().T).top(left.toarray(), sources, k), full),
    ):
        expected = expected * np.isin(np.arange(N), sources)[:, None]
        expected[expected < np.sort(expected, axis=1)[:, [-min(k, N)]]] = 0
        np.testing.assert_allclose(found.toarray(), expected, rtol=1e-5)


def test_cells_find_nearly_all_neighbours_among_the_allowed_nodes(monkeypatch):
    rng = np.random.default_rng(0)
    topics = rng.normal(size=(50, 16))
    vectors = similarity.unit_rows(
        topics[rng.integers(50, size=4000)] + rng.normal(size=(4000, 16))
    )
    vectors[:100] = 0
    allowed, sources = np.arange(0, 4000, 2), np.arange(0, 4000, 7)
    exact = similarity.VectorIndex(vectors, allowed).top(vectors, sources, 5)
    monkeypatch.setattr(similarity, "CELL", 40)
    index = similarity.VectorIndex(vectors, allowed)
    found = index.top(vectors, sources, 5)
    assert len(index.cells) > 3 * similarity.PROBES and not (found.indices % 2).any()
    assert 0.95 * exact.nnz < found.multiply(exact).nnz <= found.nnz == exact.nnz
