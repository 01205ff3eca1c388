"""A fitted model on disk: its name and params as JSON, and its arrays as safetensors."""

import hashlib
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from linkcast.errors import LinkcastError
from linkcast.graph.history import History
from linkcast.models import create_model
from linkcast.models.base import Model
from linkcast.nn.run import Run
from linkcast.storage import read_json, reading, write_json

FORMAT = 1


def save_model(model: Model, name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    weights = save({key: np.asarray(value, order="C") for key, value in model.state().items()})
    (folder / "weights.safetensors").write_bytes(weights)
    facts = {
        "format": FORMAT,
        "model": name,
        "params": model.params.model_dump(mode="json"),
        "seed": model.run.seed,
        "sha256": hashlib.sha256(weights).hexdigest(),
    }
    write_json(folder / "model.json", facts)


def read_facts(folder: Path) -> dict:
    """The contents of model.json, if this release can read the folder."""
    facts = read_json(folder / "model.json")
    version = facts.get("format") if isinstance(facts, dict) else None
    if version != FORMAT:
        raise LinkcastError(
            f"{folder} holds a model of format {version}, but this linkcast reads format {FORMAT}. "
            "Upgrade linkcast, or train the model again."
        )
    return facts


def load_model(folder: Path, history: History, device: str = "auto") -> Model:
    """The saved model, ready to score. `history` is the last one that it was given."""
    facts = read_facts(folder)
    with reading(folder):
        model = create_model(facts["model"], facts["params"], Run(facts["seed"], device))
        weights = (folder / "weights.safetensors").read_bytes()
        if hashlib.sha256(weights).hexdigest() != facts["sha256"]:
            raise ValueError("the weights do not match their checksum")
        state = load(weights)
    model.restore(history, state)
    return model
