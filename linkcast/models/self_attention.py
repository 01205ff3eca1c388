"""What DADSAT and DySAT share: attention over structure and then time, trained by random walks."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self, TypeVar

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn.functional import elu

from linkcast.features.content import node_content
from linkcast.features.idle import Fade, faded
from linkcast.graph.history import History
from linkcast.graph.matrices import damp, with_loops
from linkcast.graph.pairs import Labelled
from linkcast.models.embedding import EmbeddingModel
from linkcast.nn.batches import around, nodes_that_fit, on_device
from linkcast.nn.dense import linear
from linkcast.nn.device import choose_device, seed_torch
from linkcast.nn.layers import StructuralAttention, drop, grown, node_table, xavier
from linkcast.nn.loop import Losses, train
from linkcast.nn.ops import Edges
from linkcast.nn.run import Dropout
from linkcast.nn.sampling import to_edges, to_tensor
from linkcast.nn.tokens import Tokens
from linkcast.nn.walk_loss import WalkLoss, WalkLossParams
from linkcast.nn.weights import weights_of

TOKENS_PER_SEED = 16


class SelfAttentionParams(WalkLossParams):
    lr: PositiveFloat = 0.001
    weight_decay: NonNegativeFloat = 5e-4
    negative_weight: PositiveFloat = 0.1
    widths: tuple[PositiveInt, ...] = Field(default=(256, 128), min_length=1)
    """Of the structural sub-layers, and of the temporal ones. The last is the embedding size."""
    heads: tuple[PositiveInt, ...] = (16, 8)
    structural_dropout: Dropout = 0.1
    temporal_dropout: Dropout = 0.5
    batch_size: PositiveInt = 256
    max_batches: PositiveInt = 1
    """Batches grow beyond `batch_size` nodes so that an epoch has no more than this many."""
    max_nodes: PositiveInt | None = None
    """More tokens train in neighbour-sampled batches. By default, what fits the device."""
    update_share: NonNegativeFloat = 1.0
    """Training goes on with the validation links for this share of the epochs it had needed."""
    fade: Fade = 0.7

    @model_validator(mode="after")
    def _heads_divide_widths(self) -> Self:
        if len(self.heads) != len(self.widths) or np.mod(self.widths, self.heads).any():
            raise ValueError("`heads` needs one entry for each of `widths`, which divides it")
        return self


SP = TypeVar("SP", bound=SelfAttentionParams)


@dataclass(frozen=True)
class TokenGraph:
    """Tokens on the device."""

    inputs: Tensor
    """A row of content per token, or without content each token's node."""
    step: Tensor
    structure: Edges
    time: Edges

    @classmethod
    def of(cls, tokens: Tokens, content: np.ndarray | None, device: torch.device) -> Self:
        return cls(
            inputs=to_tensor(tokens.node if content is None else content, device),
            step=to_tensor(tokens.step, device),
            structure=to_edges(with_loops(damp(tokens.structure)), device),
            time=to_edges(tokens.time, device),
        )


class StructuralBlock(nn.Module):
    """Structural attention sub-layers, with one set of weights for all snapshots.

    Without content the input is one-hot, so the first projection is a table with a row per node,
    which is read times `table_gain`. Its rows start near unit length, however many there are.
    """

    def __init__(self, inputs: int, params: SelfAttentionParams, *, one_hot: bool) -> None:
        super().__init__()
        first = params.widths[0]
        self.projections = nn.ParameterList(
            [node_table(inputs, first) if one_hot else xavier(inputs, first)]
            + [xavier(*size) for size in pairwise(params.widths)]
        )
        self.table_gain = 1.0
        self.dropout = params.structural_dropout
        self.layers = nn.ModuleList(
            StructuralAttention(width, heads, self.dropout)
            for width, heads in zip(params.widths, params.heads, strict=True)
        )

    def grow(self, n: int) -> None:
        """Add table rows for nodes that were not there before."""
        self.projections[0] = grown(self.projections[0], n)

    def forward(self, graph: TokenGraph) -> Tensor:
        x = graph.inputs
        for projection, layer in zip(self.projections, self.layers, strict=True):
            if x.is_floating_point():
                x = linear(x, projection.T)
            else:
                x = projection.index_select(0, x) * self.table_gain
            x = elu(layer(drop(x, self.dropout, self.training), graph.structure))
        return x


