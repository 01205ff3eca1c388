"""Each source's likeliest links as a table, with blocks of sources as independent jobs."""

from dataclasses import dataclass, field
from functools import cached_property
from uuid import uuid4

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from linkcast.code import uses_gpu
from linkcast.evaluation.top import TopPairs
from linkcast.graph.history import History
from linkcast.jobs import ComputeSettings, run_jobs
from linkcast.models.base import Model
from linkcast.models.store import Saved

SOURCES_PER_JOB = 4096
MAX_JOBS = 32
"""A job that goes to another process carries the graph, so there are not many."""


@dataclass
class _Recommender:
    """Travels to another process as the saved model and its history."""

    model: Model
    name: str
    ids: pa.Array
    key: str = field(default_factory=lambda: uuid4().hex)

    def __reduce__(self) -> tuple:
        return _Packed, (Saved.of(self.model, self.name), self.model.history, self.ids, self.key)

    @cached_property
    def _top(self) -> TopPairs:
        return TopPairs(self.model, len(self.ids))

    def table(self, sources: np.ndarray, k: int, device: str) -> pa.Table:
        pairs, scores, ranks = self._top(sources, k)
        columns = {"source": self.ids.take(pairs[0]), "target": self.ids.take(pairs[1])}
        columns |= {"score": scores, "rank": ranks}
        if (reasons := self.model.explain(pairs, self.ids)) is not None:
            columns["reason"] = reasons
        return pa.table(columns)


_unpacked: dict[tuple[str, str], _Recommender] = {}
"""A worker keeps the model of its last job, since restoring it can take as long as a job."""


@dataclass(frozen=True)
class _Packed:
    saved: Saved
    history: History
    ids: pa.Array
    key: str

    def table(self, sources: np.ndarray, k: int, device: str) -> pa.Table:
        if (self.key, device) not in _unpacked:
            _unpacked.clear()
            model = self.saved.restore(self.history, device)
            _unpacked[self.key, device] = _Recommender(model, self.saved.name, self.ids)
        return _unpacked[self.key, device].table(sources, k, device)


def _job(item: tuple[_Recommender | _Packed, np.ndarray, int], device: str) -> pa.Table:
    return item[0].table(*item[1:], device)


def recommend(
    model: Model, name: str, ids: pa.Array, sources: np.ndarray, k: int, compute: ComputeSettings
) -> pa.Table:
    """source, target, score, rank and perhaps reason, for the rising `sources`."""
    count = min(MAX_JOBS, max(1, len(sources) // SOURCES_PER_JOB))
    recommender = _Recommender(model, name, ids)
    items = ((recommender, part, k) for part in np.array_split(sources, count))
    tables = run_jobs(_job, items, count, compute, wide=True, gpu=uses_gpu(type(model)))
    return pa.concat_tables(tqdm(tables, "top", count, leave=False, disable=None))
