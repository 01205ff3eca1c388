import numpy as np
import pytest
import torch
from scipy.sparse.csgraph import shortest_path
from torch.distributions import Normal, kl_divergence

from linkcast.models.dyng2g import energy, ranked_pairs
from linkcast.nn.sampling import to_edges
from tests.models.fitting import CPU, fit_on, fit_planted, history_of

BAND = history_of([(node, (node + ahead) % 40) for node in range(40) for ahead in (1, 2)])
HOPS = shortest_path(BAND.adjacency()).clip(max=3)


def test_the_energy_is_the_kl_divergence():
    mean, variance = torch.rand(2, 3, 5, generator=torch.Generator().manual_seed(0)) + 0.2
    pairs = torch.tensor([[0, 1, 2], [1, 0, 2]])
    of_i, of_j = (Normal(mean[end], variance[end].sqrt()) for end in pairs)
    torch.testing.assert_close(energy(mean, variance, pairs), kl_divergence(of_j, of_i).sum(1))


def test_triplets_are_ranked_by_hops():
    pairs, (nearer, farther) = ranked_pairs(BAND.adjacency(), np.random.default_rng(0))
    np.testing.assert_array_equal(pairs[0, nearer], pairs[0, farther])
    hops = HOPS[tuple(pairs)]
    assert set(zip(hops[nearer], hops[farther], strict=True)) == {(1, 2), (1, 3), (2, 3)}


def test_energy_rises_with_hops():
    network = fit_on(BAND, "dyng2g", dim=8, hidden=32, epochs=100, lr=0.01).network
    gaussians = network(to_edges(BAND.adjacency(), CPU).looped, torch.arange(40))
    one, two, far = (
        energy(*gaussians, torch.tensor(np.argwhere(hops == HOPS).T)).mean() for hops in (1, 2, 3)
    )
    assert one < two < far / 2


@pytest.mark.parametrize("cumulative", [True, False])
def test_weights_are_carried_into_a_longer_history(cumulative):
    params = {"hidden": 16, "epochs": 5, "carry_share": 0, "cumulative": cumulative}
    model, fold = fit_planted("dyng2g", "temporal", **params)
    table, before = model.network.table.detach().clone(), model.embeddings()
    model.update(fold.history)
    assert len(model.network.table) == fold.history.n > len(table)
    assert torch.equal(model.network.table[: len(table)], table)
    assert not np.allclose(model.embeddings()[: len(before)], before)
