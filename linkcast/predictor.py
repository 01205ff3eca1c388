"""The Python API: a fitted model together with the ids that its user knows the nodes by."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkcast.errors import LinkcastError
from linkcast.evaluation.jobs import with_features
from linkcast.evaluation.ranking import checked
from linkcast.features.node2vec import node2vec_features
from linkcast.features.settings import Node2VecSettings, TextSettings
from linkcast.graph.folds import Fold
from linkcast.graph.history import History
from linkcast.graph.pairs import NO_VALIDATION
from linkcast.graph.snapshots import build_timeline
from linkcast.graph.split_settings import SplitSettings
from linkcast.graph.splits import with_validation
from linkcast.graph.tables import read_table, to_vectors, write_columns
from linkcast.graph.windows import cut_windows
from linkcast.jobs import ComputeSettings
from linkcast.models import create_model
from linkcast.models.base import Model
from linkcast.models.store import Saved
from linkcast.nn.run import Run
from linkcast.process import keep_freed_memory
from linkcast.recommend import recommend
from linkcast.sources.events import Events
from linkcast.sources.spec import DatasetSpec, resolve_spec
from linkcast.storage import atomic

UNKNOWN = 2
"""Two nodes with no links follow the real ones. They stand in for unknown sources and targets."""

SAVED_FILES = {"model.json", "weights.safetensors", "ids.parquet", "history"}


def fit(
    data: Any,
    model: str = "ranker",
    *,
    params: dict[str, Any] | None = None,
    seed: int = 0,
    device: str = "auto",
    **options: Any,
) -> "Predictor":
    """Learn from all of `data`: a path, a pandas or Arrow table, a networkx graph or PyG `Data`.

    `options` are the keys of a `datasets` entry, such as `time="sent"` or `directed=True`.
    """
    device = ComputeSettings.parse({"device": device}, "").device
    if seed < 0:
        raise LinkcastError(f"The seed must not be negative, but it is {seed}.")
    learner = create_model(model, params, Run(seed, device, model))
    events, spec = _read(data, options)
    vectors = None
    if "text" in learner.needs and events.documents.num_rows:
        from linkcast.features.text import embed_documents

        vectors = embed_documents(events.documents["text"].to_pylist(), TextSettings(), device)
    return Predictor.train(learner, model, events, spec, vectors, Node2VecSettings())


def load(folder: str | Path, device: str = "auto") -> "Predictor":
    """Open what `Predictor.save` wrote. Nothing in the folder is run as code."""
    folder = Path(folder)
    if not (folder / "model.json").is_file() or not (folder / "ids.parquet").is_file():
        raise LinkcastError(f"{folder} holds no model saved by `predict --save` or `save`.")
    saved = Saved.load(folder)
    model = saved.restore(History.load(folder / "history"), device)
    return Predictor(model, saved.name, read_table(folder / "ids.parquet")["id"].combine_chunks())


def _read(data: Any, options: dict[str, Any]) -> tuple[Events, DatasetSpec]:
    if isinstance(data, str | os.PathLike):
        from linkcast.sources.read import read_events

        spec = resolve_spec({"source": os.fspath(data)} | options, "")
        return read_events(spec), spec
    from linkcast.sources.memory import events_from

    spec = DatasetSpec.parse(options, "")
    return events_from(data, spec), spec


@dataclass(frozen=True)
class Predictor:
    """Scores links that are missing from a static graph, or the next window of a temporal one."""

    model: Model
    name: str
    ids: pa.Array

    @classmethod
    def train(
        cls,
        model: Model,
        name: str,
        events: Events,
        spec: DatasetSpec,
        vectors: np.ndarray | None,
        node2vec: Node2VecSettings,
    ) -> Self:
        keep_freed_memory()
        timeline = build_timeline(events, cut_windows(events, spec))
        history, seed = _with_unknown(timeline.history), model.run.seed
        fold = Fold(history, NO_VALIDATION, seed)
        if model.validates:
            fold = with_validation(history, SplitSettings().validation, seed)
        walked = node2vec_features(fold, node2vec) if "node2vec" in model.needs else None
        fold = with_features(fold, vectors, walked)
        model.fit(fold.past if model.validates else fold.history, fold.validation)
        if model.validates:
            model.update(fold.history)
        return cls(model, name, timeline.ids.combine_chunks())

    def score(self, pairs: Any) -> pa.Table:
        """A row per pair, in order: source, target, score and cold_start.

        `pairs` is a list of (source, target), or a table with those columns. `cold_start` marks
        a pair with an unknown id, which is scored as a node that has no links.
        """
        source, target = _id_columns(pairs)
        ends = np.stack([self._nodes(source, 0), self._nodes(target, 1)])
        scores = checked(self.model.score(self.model.history.space.canonical(ends)))
        cold = (ends >= len(self.ids)).any(axis=0)
        return pa.table({"source": source, "target": target, "score": scores, "cold_start": cold})

    def top(
        self, k: int = 10, sources: Iterable[Any] | None = None, workers: int | str = "auto"
    ) -> pa.Table:
        """Each source's k likeliest targets: source, target, score, rank and perhaps reason.

        On static data, links that are already there are left out. `workers` is as in
        params.yaml; by default this process works alone, with all of its threads.
        """
        if k < 1:
            raise LinkcastError(f"Ask for at least 1 prediction per node, not {k}.")
        nodes = self.model.history.space.sources
        nodes = nodes[nodes < len(self.ids)]
        if sources is not None:
            names = [str(source) for source in sources]
            nodes = self._nodes(pa.array(names, pa.large_string()), 0)
            for missing in np.flatnonzero(nodes >= len(self.ids))[:1]:
                raise LinkcastError(f"'{names[missing]}' is not a source node of this graph.")
        compute = ComputeSettings.parse({"device": self.model.run.device, "workers": workers}, "")
        return recommend(self.model, self.name, self.ids, np.unique(nodes), k, compute)

    def embeddings(self) -> pa.Table:
        """id, side and vector. A model with no vectors of its own gives Node2Vec's."""
        history, vectors = self.model.history, self.model.embeddings()
        if vectors is None:
            fold = Fold(history, NO_VALIDATION, self.model.run.seed)
            vectors = node2vec_features(fold, Node2VecSettings())
        n = len(self.ids)
        return pa.table(
            {"id": self.ids, "side": history.side[:n], "vector": to_vectors(vectors[:n])}
        )

    def save(self, folder: str | Path) -> None:
        folder = check_save_target(Path(folder))
        with atomic(folder) as draft:
            Saved.of(self.model, self.name).save(draft)
            self.model.history.save(draft / "history")
            write_columns(draft / "ids.parquet", id=self.ids)

    @cached_property
    def _known(self) -> list[tuple[np.ndarray, pa.Array]]:
        """The nodes that can be a source and those that can be a target, each with their ids."""
        space = self.model.history.space
        ends = (nodes[nodes < len(self.ids)] for nodes in (space.sources, space.targets))
        return [(nodes, self.ids.take(nodes)) for nodes in ends]

    def _nodes(self, ids: pa.Array, end: int) -> np.ndarray:
        nodes, known = self._known[end]
        found = pc.fill_null(pc.index_in(ids, value_set=known), -1).to_numpy()
        return np.r_[nodes, len(self.ids) + end][found]


