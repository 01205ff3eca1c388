"""DynamicTriad: a vector per node and step, shaped by homophily, triadic closure and smoothness."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, normalize, pad, softplus

from linkcast.features.idle import Fade, faded
from linkcast.features.triads import shared_neighbours, wedges
from linkcast.graph.history import History
from linkcast.graph.matrices import damp
from linkcast.graph.pairs import Labelled, among, lookup, to_keys
from linkcast.models.embedding import EmbeddingModel
from linkcast.nn.device import choose_device, seed_torch
from linkcast.nn.layers import node_table, pair_dot
from linkcast.nn.loop import train
from linkcast.nn.run import TrainingParams
from linkcast.nn.sampling import to_tensor
from linkcast.nn.tokens import Tokens


class DynamicTriadParams(TrainingParams):
    lr: PositiveFloat = 0.02
    dim: PositiveInt = 128
    margin: PositiveFloat = 1.0
    closure: NonNegativeFloat = 0.1
    """The weight of triadic closure."""
    smoothness: NonNegativeFloat = 10.0
    """The weight of temporal smoothness."""
    update_share: NonNegativeFloat = 0.5
    """Training goes on over a longer history for this share of the epochs it had needed."""
    fade: Fade = 0.7


class TriadVectors(nn.Module):
    """A vector per token, and the strategy theta that says which open triads close."""

    def __init__(self, start: Tensor) -> None:
        super().__init__()
        self.table = nn.Parameter(start)
        self.theta = nn.Parameter(torch.randn(start.shape[1] + 1, device=start.device))

    def forward(self) -> tuple[Tensor, Tensor]:
        """Each token's squared length, and the factor that brings it into the unit ball."""
        squares = self.table.square().sum(1)
        return squares.clamp(max=1), squares.clamp(min=1).rsqrt()

    def vectors(self) -> Tensor:
        return self.table * self()[1].unsqueeze(1)


class Closure:
    """The likelihood of which open triads close, by EM.

    Token k introduces i and j with probability sigmoid(theta . x + b), where
    x = w_ik (u_k - u_i) + w_jk (u_k - u_j). They link at the next step if any such k does.
    """

    def __init__(self, history: History, tokens: Tokens, graph: sp.csr_array) -> None:
        self.graph = graph
        links = history.links
        pairs = np.stack([tokens.at(end, links.step - 1) for end in (links.source, links.target)])
        pairs = pairs[:, (tokens.step[pairs] == links.step - 1).all(axis=0)]
        self.closing = np.unique(np.sort(pairs[:, lookup(graph, pairs) == 0], axis=0), axis=1)
        self.pair, middle = shared_neighbours(graph, self.closing)
        self.closed = np.stack([self.closing[0, self.pair], middle, self.closing[1, self.pair]])
        rows = graph.tocoo().coords[0]
        self.starts = rows[tokens.step[rows] < history.steps - 1]

    def logits(self, along: Tensor, bias: Tensor, triads: np.ndarray) -> Tensor:
        """For columns (i, k, j), given `along` = theta . u for each token."""
        i, k, j = (along.index_select(0, to_tensor(row, along.device)) for row in triads)
        w_ik, w_jk = (
            to_tensor(lookup(self.graph, ends), along.device) for ends in (triads[:2], triads[1:])
        )
        return w_ik * (k - i) + w_jk * (k - j) + bias

    def loss(self, along: Tensor, bias: Tensor, rng: np.random.Generator) -> Tensor:
        """Over about one triad drawn per link. The E step shares each closing out among the k."""
        drawn = wedges(self.graph, self.starts[rng.random(len(self.starts)) < 0.5], rng)
        if not drawn.size:
            return along.new_zeros(())
        ends = np.sort(drawn[::2], axis=0)
        closes = among(ends, self.closing)
        # One slot past the closing pairs stands for all that stay open, and earns no credit.
        slots = self.closing.shape[1]
        at = np.where(closes, np.searchsorted(to_keys(self.closing), to_keys(ends)), slots)
        with torch.no_grad():
            refusals = softplus(self.logits(along, bias, self.closed)).double()
            sums = refusals.new_zeros(slots).index_add(
                0, to_tensor(self.pair, along.device), refusals
            )
            credit = pad(1 / (-torch.expm1(-sums)).clamp(min=1e-12), (0, 1)).float()
        logits = self.logits(along, bias, drawn)
        blame = (logits.detach().sigmoid() * credit[to_tensor(at, along.device)]).clamp(max=1)
        return binary_cross_entropy_with_logits(logits, blame)