class SelfAttentionModel(EmbeddingModel[SP]):
    """A node's embedding is the output for its latest token, faded by that token's age."""

    @abstractmethod
    def build(self, structural: StructuralBlock) -> nn.Module:
        """The network, from a TokenGraph to a vector per token, around `structural`."""

    def content(self, history: History, tokens: Tokens) -> np.ndarray | None:
        """Each token's text and attributes as known at its step; None to learn a table."""
        if not self.uses_content:
            return None
        bounds = np.searchsorted(tokens.step, np.arange(history.steps + 1))
        parts = np.split(tokens.node, bounds[1:-1])
        blocks = (node_content(history, step, nodes) for step, nodes in enumerate(parts))
        return np.vstack([block for block in blocks if block is not None])

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        self.device = choose_device(self.run.device)
        content = node_content(history, nodes=np.arange(1)) if "text" in self.needs else None
        self.uses_content = content is not None
        seed_torch(self.run.seed)
        inputs = history.n if content is None else content.shape[1]
        self.structural = StructuralBlock(inputs, self.params, one_hot=content is None)
        self.network = self.build(self.structural).to(self.device)
        return self._train(history, bool(validation), self.params.epochs)

    def grow(self, history: History) -> None:
        """Add the weights that a longer history needs."""
        if not self.uses_content:
            self.structural.grow(history.n)

    def extend(self, history: History) -> np.ndarray:
        seed_torch(self.run.seed + 1)
        self.grow(history)
        return self._train(history, False, round(self._epochs * self.params.update_share))

    def _train(self, history: History, validate: bool, epochs: int) -> np.ndarray:
        p, tokens = self.params, Tokens.of(history)
        content, floats = self.content(history, tokens), sum(p.widths)
        limit = p.max_nodes or nodes_that_fit(
            self.device, tokens.structure, 20 * floats, 4 * floats
        )
        fits = len(tokens.node) <= limit
        whole = self.device if fits else torch.device("cpu")
        graph = TokenGraph.of(tokens, content, whole)
        if fits:
            batches = min(-(-history.n // p.batch_size), p.max_batches)
            losses = self._whole_batches(tokens, graph, batches)
        else:
            batches = -(-len(tokens.node) // limit)
            losses = self._sampled_batches(tokens, content, batches, limit)

        @torch.no_grad()
        def encode() -> np.ndarray:
            z = on_device(self.network, whole)(graph).cpu().numpy()
            return faded(z[tokens.latest], history, p.fade)

        check = (lambda: self.validator(encode())) if validate else None
        # The penalty stands against the sum over a batch's anchors, and the loss is their mean.
        # At full strength it would erase the node table of any large graph.
        anchors = np.count_nonzero(np.diff(tokens.structure.indptr))
        training = p.model_copy(update={"weight_decay": p.weight_decay * batches / anchors})
        self._epochs = train(self.network, losses, training, self.run, check, epochs, fixed=fits)
        self.weights = weights_of(self.network)
        return encode()

    def _whole_batches(self, tokens: Tokens, graph: TokenGraph, batches: int) -> Losses:
        objective = WalkLoss(tokens.structure, self.params, self.rng, self.device, tokens.step)
        node = to_tensor(tokens.node[objective.anchors], self.device)
        anchors = to_tensor(objective.anchors, self.device)

        def losses(_: np.random.Generator) -> Iterator[Tensor]:
            order = torch.randperm(len(tokens.latest), device=self.device)[node].argsort(
                stable=True
            )
            for batch in (anchors[order] if batches > 1 else anchors).chunk(batches):
                yield objective.loss(self.network(graph), objective.draw(batch))

        return losses

    def _sampled_batches(
        self, tokens: Tokens, content: np.ndarray | None, batches: int, limit: int
    ) -> Losses:
        """Each batch is a graph of its own: some tokens, with sampled neighbours and pasts."""
        joined, linked = tokens.structure + tokens.time, np.unique(tokens.structure.indices)

        def losses(rng: np.random.Generator) -> Iterator[Tensor]:
            for _ in range(batches):
                seeds = rng.choice(linked, max(1, limit // TOKENS_PER_SEED))
                kept = around(joined, seeds, 2 * len(self.params.widths), limit, rng)
                part = tokens[kept]
                if part.structure.nnz:
                    graph = TokenGraph.of(
                        part, None if content is None else content[kept], self.device
                    )
                    objective = WalkLoss(part.structure, self.params, rng, self.device, part.step)
                    drawn = objective.draw(to_tensor(objective.anchors, self.device))
                    yield objective.loss(self.network(graph), drawn)

        return losses