def check_save_target(folder: Path) -> Path:
    """Saving replaces a folder, so it must hold nothing but an earlier saved model."""
    if folder.exists() and (folder.is_file() or {p.name for p in folder.iterdir()} - SAVED_FILES):
        raise LinkcastError(f"{folder} holds other files. Save the model to a folder of its own.")
    return folder.resolve()


def _with_unknown(history: History) -> History:
    """The history with every node in play, and the stand-ins for unknown ids."""
    attributes = history.attributes
    if attributes is not None:
        attributes = np.pad(attributes, ((0, UNKNOWN), (0, 0)), constant_values=np.nan)
    return replace(
        history,
        seen=np.r_[history.seen[:-1], history.n + UNKNOWN],
        side=np.r_[history.side, np.array([0, history.bipartite], dtype=history.side.dtype)],
        attributes=attributes,
    )


def _id_columns(pairs: Any) -> tuple[pa.Array, pa.Array]:
    from linkcast.sources.memory import table_rows
    from linkcast.sources.pairs import pairs_from_rows

    if hasattr(pairs, "columns"):
        table = pairs_from_rows(table_rows(pairs), DatasetSpec())
        source, target = (table[end].combine_chunks().cast(pa.large_string()) for end in (0, 1))
        return source, target
    rows = [[str(end) for end in pair] for pair in pairs]
    if any(len(row) != 2 for row in rows):
        raise LinkcastError("Give pairs as (source, target), or as a table with those columns.")
    source, target = (pa.array([row[end] for row in rows], pa.large_string()) for end in (0, 1))
    return source, target
