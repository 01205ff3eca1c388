"""Models that learn a vector per node, and score pairs by logistic regression on the product."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import fields

import numpy as np

from linkcast.features.classifier import PairClassifier
from linkcast.graph.auc import auc
from linkcast.graph.history import History
from linkcast.graph.pairs import Labelled, Pairs
from linkcast.graph.splits import with_negatives
from linkcast.models.base import Model, P, State


class EmbeddingModel(Model[P]):
    """Subclasses give `embed` and `extend`; the classifier is fitted here.

    The classifier always learns the history's latest links from the very vectors that it will
    read. One carried over from before `update` would meet vectors that have since moved.
    """

    z: np.ndarray
    classifier: PairClassifier
    weights: Mapping[str, np.ndarray] = {}
    """A network's weights, from `weights_of`. They are saved, though scoring needs only `z`."""

    @abstractmethod
    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        """Learn from nothing, and return a vector per node. `self.validator` can judge them."""

    @abstractmethod
    def extend(self, history: History) -> np.ndarray:
        """Vectors in the same space for a longer history. `self.history` is still the old one."""

    def fit(self, history: History, validation: Labelled) -> None:
        self.history = history
        self._examples = self._latest_links()
        self._validation = validation
        self.z = self.embed(history, validation).astype(np.float32)
        self.classifier = self._classify(self.z, self._examples)

    def validator(self, z: np.ndarray) -> float:
        """The validation AUC that the vectors `z` of the history being fitted would get."""
        classifier = self._classify(z, self._examples)
        return auc(self._validation.labels, classifier.score(z, self._validation.pairs))

    def update(self, history: History) -> None:
        self.z = self.extend(history).astype(np.float32)
        self.history = history
        self.classifier = self._classify(self.z, self._latest_links())

    def _latest_links(self) -> Labelled:
        latest = self.history.snapshot(int(self.history.links.step[-1])).pairs
        return with_negatives(self.history, latest, latest, self.rng)

    def _classify(self, z: np.ndarray, examples: Labelled) -> PairClassifier:
        return PairClassifier.fit(z, examples, self.history.directed)

    def score(self, pairs: Pairs) -> np.ndarray:
        return self.classifier.score(self.z, pairs)

    def score_all(self, sources: np.ndarray) -> np.ndarray:
        return self.classifier.score_all(self.z, sources)

    def embeddings(self) -> np.ndarray:
        return self.z

    def state(self) -> State:
        classifier = {f"classifier.{k}": v for k, v in vars(self.classifier).items()}
        return {"z": self.z, **classifier, **self.weights}

    def restore(self, history: History, state: State) -> None:
        self.history, self.z = history, state["z"]
        self.weights = {k: v for k, v in state.items() if k.startswith("network.")}
        names = [column.name for column in fields(PairClassifier)]
        self.classifier = PairClassifier(*(state[f"classifier.{name}"] for name in names))
