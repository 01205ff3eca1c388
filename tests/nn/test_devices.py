"""The GPU path. Without a GPU, torch's `meta` device stands in: it has shapes but no values, so a
step that reads a value back, or meets a tensor left on the CPU, fails."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from linkcast.errors import LinkcastError
from linkcast.evaluation.protocols import train_on
from linkcast.graph.auc import auc
from linkcast.models import MODELS, create_model, model_class
from linkcast.nn import layers, loop
from linkcast.nn.device import choose_device
from linkcast.nn.ops import Edges
from linkcast.nn.run import Run, TrainingParams
from tests.graphs import folds_of, planted, with_features

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")

TRAINED = [name for name in MODELS if issubclass(model_class(name).Params, TrainingParams)]
SPARSE = {"gcn", "gcn_ae", "graphsage"}  # torch has no sparse products on `meta`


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


@pytest.mark.parametrize(
    ("name", "params"),
    [(name, {}) for name in TRAINED if name not in SPARSE]
    + [("dagrl", {"max_nodes": 60}), ("dadsat", {"max_nodes": 60}), ("dadsat", {"text": False})],
)
def test_a_training_step_stays_on_its_device(name, params, monkeypatch):
    def one_step(network, optimiser, losses):
        network.train()
        with OneDevice():
            next(iter(losses)).backward()
        assert {p.grad.device.type for p in network.parameters() if p.grad is not None} == {"meta"}
        raise Stepped

    monkeypatch.setattr(loop, "_epoch", one_step)
    model, fold, _ = prepared(name, params, "meta")
    with pytest.raises(Stepped):
        model.fit(fold.past, fold.validation)


def test_the_check_catches_a_tensor_left_behind():
    with OneDevice(), pytest.raises(AssertionError, match="mixes devices"):
        torch.ones(3, device="meta").index_select(0, torch.zeros(2, dtype=torch.long))


def test_a_gpu_that_is_not_there_is_refused():
    with pytest.raises(LinkcastError, match="Use 'auto' or 'cpu'"):
        choose_device("cuda:99")


@needs_gpu
@pytest.mark.parametrize(
    "make",
    [
        lambda: layers.GATv2(8, 16, 4),
        lambda: layers.GIN(8, 16),
        lambda: layers.DotProductAttention(8, 16, 4, 0.0),
    ],
)
def test_cuda_values_and_gradients_equal_the_cpus(make):
    torch.manual_seed(0)
    layer, x, index, found = make(), torch.randn(50, 8), torch.randint(50, (2, 300)), []
    for device in ("cpu", "cuda"):
        out = layer.to(device)(x.to(device), Edges(*index.to(device), 50))
        gradients = torch.autograd.grad(out.square().sum(), list(layer.parameters()))
        found.append([tensor.cpu() for tensor in (out, *gradients)])
    torch.testing.assert_close(*found, atol=1e-3, rtol=1e-3)


@needs_gpu
@pytest.mark.parametrize("name", TRAINED)
def test_models_learn_as_well_on_cuda(name):
    scores = []
    for device in ("cpu", "cuda"):
        model, fold, heldout = prepared(name, {}, device)
        train_on(model, fold)
        scores.append(auc(heldout.test.labels, model.score(heldout.test.pairs)))
    assert np.ptp(scores) < 0.08
