import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkcast.models import create_model
from tests.graphs import events_of, timeline_of


def scores(name, events, pairs, **params):
    model = create_model(name, params)
    model.update(timeline_of(events).history)
    return model.score(np.array(pairs).T)


@given(st.integers(0, 10**6), st.integers(1, 60))
def test_match_networkx(seed, links):
    graph = nx.gnm_random_graph(14, links, seed=seed)
    events, pairs = events_of(*np.array(graph.edges).T, n=14), list(nx.non_edges(graph))
    adjacency = nx.to_numpy_array(graph)
    katz = np.linalg.inv(np.eye(14) - 0.01 * adjacency)
    expected = {
        "common_neighbors": [len(nx.common_neighbors(graph, *pair)) for pair in pairs],
        "adamic_adar": [value for *_, value in nx.adamic_adar_index(graph, pairs)],
        "resource_allocation": [value for *_, value in nx.resource_allocation_index(graph, pairs)],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(scores(name, events, pairs), values, rtol=1e-6)
    found = scores("katz", events, pairs, beta=0.01, length=10)
    np.testing.assert_allclose(found, [katz[pair] for pair in pairs], rtol=1e-5, atol=1e-10)


def test_recency_decays_counts_and_edgebank_does_not():
    events = events_of([0, 0, 1], [1, 1, 2], [0, 0, 2])
    pairs = [(0, 1), (2, 1), (0, 2)]
    assert scores("edgebank", events, pairs).tolist() == [1, 1, 0]
    assert scores("recency", events, pairs) == pytest.approx([0.5, 1, 0.1 * 0.5 * 1 / 1.5])


def test_bipartite_paths_have_three_steps():
    events = events_of([0, 1, 1], [2, 2, 3], sides=[0, 0, 1, 1])
    assert scores("resource_allocation", events, [(0, 3)]).tolist() == [0.25]
