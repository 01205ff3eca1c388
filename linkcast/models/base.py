"""The interface that every model implements."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar

import numpy as np
import pyarrow as pa

from linkcast.graph.history import History
from linkcast.graph.pairs import Labelled, Pairs
from linkcast.nn.run import Run
from linkcast.settings import Settings

P = TypeVar("P", bound=Settings)

State = dict[str, np.ndarray]


class Model(ABC, Generic[P]):
    """Learns from a history, and scores pairs of its nodes: higher means likelier to link.

    The order of calls is `fit`, at most one `update`, and then scoring; or `restore` and then
    scoring. Scores are finite, the same for the same seed, and symmetric on undirected data.
    """

    Params: ClassVar[type[Settings]] = Settings
    citation: ClassVar[str] = ""
    heuristic: ClassVar[bool] = False
    """Whether this is a fixed formula that learns nothing."""
    validates: ClassVar[bool] = True
    """Whether `fit` uses its validation pairs. If not, `predict` sets none aside."""

    history: History
    """The latest history that the model was given."""

    def __init__(self, params: P, run: Run | None = None) -> None:
        self.params = params
        self.run = run or Run()
        self.rng = np.random.default_rng(self.run.seed)

    @property
    def needs(self) -> frozenset[str]:
        """The features to attach to the history: `text`, `node2vec`, both or neither."""
        return frozenset()

    @abstractmethod
    def fit(self, history: History, validation: Labelled) -> None:
        """Learn from `history`. `validation`, which may be empty, only decides when to stop or
        which variant to keep: its links are not in `history` and must not be trained on."""

    @abstractmethod
    def update(self, history: History) -> None:
        """Take in a history that extends the fitted one with more links, snapshots or nodes."""

    @abstractmethod
    def score(self, pairs: Pairs) -> np.ndarray:
        """A score for each pair."""

    def score_all(self, sources: np.ndarray) -> np.ndarray:
        """A (sources, n) block with the score of each source against every node."""
        n = self.history.n
        pairs = np.stack([np.repeat(sources, n), np.tile(np.arange(n), len(sources))])
        return self.score(pairs).reshape(len(sources), n)

    def shortlist(self, sources: np.ndarray, k: int) -> Pairs | None:
        """Pairs that hold nearly all of each source's top k; None to score every candidate."""
        return None

    def explain(self, pairs: Pairs, ids: pa.Array) -> pa.Array | None:
        """A short reason for each pair's score, naming nodes by `ids`."""
        return None

    def embeddings(self) -> np.ndarray | None:
        """A vector per node, if the model has them."""
        return None

    def state(self) -> State:
        """The arrays that `restore` needs, and any learned weights."""
        return {}

    def restore(self, history: History, state: State) -> None:
        """Become ready to score, given the history last seen and what `state` returned."""
        self.history = history
