import copy

import pytest
import torch

from linkcast.errors import LinkcastError
from linkcast.nn import loop
from linkcast.nn.run import Run, TrainingParams
from linkcast.nn.steps import Adam


def train(folder=None, *, dies_at=None, scores=None, lr=0.05):
    """The weights, the best epoch and how many epochs ran."""
    torch.manual_seed(0)
    network, ran = torch.nn.Linear(3, 1), []

    def losses(rng):
        ran.append(1)
        if len(ran) == dies_at:
            raise KeyboardInterrupt
        yield (network(torch.randn(8, 3)) - rng.normal(3)).square().mean().square()

    def validate():
        return scores.pop(0) if scores else -abs(float(network.bias) - 0.7)

    params = TrainingParams(lr=lr, epochs=40, patience=10, validate_every=2)
    best = loop.train(network, losses, params, Run(checkpoints=folder), validate)
    return torch.cat([p.detach().flatten() for p in network.parameters()]), best, len(ran)


def test_stops_early_and_keeps_the_best_epoch():
    weights, best, ran = train(scores=[0.1, 0.9] + [0.2] * 20)
    assert (best, ran) == (4, 14)
    assert torch.equal(weights, train(scores=[0.1, 0.9] + [0.5] * 20)[0])
    assert not torch.equal(weights, train(scores=[0.1, 0.2, 0.9] + [0.5] * 20)[0])


@pytest.mark.parametrize("dies_at", [4, 21])
def test_a_killed_run_resumes_and_ends_the_same(tmp_path, monkeypatch, dies_at):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    weights, best, ran = train()
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, dies_at=dies_at)
    resumed = train(tmp_path)
    assert torch.equal(resumed[0], weights)
    assert resumed[1:] == (best, ran - (dies_at - 1) // 2 * 2)


def test_steps_are_those_of_torchs_adam():
    x, ours = torch.randn(8, 3), torch.nn.Linear(3, 2)
    theirs = copy.deepcopy(ours)
    params = TrainingParams(lr=0.1, weight_decay=0.01)
    Adam(ours, params).epoch(ours(x).square().mean() for _ in range(5))
    optimiser = torch.optim.Adam(theirs.parameters(), lr=0.1, weight_decay=0.01)
    for _ in range(5):
        optimiser.zero_grad()
        theirs(x).square().mean().backward()
        optimiser.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_a_damaged_checkpoint_starts_over(tmp_path):
    (tmp_path / "training-0.safetensors").write_bytes(b"cut off")
    assert torch.equal(train(tmp_path)[0], train()[0])


def test_a_loss_that_is_not_finite_names_the_remedy():
    with pytest.raises(LinkcastError, match=r"diverged.*`lr`"):
        train(lr=1e30)
