"""Training and evaluating one fold, as jobs that take values and return values."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from linkcast.evaluation.protocols import Outcome, evaluate_fold, train_on
from linkcast.evaluation.settings import EvaluateSettings
from linkcast.features.content import with_text
from linkcast.graph.folds import Fold, HeldOut
from linkcast.models import create_model
from linkcast.models.store import Saved
from linkcast.nn.run import Run
from linkcast.storage import cache_folder, read_json, write_json


def with_features(fold: Fold, vectors: np.ndarray | None, node2vec: np.ndarray | None) -> Fold:
    """`vectors` has a row per document of the dataset, and `node2vec` one per node of the fold."""
    history = fold.history if vectors is None else with_text(fold.history, vectors)
    return replace(fold, history=replace(history, node2vec=node2vec))


@dataclass(frozen=True)
class Training:
    model: str
    params: dict[str, Any]
    fold: Fold
    label: str = ""
    checkpoints: str | None = None
    """A key in the worker's own cache, unique to these params, inputs and code."""


@dataclass(frozen=True)
class Trained:
    model: Saved
    facts: dict[str, Any]
    """validation (auc, mrr and threshold) and curve."""

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        write_json(folder / "training.json", self.facts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Saved.load(folder), read_json(folder / "training.json"))


def train_job(job: Training, device: str) -> tuple[Trained, float]:
    """The fitted model, and the seconds that it took."""
    checkpoints = cache_folder("training") / job.checkpoints if job.checkpoints else None
    model = create_model(job.model, job.params, Run(job.fold.seed, device, job.label, checkpoints))
    start = time.perf_counter()
    facts = {"validation": train_on(model, job.fold), "curve": model.run.curve}
    return Trained(Saved.of(model, job.model), facts), time.perf_counter() - start


@dataclass(frozen=True)
class Testing:
    name: str
    trained: Trained
    fold: Fold
    heldout: HeldOut
    settings: EvaluateSettings


def evaluate_job(job: Testing, device: str) -> tuple[dict[str, Any], dict[str, Outcome]]:
    """The fold's facts, and its outcome under each protocol."""
    model = job.trained.model.restore(job.fold.final, device)
    threshold = job.trained.facts["validation"]["threshold"]
    outcomes = evaluate_fold(model, job.fold, job.heldout, threshold, job.settings)
    return {"fold": job.name} | job.heldout.facts | job.trained.facts, dict(outcomes)
