"""Train and evaluate in memory, with no files: for sweeps, tuning and benchmarks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from linkcast.evaluation.evaluated import Evaluated
from linkcast.evaluation.jobs import Testing, Training, evaluate_job, train_job, with_features
from linkcast.evaluation.settings import EvaluateSettings
from linkcast.features.node2vec import node2vec_job
from linkcast.features.text import embed_documents
from linkcast.graph.folds import HeldOut
from linkcast.graph.snapshots import build_timeline
from linkcast.graph.splits import NamedFold, make_folds
from linkcast.graph.windows import cut_windows
from linkcast.jobs import run_jobs
from linkcast.models import create_model
from linkcast.params import Params
from linkcast.sources.events import Events
from linkcast.sources.spec import DatasetSpec


@dataclass(frozen=True)
class Experiment:
    """One dataset's folds, and its features as soon as a model needs them."""

    events: Events
    spec: DatasetSpec
    params: Params

    @cached_property
    def folds(self) -> list[NamedFold]:
        timeline = build_timeline(self.events, cut_windows(self.events, self.spec))
        return list(make_folds(self.events, timeline, self.params.split))

    @cached_property
    def vectors(self) -> np.ndarray:
        texts = self.events.documents["text"].to_pylist()
        return embed_documents(texts, self.params.text, self.params.compute)

    @cached_property
    def node2vec(self) -> list[np.ndarray]:
        jobs = [(fold, self.params.node2vec) for _, fold, _ in self.folds]
        return list(run_jobs(node2vec_job, jobs, len(jobs), self.params.compute))

    def trainings(self, model: str, params: dict[str, Any]) -> Iterator[Training]:
        needs = create_model(model, params).needs
        for index, (name, fold, _) in enumerate(self.folds):
            vectors = self.vectors if "text" in needs else None
            node2vec = self.node2vec[index] if "node2vec" in needs else None
            yield Training(model, params, with_features(fold, vectors, node2vec), f"{model} {name}")

    def evaluate(self, model: str, params: dict[str, Any]) -> Evaluated:
        jobs = [
            (name, training, heldout, self.params.evaluate)
            for (name, _, heldout), training in zip(
                self.folds, self.trainings(model, params), strict=True
            )
        ]
        return Evaluated.of(run_jobs(_whole_job, jobs, len(jobs), self.params.compute, gpu=True))


def _whole_job(job: tuple[str, Training, HeldOut, EvaluateSettings], device: str) -> Any:
    name, training, heldout, settings = job
    trained, _ = train_job(training, device)
    return evaluate_job(Testing(name, trained, training.fold, heldout, settings), device)
