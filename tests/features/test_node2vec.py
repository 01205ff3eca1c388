import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp

from linkcast.features.node2vec import learn_from_walks
from linkcast.features.settings import Node2VecSettings
from linkcast.graph.walks import random_walks
from tests.graphs import planted, timeline_of
from tests.workspace import ROOT


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (4, 0.25), (2, 3)])
@pytest.mark.parametrize("weight", [1, 3])
def test_steps_have_node2vecs_probabilities(p, q, weight):
    """Having come from 0 to 1, a walk goes back, to 2 (a neighbour of 0) or away to 3."""
    graph = np.array([[0, 1, 1, 0], [1, 0, 1, weight], [1, 1, 0, 0], [0, weight, 0, 0]], np.float32)
    walks = random_walks(sp.csr_array(graph), np.zeros(60_000), 3, np.random.default_rng(0), p, q)
    found = np.bincount(walks[walks[:, 1] == 1, 2], minlength=4)
    expected = np.array([1 / p, 0, 1, weight / q])
    np.testing.assert_allclose(found / found.sum(), expected / expected.sum(), atol=0.01)


def vectors(seed):
    graph = timeline_of(planted()[0]).history.adjacency()
    settings = Node2VecSettings(dim=16, q=0.5)
    return learn_from_walks(graph, settings, np.random.default_rng(seed)).inputs


@pytest.mark.parametrize("threads", ["1", "3"])
def test_same_seed_same_bytes_on_any_number_of_threads(threads):
    code = "from tests.features.test_node2vec import vectors; print(vectors(0).tobytes().hex())"
    environment = os.environ | {"NUMBA_NUM_THREADS": threads, "OMP_WAIT_POLICY": "passive"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment)
    assert bytes.fromhex(printed.decode()) == vectors(0).tobytes() != vectors(1).tobytes()


def test_nodes_of_one_community_lie_close():
    z = vectors(0)[:117] - vectors(0)[:117].mean(axis=0)
    nearest = (z @ z.T - 1e9 * np.eye(117)).argmax(axis=1)
    assert np.mean(nearest % 6 == np.arange(117) % 6) > 0.95
