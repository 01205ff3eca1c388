"""DynG2G: Graph2Gauss on each snapshot in turn, each starting from the weights of the last."""

from collections.abc import Iterator
from math import ceil

import numpy as np
import scipy.sparse as sp
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import elu, normalize

from linkcast.features.idle import Fade, faded, last_active
from linkcast.features.triads import shared_neighbours, wedges
from linkcast.graph.history import History
from linkcast.graph.pairs import Labelled, distinct, lookup
from linkcast.graph.walks import random_walks
from linkcast.models.embedding import EmbeddingModel
from linkcast.nn.device import choose_device, seed_torch
from linkcast.nn.layers import grown, node_table
from linkcast.nn.loop import train
from linkcast.nn.ops import Edges, neighbour_sum
from linkcast.nn.run import TrainingParams
from linkcast.nn.sampling import to_edges, to_tensor


class DynG2GParams(TrainingParams):
    lr: PositiveFloat = 0.001
    dim: PositiveInt = 64
    hidden: PositiveInt = 512
    carry_share: NonNegativeFloat = 0.075
    """Each snapshot but the validated one is trained for this share of `epochs`."""
    cumulative: bool = True
    """Whether a snapshot also holds all earlier links. In the paper it does not."""
    fade: Fade = 0.7


class GaussianEncoder(nn.Module):
    """From rows of A + I to a mean and a diagonal variance, through one hidden layer."""

    def __init__(self, n: int, params: DynG2GParams) -> None:
        super().__init__()
        self.table = node_table(n, params.hidden)
        self.bias = nn.Parameter(torch.zeros(params.hidden))
        self.heads = nn.Linear(params.hidden, 2 * params.dim)

    def forward(self, rows: Edges, nodes: Tensor) -> tuple[Tensor, Tensor]:
        summed = neighbour_sum(rows, self.table)
        mean, spread = self.heads((summed.index_select(0, nodes) + self.bias).relu()).chunk(2, 1)
        return mean, elu(spread) + 1 + 1e-6


def energy(mean: Tensor, variance: Tensor, pairs: Tensor) -> Tensor:
    """KL(N_j || N_i) for each column (i, j)."""
    mean_i, mean_j = (mean.index_select(0, end) for end in pairs)
    of_i, of_j = (variance.index_select(0, end) for end in pairs)
    log_i, log_j = (variance.log().sum(1).index_select(0, end) for end in pairs)
    return (((of_j + (mean_i - mean_j).square()) / of_i).sum(1) - mean.shape[1] + log_i - log_j) / 2


def ranked_pairs(graph: sp.csr_array, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Pairs (anchor, other) at one hop, two hops and further; and (nearer, farther) columns that
    index two pairs of one anchor. A draw that misses its distance is dropped."""
    n = graph.shape[0]
    nodes = np.arange(n)
    far = np.stack([nodes, rng.integers(n, size=n)])
    beyond = (far[0] != far[1]) & (lookup(graph, far) == 0)
    beyond[shared_neighbours(graph, far)[0]] = False
    rings = [random_walks(graph, nodes, 2, rng).T, wedges(graph, nodes, rng)[::2], far[:, beyond]]
    pairs = np.hstack(rings)
    column = np.full((3, n), -1)
    column[np.repeat(range(3), [ring.shape[1] for ring in rings]), pairs[0]] = range(len(pairs[0]))
    triplets = np.hstack([column[[0, 1]], column[[0, 2]], column[[1, 2]]])
    return pairs, triplets[:, (triplets >= 0).all(axis=0)]


class DynG2G(EmbeddingModel[DynG2GParams]):
    """The embedding is the mean that the current weights give to a node's latest links.

    It has unit length, so that a product of two embeddings measures their distance.
    """

    Params = DynG2GParams
    citation = "Xu, Singh and Karniadakis 2021"

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        self.device = choose_device(self.run.device)
        seed_torch(self.run.seed)
        self.network = GaussianEncoder(history.n, self.params).to(self.device)
        *earlier, last = np.unique(history.links.step)
        for step in earlier:
            self._train(history, step, self._carry_epochs)
        self._train(history, last, self.params.epochs, bool(validation))
        return self._means(history)

    def extend(self, history: History) -> np.ndarray:
        seed_torch(self.run.seed + 1)
        self.network.table = grown(self.network.table, history.n)
        steps = np.unique(history.links.step)
        for step in steps[steps >= min(self.history.steps, history.steps - 1)]:
            self._train(history, step, self._carry_epochs)
        return self._means(history)

    @property
    def _carry_epochs(self) -> int:
        return ceil(self.params.epochs * self.params.carry_share)

    def _train(self, history: History, step: int, epochs: int, validate: bool = False) -> None:
        links = history.links
        kept = links.step <= step if self.params.cumulative else links.step == step
        whole = history.matrix(links.pairs[:, kept])
        active = np.flatnonzero(np.diff(whole.indptr))
        graph, rows = whole[active][:, active], to_edges(whole, self.device).looped
        nodes = to_tensor(active, self.device)

        def losses(rng: np.random.Generator) -> Iterator[Tensor]:
            pairs, triplets = (to_tensor(part, self.device) for part in ranked_pairs(graph, rng))
            if triplets.numel():
                mean, variance = self.network(rows, nodes)
                energies = energy(mean, variance, pairs)
                nearer, farther = (energies.index_select(0, side) for side in triplets)
                yield (nearer.square() + (-farther).exp()).mean()

        check = (lambda: self.validator(self._means(history))) if validate else None
        train(self.network, losses, self.params, self.run, check, epochs)

    @torch.no_grad()
    def _means(self, history: History) -> np.ndarray:
        links = history.links
        both_ways = np.hstack([links.pairs, links.pairs[::-1]])
        if not self.params.cumulative:
            both_ways = both_ways[:, np.tile(links.step, 2) == last_active(history)[both_ways[0]]]
        own, others = to_tensor(distinct(both_ways), self.device)
        rows = Edges(own, others, history.n).looped
        mean = self.network(rows, torch.arange(history.n, device=self.device))[0]
        return faded(normalize(mean).cpu().numpy(), history, self.params.fade)
