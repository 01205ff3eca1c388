"""A fitted model as bytes: its name and params as JSON, and its arrays as safetensors."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy

from linkcast.errors import LinkcastError
from linkcast.graph.history import History
from linkcast.models import create_model
from linkcast.models.base import Model
from linkcast.nn.run import Run
from linkcast.storage import read_json, reading, write_json

FORMAT = 1


@dataclass(frozen=True)
class Saved:
    name: str
    params: dict[str, Any]
    seed: int
    weights: bytes

    @classmethod
    def of(cls, model: Model, name: str) -> Self:
        arrays = {key: np.asarray(value, order="C") for key, value in model.state().items()}
        params = model.params.model_dump(mode="json")
        return cls(name, params, model.run.seed, safetensors.numpy.save(arrays))

    def restore(self, history: History, device: str = "auto") -> Model:
        """The model, ready to score. `history` is the last one that it was given."""
        model = create_model(self.name, self.params, Run(self.seed, device))
        model.restore(history, safetensors.numpy.load(self.weights))
        return model

    def save(self, folder: Path) -> None:
        facts = {"format": FORMAT, "model": self.name, "params": self.params, "seed": self.seed}
        write_json(folder / "model.json", facts | {"sha256": _checksum(self.weights)})
        (folder / "weights.safetensors").write_bytes(self.weights)

    @classmethod
    def load(cls, folder: Path) -> Self:
        facts = read_json(folder / "model.json")
        with reading(folder):
            if facts["format"] != FORMAT:
                raise LinkcastError(
                    f"{folder} holds a model of format {facts['format']}, but this linkcast reads "
                    f"format {FORMAT}. Upgrade linkcast, or train the model again."
                )
            weights = (folder / "weights.safetensors").read_bytes()
            if _checksum(weights) != facts["sha256"]:
                raise ValueError("the weights do not match their checksum")
            return cls(facts["model"], facts["params"], facts["seed"], weights)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
