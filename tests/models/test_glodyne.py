from itertools import combinations

import numpy as np
import pytest

from linkcast.features.partition import partition
from linkcast.models.glodyne import representatives
from tests.models.fitting import fit_on, history_of, random_history

CLIQUES = [(8 * c + u, 8 * c + v) for c in range(10) for u, v in combinations(range(8), 2)]
RING = CLIQUES + [(8 * c, (8 * c + 9) % 80) for c in range(10)]


def test_parts_cut_few_links():
    history = history_of(np.random.default_rng(0).permutation(80)[RING])
    source, target = partition(history.adjacency(), 10)[history.pairs]
    assert (source != target).mean() < 0.3  # a random partition cuts 0.9


@pytest.mark.parametrize("parts", [1, 7, 20, 200])
def test_parts_are_balanced(parts):
    sizes = np.bincount(partition(random_history(200, 500).adjacency(), parts))
    assert len(sizes) == parts
    assert max(1, int(160 / parts)) <= sizes.min() <= sizes.max() <= np.ceil(240 / parts)


def test_a_representative_is_drawn_by_softmax_within_its_part():
    part, score = np.arange(8000) // 2, np.tile(np.log([1, 3]), 4000)
    chosen = representatives(part, score, np.random.default_rng(0))
    np.testing.assert_array_equal(part[chosen], np.arange(4000))
    assert (chosen % 2).mean() == pytest.approx(0.75, abs=0.03)


def test_selects_new_nodes_and_a_tenth_of_the_rest_and_remembers_the_others_change():
    arrivals = [(80, 3)] + [(4, other) for other in range(8, 80)]
    history = history_of(RING + arrivals, time=[0] * len(RING) + [1] * len(arrivals))
    model = fit_on(history.until(1), "glodyne", dim=4, walks=1)
    model.degree, model.reservoir = np.r_[model.degree, 0], np.r_[model.reservoir, 0]
    chosen = model.select(history.adjacency())
    assert {4, 80} <= set(chosen) and len(chosen) <= 9
    waiting = np.setdiff1d([3, *range(8, 80)], chosen)
    np.testing.assert_array_equal(np.flatnonzero(model.reservoir), waiting)
