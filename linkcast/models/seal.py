"""SEAL: a graph classifier on the subgraph that encloses each pair."""

from collections.abc import Iterator

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from linkcast.graph.auc import auc
from linkcast.graph.enclosing import Enclosing
from linkcast.graph.history import History
from linkcast.graph.pairs import Labelled, Pairs
from linkcast.models.base import Model, State
from linkcast.nn.device import choose_device, seed_torch
from linkcast.nn.dgcnn import DGCNN, MIN_KEPT
from linkcast.nn.loop import train
from linkcast.nn.run import Dropout, TrainingParams
from linkcast.nn.sampling import LinkExamples, link_loss
from linkcast.nn.weights import load_weights, weights_of

PAIRS_AT_ONCE = 1_000_000
NODES_AT_ONCE = 12_000
"""Of the subgraphs that are scored together; few enough to stay in the CPU's cache."""


class SEALParams(TrainingParams):
    lr: PositiveFloat = 0.002
    epochs: PositiveInt = 25
    patience: PositiveInt = 8
    validate_every: PositiveInt = 1
    hops: int = Field(default=2, ge=1, le=5)
    max_neighbours: int = Field(default=50, ge=1, le=1000)
    """A subgraph takes at most this many common neighbours, and as many others of each end."""
    max_outer: int = Field(default=30, ge=1, le=1000)
    """It takes at most this many nodes from each later hop."""
    max_links: PositiveInt = 1500
    """An epoch draws at most this many links, and as many negatives. So does validation, once."""
    batch_size: PositiveInt = 32
    """Links, each with a negative."""
    width: PositiveInt = 32
    layers: PositiveInt = 3
    kept: float = Field(default=0.6, gt=0, le=1)
    """SortPooling keeps as many nodes as this quantile of the training subgraphs' sizes."""
    dropout: Dropout = 0.5


class SEAL(Model[SEALParams]):
    """Sees the cumulative graph without weights. It is inductive, so `update` trains nothing."""

    Params = SEALParams
    citation = "Zhang and Chen 2018"

    def fit(self, history: History, validation: Labelled) -> None:
        p = self.params
        self.update(history)
        examples = LinkExamples(history, torch.device("cpu"))

        def draw(rng: np.random.Generator) -> tuple[Pairs, Tensor]:
            """Links and then as many negatives, and the weights of those."""
            chosen = rng.permutation(history.pairs.shape[1])[: p.max_links]
            negatives, weights = examples.negatives(len(chosen))
            return np.hstack([history.pairs[:, chosen], negatives.numpy()]), weights

        def losses(rng: np.random.Generator) -> Iterator[Tensor]:
            pairs, weights = draw(rng)
            survey, count = self.enclosing.survey(pairs), len(weights)
            for links in np.array_split(np.arange(count), -(-count // p.batch_size)):
                batch = np.r_[links, links + count]
                logits = self.network(self.enclosing.extract(pairs[:, batch], survey[:, batch]))
                yield link_loss(logits, weights[links].to(logits.device))

        seed_torch(self.run.seed)
        sizes = self.enclosing.survey(draw(self.rng)[0])[0]
        self._build(max(MIN_KEPT, int(np.quantile(sizes, p.kept))))
        checks = Labelled(
            *(
                pairs[:, self.rng.permutation(pairs.shape[1])[: p.max_links]]
                for pairs in (validation.positives, validation.negatives)
            )
        )
        validate = (lambda: auc(checks.labels, self.score(checks.pairs))) if checks else None
        train(self.network, losses, p, self.run, validate)

    def _build(self, kept: int) -> None:
        p = self.params
        self.network = DGCNN(p.width, p.layers, kept, p.dropout).to(choose_device(self.run.device))

    def update(self, history: History) -> None:
        p, self.history = self.params, history
        self.enclosing = Enclosing(history, p.hops, p.max_neighbours, p.max_outer, self.run.seed)

    def score(self, pairs: Pairs) -> np.ndarray:
        scores = np.empty(pairs.shape[1], dtype=np.float32)
        for start in range(0, len(scores), PAIRS_AT_ONCE):
            block = slice(start, start + PAIRS_AT_ONCE)
            scores[block] = self._score_distinct(pairs[:, block])
        return scores

    def score_all(self, sources: np.ndarray) -> np.ndarray:
        """Pairs that cannot be links are left at 0."""
        block = np.zeros((len(sources), self.history.n), dtype=np.float32)
        row, target = np.indices(block.shape).reshape(2, -1)
        space, pairs = self.history.space, np.stack([sources[row], target])
        allowed = space.allows(space.canonical(pairs))
        block.ravel()[allowed] = self.score(pairs[:, allowed])
        return block

    @torch.no_grad()
    def _score_distinct(self, pairs: Pairs) -> np.ndarray:
        """Far pairs often have equal subgraphs, and the network sees each of those once."""
        survey = self.enclosing.survey(pairs)
        _, first, inverse = np.unique(survey[2], return_index=True, return_inverse=True)
        group = np.cumsum(np.maximum(survey[0, first], self.network.kept)) // NODES_AT_ONCE
        logits = [
            self.network(self.enclosing.extract(pairs[:, batch], survey[:, batch]))
            for batch in np.split(first, 1 + np.flatnonzero(np.diff(group)))
        ]
        return torch.cat(logits).cpu().numpy()[inverse]

    def state(self) -> State:
        return {"kept": np.array([self.network.kept])} | weights_of(self.network)

    def restore(self, history: History, state: State) -> None:
        self.update(history)
        self._build(int(state["kept"][0]))
        load_weights(self.network, state)
