"""SEAL: enclosing subgraphs against NetworkX, and the network's pooling and batching."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
import torch

from linkcast.graph.enclosing import Enclosing
from linkcast.nn.dgcnn import sort_pooling
from tests.models.fitting import fit_on, history_of, random_history

# The labels of the paper's section 4.1, in order from 2.
RADII = sorted(
    ((near, far) for far in range(1, 16) for near in range(1, far + 1)),
    key=lambda radii: (sum(radii), radii[0]),
)


def subgraph(history, u, v, hops=1, cap=100, outer=100):
    enclosing, pair = Enclosing(history, hops, cap, outer, seed=0), np.array([[u], [v]])
    return enclosing.extract(pair, enclosing.survey(pair))


def slow_subgraph(history, u, v, hops):
    graph = nx.from_scipy_sparse_array(history.adjacency())
    graph.remove_edges_from([(u, v)])
    graph = graph.subgraph({*nx.ego_graph(graph, u, hops), *nx.ego_graph(graph, v, hops)})
    reach = [
        nx.shortest_path_length(graph.subgraph(set(graph) - {other}), end)
        for end, other in ((u, v), (v, u))
    ]
    labels = dict.fromkeys(graph, 0) | {u: 1, v: 1}
    for node in reach[0].keys() & reach[1].keys():
        labels[node] = 2 + RADII.index(tuple(sorted(far[node] for far in reach)))
    return labels, {*graph.to_directed().edges, *((node, node) for node in graph)}


@pytest.mark.parametrize("hops", [1, 2, 3])
def test_subgraphs_and_labels_match_networkx(hops):
    history = random_history(20, 32)
    for u, v in combinations(range(20), 2):
        found, (labels, edges) = subgraph(history, u, v, hops), slow_subgraph(history, u, v, hops)
        assert dict(zip(found.nodes, found.labels, strict=True)) == labels
        assert sorted(map(tuple, found.nodes[found.edges.T])) == sorted(edges)


@pytest.mark.parametrize("directed", [False, True])
def test_a_link_leaves_no_trace_in_its_own_subgraph_even_when_capped(directed):
    history = random_history(20, 120, directed=directed)
    for row in range(0, len(history.links), 5):
        without = history.without(np.arange(len(history.links)) == row)
        one, other = (subgraph(h, *history.pairs[:, row], 2, 2, 3) for h in (history, without))
        for name in ("nodes", "labels", "roles"):
            np.testing.assert_array_equal(getattr(one, name), getattr(other, name))
        assert sorted(map(tuple, one.edges.T)) == sorted(map(tuple, other.edges.T))


def test_hubs_are_capped_and_keep_their_common_neighbours():
    spokes = [(0, i) for i in range(2, 1004)] + [(1, i) for i in range(1002, 2000)]
    found = subgraph(history_of(spokes), 0, 1, cap=5)
    assert len(found.nodes) == 2 + 2 + 5 + 5
    assert set(found.nodes[found.labels == 2]) == {1002, 1003}
    assert found.edges.shape[1] == 14 + 2 * (4 + 10)


def test_roles_show_direction_and_the_reverse_link():
    found = subgraph(history_of([(0, 1), (1, 0), (0, 2), (2, 1), (3, 0)], directed=True), 0, 1)
    roles = dict(zip(found.nodes, found.roles, strict=True))
    assert roles == {0: 16 + 4, 1: 32 + 2, 2: 1 + 8, 3: 2}


def test_sort_pooling_keeps_the_highest_and_pads():
    key = torch.tensor([0.1, -0.9, 0.5, 0.3, -1.0, 1.0])
    assert sort_pooling(key, torch.tensor([0, 4, 6]), 3).tolist() == [[2, 3, 0], [5, 4, 6]]


@pytest.mark.parametrize("directed", [False, True])
def test_sharing_work_between_equal_subgraphs_changes_no_score(directed):
    model = fit_on(random_history(26, 20, directed=directed), "seal", epochs=2)
    pairs = np.transpose(list(permutations(range(26), 2)))
    assert len(set(model.enclosing.survey(pairs)[2])) < 0.8 * model.history.space.size
    alone = [model.score(pair[:, None])[0] for pair in pairs.T]
    np.testing.assert_allclose(model.score(pairs), alone, atol=1e-5)


def test_what_it_learned_carries_over_to_new_nodes():
    def cliques(count):
        return [(5 * c + i, 5 * c + j) for c in range(count) for i, j in combinations(range(5), 2)]

    model = fit_on(history_of(cliques(10)), "seal", epochs=10)
    model.update(history_of(cliques(12)[:-1]))
    missing, across = model.score(np.array([[58, 50], [59, 59]]))
    assert missing > 0 > across
