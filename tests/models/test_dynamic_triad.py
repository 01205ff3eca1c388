import numpy as np
import torch

from linkcast.models.dynamic_triad import Closure
from linkcast.nn.tokens import Tokens
from tests.graphs import planted, timeline_of
from tests.models.fitting import fit_on, history_of


def square():
    """The cycle 0-1-2-3, whose diagonal 0-2 closes at the next step while 1-3 does not."""
    history = history_of([(0, 1), (1, 2), (2, 3), (0, 3), (0, 2)], time=[0, 0, 0, 0, 1])
    tokens = Tokens.of(history)
    return Closure(history, tokens, tokens.structure)


def test_finds_every_introducer_of_a_closed_pair():
    assert sorted(square().closed.T.tolist()) == [[0, 1, 2], [0, 3, 2]]


def test_em_follows_the_gradient_of_the_exact_likelihood():
    closure, rng = square(), np.random.default_rng(0)
    along = torch.tensor([0.3, -0.2, 0.1, 0.6, 0, 0], requires_grad=True)
    triads = np.array([[0, 1, 2], [0, 3, 2], [1, 0, 3], [1, 2, 3]]).T
    i, k, j = along[triads.ravel()].view(3, -1)
    refuses = 1 - torch.sigmoid(2 * k - i - j + 0.2)
    exact = -(torch.log(1 - refuses[0] * refuses[1]) + refuses[2:].log().sum()) / 4
    closure.starts = np.tile(closure.starts, 20_000)
    drawn = closure.loss(along, torch.tensor(0.2), rng)
    gradients = [torch.autograd.grad(loss, along)[0] for loss in (drawn, exact)]
    torch.testing.assert_close(*gradients, atol=0.01, rtol=0)


def vectors(**params):
    history = timeline_of(planted("temporal")[0]).history
    model = fit_on(history, "dynamic_triad", dim=8, epochs=40, **params)
    return model.network.vectors().detach().numpy(), model.tokens


def test_smoothness_holds_a_nodes_vectors_together():
    def movement(z, tokens):
        return np.square(np.diff(z[tokens.successions()], axis=0)).mean() / z.var()

    assert movement(*vectors(smoothness=10)) < movement(*vectors(smoothness=0)) / 4


def test_closure_moves_the_vectors_within_the_unit_ball():
    z = vectors(closure=1)[0]
    assert np.abs(z - vectors(closure=0)[0]).mean() > 0.01
    assert np.linalg.norm(z, axis=1).max() <= 1 + 1e-5
