"""The GPU path. Without a GPU, torch's `meta` device stands in: it has shapes but no values, so a
step that reads a value back, or meets a tensor left on the CPU, fails."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from linkcast.errors import LinkcastError
from linkcast.evaluation.protocols import train_on
from linkcast.front import plain_errors
from linkcast.graph.auc import auc
from linkcast.models import MODELS, create_model, model_class
from linkcast.nn import loop, ops, steps
from linkcast.nn.device import choose_device
from linkcast.nn.run import Run, TrainingParams
from tests.graphs import folds_of, planted, with_features
from tests.nn.gpu import needs_gpu

TRAINED = [name for name in MODELS if issubclass(model_class(name).Params, TrainingParams)]
CASES = [(name, {}) for name in TRAINED] + [
    ("dagrl", {"max_nodes": 60}),
    ("dadsat", {"max_nodes": 60}),
    ("dadsat", {"text": False, "max_batches": 2, "batch_size": 32}),
    ("graphsage", {"aggregators": "max"}),
    ("graphsage", {"objective": "links"}),
]


class OneDevice(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        tensors = [
            t for t in tree_leaves((args, kwargs)) if isinstance(t, torch.Tensor) and t.dim()
        ]
        assert len({t.device for t in tensors}) <= 1, f"{function} mixes devices"
        return function(*args, **(kwargs or {}))


class Stepped(Exception):
    pass


def prepared(name, params, device):
    events, vectors = planted("temporal directed")
    [(_, fold, heldout)] = folds_of(events)
    model = create_model(name, params, Run(device=device))
    return model, with_features(fold, model, vectors), heldout


@pytest.mark.parametrize(("name", "params"), CASES)
def test_a_training_step_stays_on_its_device(name, params, monkeypatch):
    def one_step(optimiser, losses):
        network = optimiser.network.train()
        with OneDevice():
            next(iter(losses)).backward()
        assert {p.grad.device.type for p in network.parameters() if p.grad is not None} == {"meta"}
        raise Stepped

    monkeypatch.setattr(steps.Adam, "epoch", one_step)
    model, fold, _ = prepared(name, params, "meta")
    with pytest.raises(Stepped):
        model.fit(fold.past, fold.validation)


def test_the_check_catches_a_tensor_left_behind():
    with OneDevice(), pytest.raises(AssertionError, match="mixes devices"):
        torch.ones(3, device="meta").index_select(0, torch.zeros(2, dtype=torch.long))


def test_a_gpu_that_is_not_there_is_refused():
    with pytest.raises(LinkcastError, match="Use 'auto' or 'cpu'"):
        choose_device("cuda:99")


def scores_on(device, name, params):
    model, fold, heldout = prepared(name, params, device)
    train_on(model, fold)
    return heldout.test.labels, model.score(heldout.test.pairs)


@needs_gpu
@pytest.mark.parametrize(("name", "params"), CASES)
def test_models_learn_as_well_on_cuda_and_repeat_exactly(name, params, monkeypatch):
    """The second run on CUDA replays nothing, as the first epoch after a checkpoint does not."""
    labels, scores = scores_on("cuda", name, params)
    assert auc(labels, scores) == pytest.approx(auc(*scores_on("cpu", name, params)), abs=0.08)
    monkeypatch.setattr(loop, "epoch_runner", lambda optimiser, fixed: optimiser.epoch)
    np.testing.assert_array_equal(scores_on("cuda", name, params)[1], scores)
    assert not torch.are_deterministic_algorithms_enabled()


@needs_gpu
@pytest.mark.parametrize("name", ["dagrl", "dadsat"])
def test_a_gpu_without_triton_learns_the_same(name, monkeypatch):
    fused = auc(*scores_on("cuda", name, {}))
    monkeypatch.setattr(ops, "_triton_can_run", lambda: False)
    assert auc(*scores_on("cuda", name, {})) == pytest.approx(fused, abs=0.03)


@needs_gpu
def test_a_full_gpu_gives_advice(capsys):
    with pytest.raises(SystemExit), plain_errors():
        torch.empty(2**40, device="cuda")
    assert "max_nodes" in capsys.readouterr().err
