"""The one training loop: Adam, validation, early stopping, progress and checkpoints."""

import json
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from tqdm import tqdm

from linkcast.errors import LinkcastError
from linkcast.nn.device import repeatable, seed_torch
from linkcast.nn.run import Run, TrainingParams
from linkcast.nn.steps import Adam, epoch_runner
from linkcast.storage import atomic

CHECKPOINT_SECONDS = 20.0

Losses = Callable[[np.random.Generator], Iterable[Tensor]]
"""Yields the loss of each batch of one epoch. Draw from the given generator or from torch's."""


@dataclass
class _Progress:
    epoch: int = 0
    best_epoch: int = 0
    best_score: float = -math.inf
    curve: list[dict[str, float | None]] = field(default_factory=list)


def train(
    network: nn.Module,
    losses: Losses,
    params: TrainingParams,
    run: Run,
    validate: Callable[[], float] | None = None,
    epochs: int | None = None,
    *,
    fixed: bool = False,
) -> int:
    """Train `network`, leave it in eval mode at its best epoch, and return that epoch.

    `validate` scores the network as it stands, higher being better. Without it the last epoch is
    the best. Each epoch is seeded on its own, so a resumed run ends as an unbroken one would.
    `fixed` promises that `losses` meets the terms of `steps.Replayed`.
    """
    call, epochs = next(run.calls), params.epochs if epochs is None else epochs
    optimiser = Adam(network, params)
    one_epoch = epoch_runner(optimiser, fixed=fixed)
    checkpoint = run.checkpoints and run.checkpoints / f"training-{call}.safetensors"
    done, best = _resume(checkpoint, network, optimiser)
    saved = time.monotonic()
    bar = tqdm(total=epochs, initial=done.epoch, desc=run.label, leave=False, disable=None)
    with bar, repeatable(optimiser.weights[0].device):
        while done.epoch < epochs and done.epoch - done.best_epoch < params.patience:
            rng = np.random.default_rng([run.seed, call, done.epoch])
            seed_torch(int(rng.integers(2**63)))
            loss = one_epoch(losses(rng))
            done.epoch += 1
            bar.update()
            if done.epoch % params.validate_every and done.epoch < epochs:
                continue
            score = _check(network, float(loss), validate, done)
            if score is None or score > done.best_score:
                done.best_epoch = done.epoch
                if score is not None:
                    done.best_score = score
                    best = {name: value.clone() for name, value in network.state_dict().items()}
            bar.set_postfix(loss=float(loss), validation=score)
            if checkpoint and time.monotonic() - saved > CHECKPOINT_SECONDS:
                _save(checkpoint, network, optimiser, best, done)
                saved = time.monotonic()
    if best:
        network.load_state_dict(best)
    if validate or not run.curve:
        run.curve = done.curve
    network.eval()
    return done.best_epoch


def _check(
    network: nn.Module, loss: float, validate: Callable[[], float] | None, done: _Progress
) -> float | None:
    sound = torch.stack([weight.isfinite().all() for weight in network.parameters()]).all()
    if not (math.isfinite(loss) and sound):
        raise LinkcastError(
            f"Training diverged: by epoch {done.epoch} the loss or the weights were no longer "
            "finite. Lower this model's `lr`."
        )
    network.eval()
    with torch.no_grad():
        score = validate() if validate else None
    done.curve.append({"epoch": done.epoch, "loss": loss, "validation": score})
    return score


def _save(
    path: Path,
    network: nn.Module,
    optimiser: Adam,
    best: dict[str, Tensor],
    done: _Progress,
) -> None:
    groups = {"now": network.state_dict(), "best": best, "adam": optimiser.state}
    tensors = {
        f"{group}/{name}": value.contiguous()
        for group, values in groups.items()
        for name, value in values.items()
    }
    with atomic(path) as draft:
        save_file(tensors, draft, metadata={"progress": json.dumps(asdict(done))})


def _resume(
    path: Path | None, network: nn.Module, optimiser: Adam
) -> tuple[_Progress, dict[str, Tensor]]:
    """Load the checkpoint if there is a sound one. A damaged one means starting over."""
    if path is None or not path.exists():
        return _Progress(), {}
    groups: dict[str, dict[str, Tensor]] = {"best": {}}
    try:
        with safe_open(path, framework="pt") as stored:
            done = _Progress(**json.loads(stored.metadata()["progress"]))
            for key in stored.keys():  # noqa: SIM118
                group, name = key.split("/", 1)
                groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
    except SafetensorError:
        return _Progress(), {}
    network.load_state_dict(groups["now"])
    for name, value in optimiser.state.items():
        value.copy_(groups["adam"][name])
    return done, groups["best"]
