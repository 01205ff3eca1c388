"""One epoch of Adam, which a GPU can record once and then replay."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from linkcast.nn.run import TrainingParams


class Adam:
    """torch's fused Adam step. Its `Optimizer` class would spend seconds importing the compiler."""

    def __init__(self, network: nn.Module, params: TrainingParams) -> None:
        self.network, self.params = network, params
        self.weights = list(network.parameters())
        self.state = {
            f"{kind}.{index}": weight.new_zeros(() if kind == "steps" else weight.shape)
            for kind in ("mean", "square", "steps")
            for index, weight in enumerate(self.weights)
        }

    def epoch(self, losses: Iterable[Tensor]) -> Tensor:
        """Step on each loss. The mean is left on the device, so that no step waits for it."""
        self.network.train()
        seen = [self._step(loss) for loss in losses]
        return torch.stack(seen).mean() if seen else torch.zeros(())

    def _step(self, loss: Tensor) -> Tensor:
        found = torch.autograd.grad(loss, self.weights, allow_unused=True)
        grads = {index: g.contiguous() for index, g in enumerate(found) if g is not None}
        means, squares, steps = (
            [self.state[f"{kind}.{index}"] for index in grads]
            for kind in ("mean", "square", "steps")
        )
        adam(
            [self.weights[index].detach() for index in grads],
            list(grads.values()),
            means,
            squares,
            [],
            steps,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.params.lr,
            weight_decay=self.params.weight_decay,
            eps=1e-8,
            maximize=False,
        )
        return loss.detach()


class Replayed:
    """Runs `work` as it is the first time, and from then on as a CUDA graph.

    An epoch is hundreds of kernels that each take less time than Python needs to launch them.
    `work` must keep its shapes, never read a value back, and draw only from torch's generator.
    """

    def __init__(self) -> None:
        self.stream = torch.cuda.Stream()
        self.graph: torch.cuda.CUDAGraph | None = None
        self.result: Tensor | None = None

    def __call__(self, work: Callable[[], Tensor]) -> Tensor:
        if self.result is None:
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                self.result = work()
            torch.cuda.current_stream().wait_stream(self.stream)
            return self.result
        if self.graph is None:
            self.graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graph, stream=self.stream):
                self.result = work()
        self.graph.replay()
        return self.result


def epoch_runner(optimiser: Adam, *, fixed: bool) -> Callable[[Iterable[Tensor]], Tensor]:
    """`optimiser.epoch`, replayed if it runs on a GPU and every epoch is the same `fixed` work."""
    if not (fixed and optimiser.weights[0].is_cuda):
        return optimiser.epoch
    replayed = Replayed()
    return lambda losses: replayed(lambda: optimiser.epoch(losses))