class DynamicTriad(EmbeddingModel[DynamicTriadParams]):
    """A node has a vector at each step where it has a link, and keeps it until the next."""

    Params = DynamicTriadParams
    citation = "Zhou, Yang, Ren, Wu and Zhuang 2018"

    def embed(self, history: History, validation: Labelled) -> np.ndarray:
        self.device = choose_device(self.run.device)
        seed_torch(self.run.seed)
        self.tokens = Tokens.of(history)
        self.network = TriadVectors(self._fresh(history.n)[self.tokens.node])
        return self._train(history, bool(validation), self.params.epochs)

    def extend(self, history: History) -> np.ndarray:
        seed_torch(self.run.seed + 1)
        old, self.tokens = self.tokens, Tokens.of(history)
        node, step = self.tokens.node, self.tokens.step
        known = np.flatnonzero(node < self.history.n)
        start = self._fresh(history.n)[node]
        sources = to_tensor(old.at(node[known], step[known]), self.device)
        start[to_tensor(known, self.device)] = self.network.table.detach()[sources]
        self.network.table = nn.Parameter(start)
        return self._train(history, False, round(self._epochs * self.params.update_share))

    def _fresh(self, n: int) -> Tensor:
        return 0.1 * node_table(n, self.params.dim).detach().to(self.device)

    def _train(self, history: History, validate: bool, epochs: int) -> np.ndarray:
        p, tokens, network = self.params, self.tokens, self.network
        graph = damp(tokens.structure)
        closure = Closure(history, tokens, graph)
        links = sp.triu(graph).tocoo()
        ends = np.stack(links.coords)
        chain = tokens.successions()
        gaps = to_tensor(np.diff(tokens.step[chain], axis=0)[0], self.device)

        def losses(rng: np.random.Generator) -> Iterator[Tensor]:
            squares, shrink = network()

            def distance(pairs: np.ndarray) -> Tensor:
                index = to_tensor(pairs, self.device)
                dots = pair_dot(network.table, index)
                for end in index:
                    dots = dots * shrink.index_select(0, end)
                return sum((squares.index_select(0, end) for end in index), -2 * dots)

            kept = np.where(rng.random(links.nnz) < 0.5, *ends)
            step = tokens.step[kept]
            corrupted = np.stack([kept, tokens.at(rng.integers(history.seen[step]), step)])
            weight = links.data * ((lookup(graph, corrupted) == 0) & (kept != corrupted[1]))
            near, far, moved = distance(np.hstack([ends, corrupted, chain])).split(
                [links.nnz, links.nnz, len(gaps)]
            )
            homophily = ((near - far + p.margin).relu() * to_tensor(weight, self.device)).mean()
            # Spread evenly over a pause of g steps, a move costs its square over g.
            loss = homophily + p.smoothness * (moved / gaps).sum() / len(tokens.node)
            if p.closure:
                theta = normalize(network.theta, dim=0)
                along = (network.table @ theta[:-1]) * shrink
                loss = loss + p.closure * closure.loss(along, theta[-1], rng)
            yield loss

        @torch.no_grad()
        def encode() -> np.ndarray:
            return faded(network.vectors().cpu().numpy()[tokens.latest], history, p.fade)

        check = (lambda: self.validator(encode())) if validate else None
        self._epochs = train(network, losses, p, self.run, check, epochs)
        return encode()
