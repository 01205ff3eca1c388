"""Features of direction, weights and time."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from linkcast.features.pair.block import Feature, Neighbourhoods, ends
from linkcast.features.paths import Chain, Hop
from linkcast.graph.matrices import inverse
from linkcast.graph.pairs import Pairs, lookup, to_keys

HALF_LIVES = (0.25, 1.0, 4.0)
"""In windows."""


class Direction:
    """The link back, in- and out-degrees, and the four kinds of directed two-step path."""

    def __init__(self, near: Neighbourhoods) -> None:
        self.links = out = near.history.adjacency(symmetric=False)
        into = out.T.tocsr()
        sent, received, mutual = out.sum(axis=1), into.sum(axis=1), out.multiply(into).sum(axis=1)
        self.nodes = {
            "degree_out": sent,
            "degree_in": received,
            "back_answered": mutual / (sent + 1),
            "back_answers": mutual / (received + 1),
        }
        worth = np.sqrt(near.share)
        hops = {"out": out, "in": into}
        self.chains = {
            f"shared_{a}_{b}": Chain([Hop.of(first), Hop.of(near.onward(second, worth))])
            for a, first in hops.items()
            for b, second in hops.items()
        }
        steps = (near.onward(into, inverse(received)), near.onward(out, inverse(sent)))
        self.chains["three_directed"] = Chain([Hop.of(matrix) for matrix in (out, *steps)])

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        yield "back_link", lookup(self.links, pairs[::-1])
        yield from ((name, ends(values, pairs)) for name, values in self.nodes.items())
        yield from ((name, chain.at(pairs)[:, -1, 0]) for name, chain in self.chains.items())


class Strengths:
    """Node strengths and short paths, for each of several ways to weigh the links."""

    def __init__(self, near: Neighbourhoods, weights: dict[str, np.ndarray]) -> None:
        history, graph = near.history, near.graph
        entries = np.stack(graph.tocoo().coords)
        # Both directions read one entry: the two sums can differ in their rounding.
        pairs, upper = history.links.pairs, np.sort(entries, axis=0)
        values = np.column_stack(
            [lookup(history.matrix(pairs, weight), upper) for weight in weights.values()]
        )
        self.names = list(weights)
        self.strength = np.stack([np.bincount(entries[0], c, history.n) for c in values.T], axis=1)
        damped = np.log1p(values)
        totals = np.stack([np.bincount(entries[0], c, history.n) for c in damped.T], axis=1)
        first, later = near.hops(graph, damped, 1 / (totals + 0.1))
        self.chain = Chain([first, later, later])

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        paths = self.chain.at(pairs)
        for channel, name in enumerate(self.names):
            u, v = ends(self.strength[:, channel], pairs)
            yield f"activity_{name}", (u, v)
            yield f"activity_product_{name}", u * v
            yield f"shared_{name}", paths[:, 0, channel]
            yield f"three_{name}", paths[:, 1, channel]


class Contacts:
    """When and how often a pair was linked, and when its ends were active."""

    def __init__(self, near: Neighbourhoods) -> None:
        self.history = history = near.history
        links = history.links
        age = max(links.moment.max(), history.steps - 1) - links.moment
        self.decayed = {
            f"half_life_{life:g}": np.sqrt(links.count) * np.maximum(0.5 ** (age / life), 1e-12)
            for life in HALF_LIVES
        }
        keys, first, row = np.unique(to_keys(links.pairs), return_index=True, return_inverse=True)
        last = np.full(len(keys), np.inf)
        np.minimum.at(last, row, age)
        recent = links.step == history.steps - 1
        columns = {
            "contact_last": last,
            "contact_first": age[first],
            "contact_windows": np.bincount(row),
            "contact_weight": np.bincount(row, links.weight),
            "contact_latest_weight": np.bincount(row, links.weight * recent),
        } | {f"contact_{name}": np.bincount(row, value) for name, value in self.decayed.items()}
        # Row 0 stands for the pairs that were never linked.
        self.columns = {
            name: np.r_[-1, value].astype(np.float32) for name, value in columns.items()
        }
        self.row = self._rows(history.pairs)

        both = links.pairs.ravel()
        idle = np.full(history.n, 1e3)
        np.minimum.at(idle, both, np.tile(age, 2))
        fresh = np.tile(0.5 ** age[first], 2)
        self.strength = np.bincount(both, np.tile(self.decayed["half_life_1"], 2), history.n) + 1e-6
        self.nodes = {
            "activity_idle": idle,
            "activity_age": history.steps
            - np.searchsorted(history.seen, np.arange(history.n), "right"),
            "activity_new_links": np.bincount(history.pairs.ravel(), fresh, history.n),
            "activity_loyalty": np.bincount(both, minlength=history.n) * near.share,
        }

    def _rows(self, pairs: Pairs) -> sp.csr_array:
        rows = np.arange(1, pairs.shape[1] + 1)
        if not self.history.directed:
            rows, pairs = np.r_[rows, rows], np.hstack([pairs, pairs[::-1]])
        return sp.csr_array((rows, tuple(pairs)), shape=(self.history.n,) * 2)

    def __call__(self, pairs: Pairs) -> Iterator[Feature]:
        row = lookup(self.row, pairs)
        yield from ((name, values[row]) for name, values in self.columns.items())
        yield from ((name, ends(values, pairs)) for name, values in self.nodes.items())
        u, v = ends(self.strength, pairs)
        own = np.maximum(self.columns["contact_half_life_1"][row], 0)
        yield "contact_share", (own / u, own / v)
        if self.history.directed:
            back = lookup(self.row, pairs[::-1])
            yield "back_last", self.columns["contact_last"][back]
            yield "back_recent", self.columns["contact_half_life_1"][back]
