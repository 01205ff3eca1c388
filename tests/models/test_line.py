"""LINE."""

import numpy as np
import pytest

from linkcast.errors import LinkcastError
from tests.models.fitting import cosines, fit_on, history_of, model_of


def test_the_first_half_joins_neighbours_and_the_second_nodes_with_the_same_neighbours():
    blocks = [(6 * b + i, 6 * b + 3 + j) for b in range(8) for i in range(3) for j in range(3)]
    z = fit_on(history_of(blocks), "line", dim=32, samples=500).embeddings()
    first, second = np.split(z, 2, axis=1)
    np.testing.assert_allclose(np.linalg.norm([first, second], axis=2), 1, rtol=1e-5)
    assert cosines(first[::6], first[3::6]).min() > 0.8
    assert cosines(second[::6], second[1::6]).min() > 0.9
    assert cosines(second[::6], second[3::6]).mean() < 0.6


def test_heavy_links_pull_harder():
    ring = np.array([(i, (i + 1) % 40) for i in range(40)])
    history = history_of(np.vstack([ring, *[ring[::2]] * 30]))
    first = fit_on(history, "line", dim=32, samples=500).embeddings()[:, :16]
    close = cosines(first[ring[:, 0]], first[ring[:, 1]])
    assert close[::2].mean() > close[1::2].mean() + 0.2


def test_an_odd_size_is_refused():
    with pytest.raises(LinkcastError, match="must be even"):
        model_of("line", dim=15)
