import torch

from tests.models.fitting import fit_planted


def test_positions_are_learned_and_a_new_step_starts_from_the_last():
    short, _ = fit_planted("dysat", "temporal", epochs=1)
    model, fold = fit_planted("dysat", "temporal", epochs=5, update_share=0)
    learned = model.network.positions.detach().clone()
    assert not torch.allclose(learned, short.network.positions)
    model.update(fold.history)
    assert torch.equal(model.network.positions, torch.cat([learned, learned[-1:]]))


def test_inputs_are_one_hot():
    model, fold = fit_planted("dysat", "temporal", epochs=1)
    assert not model.needs
    assert model.structural.projections[0].shape == (fold.past.n, 128)
