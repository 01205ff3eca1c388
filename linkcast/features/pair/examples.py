"""Training examples for the ranker: links that the features have not seen, and hard negatives.

Nearly all unlinked pairs are easy, so negatives are drawn mostly where links are likely, and each
is weighted by the inverse of its chance. The weighted sample then stands for all unlinked pairs.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linkcast.features.pair.block import HUB
from linkcast.features.pair.table import PairTable, Recipe
from linkcast.graph.history import History
from linkcast.graph.pairs import Pairs, among, lookup, to_keys
from linkcast.graph.splits import arrivals
from linkcast.graph.walks import random_walks

HIDDEN_PARTS = 10
"""Static data: one of this many parts of the links is hidden at a time."""

MAX_ROUNDS = 30
MAX_STEPS = 10
STEP_DECAY = 0.8
"""Temporal data: what an example counts for, for each window of its age."""

FEW_ARRIVALS = 20


@dataclass(frozen=True)
class Examples:
    pairs: Pairs
    columns: dict[str, np.ndarray]
    labels: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Round:
    """Predict `links` from `past`. No pair in `taken` is a negative."""

    past: History
    links: Pairs
    taken: Pairs
    weight: float = 1.0


def rounds(history: History, positives: int, rng: np.random.Generator) -> Iterator[Round]:
    """Earlier forecasts if there are any to learn from, or else links hidden a part at a time."""
    steps = range(history.steps - 1, int(history.links.step[0]), -1)
    targets = {step: links for step in steps if (links := arrivals(history, step)).size}
    if sum(links.shape[1] for links in targets.values()) >= FEW_ARRIVALS:
        for age, (step, links) in enumerate(list(targets.items())[:MAX_STEPS]):
            yield Round(history.until(step), links, links, STEP_DECAY**age)
            if (positives := positives - links.shape[1]) <= 0 and age:
                return
        return
    pairs = history.pairs
    parts = min(HIDDEN_PARTS, pairs.shape[1])
    for number in range(min(MAX_ROUNDS, -(-positives * parts // pairs.shape[1])) * (parts > 1)):
        if number % parts == 0:
            part_of = rng.permutation(pairs.shape[1]) % parts
        hidden = pairs[:, part_of == number % parts]
        yield Round(history.without(among(history.links.pairs, hidden)), hidden, pairs)


def examples(
    recipe: Recipe, task: Round, positives: int, negatives: int, rng: np.random.Generator
) -> Examples:
    """At most `positives` links, and about `negatives` unlinked pairs for each."""
    table, space = PairTable(recipe, task.past), task.past.space
    links = task.links[:, rng.permutation(task.links.shape[1])[:positives]]
    proposal = _Proposal(table, max(negatives * links.shape[1], 200))
    drawn = proposal.draw(rng)
    drawn = drawn[:, space.allows(drawn) & ~among(drawn, task.taken)]
    drawn = drawn[:, np.unique(to_keys(drawn), return_index=True)[1]]
    pairs = np.hstack([links, drawn])
    columns = table.at(pairs)
    labels = np.arange(pairs.shape[1]) < links.shape[1]
    chance = -np.expm1(-proposal.expected(pairs, columns))
    weights = np.where(labels, 1, links.shape[1] / task.links.shape[1] / chance) * task.weight
    return Examples(pairs, columns, labels, weights)


class _Proposal:
    """A mixture of ways to draw a pair. Counts are Poisson, so a pair that is expected `e` times
    is drawn at least once with chance 1 - exp(-e)."""

    def __init__(self, table: PairTable, count: int) -> None:
        self.history, self.near = history, near = table.history, table.near
        self.listed = [block.similar for block in table.alike[1:]]
        if history.temporal or history.directed:
            self.listed.append(near.graph)
        shares = {
            "uniform": 0.2,
            "degree": 0.15,
            "two": 0.35 * (not history.bipartite),
            "three": 0.3,
        }
        shares |= {f"listed{index}": 0.2 for index in range(len(self.listed))}
        self.count = {way: count * share / sum(shares.values()) for way, share in shares.items()}
        self.entries = max(near.graph.nnz, 1)

    def draw(self, rng: np.random.Generator) -> Pairs:
        space, graph = self.history.space, self.near.graph
        count = {way: int(rng.poisson(mean)) for way, mean in self.count.items()}

        def by_degree(size: int | tuple[int, int]) -> np.ndarray:
            return graph.indices[rng.integers(graph.nnz, size=size)]

        drawn = [space.draw(count["uniform"], rng), by_degree((2, count["degree"]))]
        for way, length in (("two", 3), ("three", 4)):
            walks = random_walks(graph, by_degree(count[way]), length, rng)
            drawn.append(walks[(self.near.degree[walks[:, 1:-1]] <= HUB).all(axis=1)][:, [0, -1]].T)
        for index, matrix in enumerate(self.listed):
            picks = rng.integers(
                max(matrix.nnz, 1), size=count[f"listed{index}"] * (matrix.nnz > 0)
            )
            drawn.append(np.stack(matrix.tocoo().coords)[:, picks])
        return space.canonical(np.hstack(drawn).astype(np.int64))

    def expected(self, pairs: Pairs, columns: dict[str, np.ndarray]) -> np.ndarray:
        """How often each canonical pair is drawn, on average."""
        count, orders = self.count, [pairs] if self.history.directed else [pairs, pairs[::-1]]
        ordered = (
            count["degree"]
            * columns["degree_a"].astype(np.float64)
            * columns["degree_b"]
            / self.entries
            + count["two"] * columns["shared_allocation"]
            + count["three"] * columns["three_allocation"]
        ) / self.entries
        expected = count["uniform"] / self.history.space.size + len(orders) * ordered
        for index, matrix in enumerate(self.listed):
            found = sum((lookup(matrix, order) > 0).astype(int) for order in orders)
            expected += count[f"listed{index}"] * found / max(matrix.nnz, 1)
        return expected
