"""The random-walk loss of DeepWalk, for networks that output a vector per node."""

import numpy as np
import scipy.sparse as sp
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import softplus

from linkcast.graph.walks import random_walks
from linkcast.nn.layers import pair_dot
from linkcast.nn.run import TrainingParams
from linkcast.nn.sampling import to_tensor


class WalkLossParams(TrainingParams):
    walks: PositiveInt = 10
    length: int = Field(default=40, ge=2)
    window: PositiveInt = 10
    contexts: PositiveInt = 10
    """Positive pairs drawn for each anchor in each batch."""
    negatives: PositiveInt = 10
    negative_weight: PositiveFloat = 1.0


class WalkLoss:
    """-log s(z_i . z_j) - w_n log s(-z_i . z_k): j shares a window with i, and k is noise.

    The walks are made once. Pairs are drawn from them on the device, with fixed shapes. `group`
    gives each node's snapshot, in rising order; noise comes from the anchor's own snapshot, in
    proportion to degree ** 0.75.
    """

    def __init__(
        self,
        graph: sp.csr_array,
        params: WalkLossParams,
        rng: np.random.Generator,
        device: torch.device,
        group: np.ndarray | None = None,
    ) -> None:
        self.params = params
        degree = np.diff(graph.indptr)
        self.anchors = np.flatnonzero(degree)
        walks = random_walks(graph, np.repeat(self.anchors, params.walks), params.length, rng)
        self.corpus = torch.from_numpy(walks.ravel()).to(device)
        # Where each node occurs in the corpus: a column of this matrix, by a counting sort.
        spots = np.arange(walks.size + 1)
        occurs = sp.csr_array(
            (np.ones(walks.size, bool), walks.ravel(), spots), shape=(walks.size, len(degree))
        ).tocsc()
        self.spots = torch.from_numpy(occurs.indices).to(device)
        self.spot_bounds = to_tensor(occurs.indptr, device)
        slots = np.ceil(4 * degree**0.75).astype(np.int64)
        self.noise = to_tensor(np.repeat(np.arange(len(degree)), slots), device)
        group = np.zeros(len(degree), dtype=np.int64) if group is None else group
        self.noise_bounds = to_tensor(
            np.r_[0, np.bincount(group, slots).cumsum()].astype(int), device
        )
        self.group = to_tensor(group, device)

    def draw(self, anchors: Tensor) -> Tensor:
        """For each anchor a row: itself, its contexts, then its negatives."""
        p = self.params
        spot = self.spots[_between(self.spot_bounds, anchors, p.contexts)].long()
        position = spot % p.length
        before = position.clamp(max=p.window)
        choices = before + (p.length - 1 - position).clamp(max=p.window)
        offset = torch.randint_like(spot, 2**62) % choices - before
        contexts = self.corpus[spot + offset + (offset >= 0)].long()
        noise = self.noise[_between(self.noise_bounds, self.group[anchors], p.negatives)]
        return torch.cat([anchors.unsqueeze(1), contexts, noise], dim=1)

    def loss(self, z: Tensor, drawn: Tensor) -> Tensor:
        anchors, others = drawn[:, :1], drawn[:, 1:]
        pairs = torch.stack([anchors.expand_as(others).flatten(), others.flatten()])
        dots = pair_dot(z, pairs).view_as(others)
        # A node is no context of itself, and no negative either.
        signs = torch.ones(others.shape[1], device=z.device)
        signs[: self.params.contexts] = -1
        terms = softplus(dots * signs) * (others != anchors)
        positive, negative = terms.split([self.params.contexts, self.params.negatives], dim=1)
        return positive.mean() + self.params.negative_weight * negative.mean()


def _between(bounds: Tensor, rows: Tensor, count: int) -> Tensor:
    """For each of `rows`, `count` uniform integers from bounds[row] up to bounds[row + 1]."""
    low, high = bounds[rows].unsqueeze(1), bounds[rows + 1].unsqueeze(1)
    return low + torch.randint(2**62, (len(rows), count), device=rows.device) % (high - low)
