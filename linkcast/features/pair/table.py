"""All blocks of pair features that suit a dataset, as one table."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from linkcast.features.pair import likeness, reach, structure, traffic
from linkcast.features.pair.block import Block, Neighbourhoods
from linkcast.features.similarity import nearest_neighbours
from linkcast.graph.history import History
from linkcast.graph.pairs import Pairs

SMALL_WORK = 1e8
"""Nodes x matrix entries, up to which every source may cost a pass over the graph."""

SMALL_NODES = 6000
"""Up to this many nodes, training compares the content of all pairs."""


@dataclass(frozen=True)
class Recipe:
    """What is settled once for a dataset, so that all its histories give the same columns."""

    history: History
    """With its text and attributes condensed."""
    columns: np.ndarray | None
    """The attributes as given, if they are few."""
    long_walks: bool
    weighted: bool
    content_neighbours: bool

    @classmethod
    def of(cls, history: History) -> Self:
        attributes, vectors, weight = history.attributes, history.vectors, history.links.weight
        few = attributes is not None and attributes.shape[1] <= likeness.FEW_COLUMNS
        condensed = replace(
            history,
            vectors=None if vectors is None else likeness.condensed(vectors, 0.5),
            attributes=None if attributes is None else likeness.attribute_vectors(attributes),
        )
        return cls(
            history=condensed,
            columns=attributes if few else None,
            long_walks=2 * history.n * history.pairs.shape[1] <= SMALL_WORK,
            weighted=bool(weight.min() < weight.max()),
            content_neighbours=history.n <= SMALL_NODES,
        )


class PairTable:
    """Features from `history`, which is the recipe's own or a part of it."""

    def __init__(self, recipe: Recipe, history: History) -> None:
        self.history = history
        self.near = near = Neighbourhoods(history)
        self.alike = [structure.Lookalikes.by_links(near)]
        self.contents: list[likeness.Likeness] = []
        self.blocks: list[Block] = [
            structure.Degrees(near),
            structure.Paths(near),
            reach.LowRank(near),
            reach.Components(near),
        ]
        if not history.bipartite:
            self.blocks.append(structure.Triangles(near))
        if recipe.long_walks:
            self.blocks.append(reach.LongWalks(near))
        if history.directed:
            direction = traffic.Direction(near)
            self.blocks += [direction, reach.DirectedLowRank(direction.links)]
        weights = {"weighted": history.links.weight} if recipe.weighted else {}
        if history.temporal:
            contacts = traffic.Contacts(near)
            self.blocks.append(contacts)
            weights |= contacts.decayed
        if weights:
            self.blocks.append(traffic.Strengths(near, weights))
        self._add_content(recipe)
        self.blocks += [*self.alike, *self.contents]

    def _add_content(self, recipe: Recipe) -> None:
        history, near = self.history, self.near
        if history.vectors is not None:
            self.contents.append(likeness.Likeness(near, likeness.text_vectors(history), "text"))
            if history.temporal:
                self.blocks.append(likeness.Writing(history))
        if history.attributes is not None:
            self.contents.append(likeness.Likeness(near, history.attributes, "attributes"))
        if recipe.columns is not None:
            self.blocks.append(likeness.Columns(recipe.columns))
        for content in self.contents if recipe.content_neighbours else ():
            similar = nearest_neighbours(content.own, structure.SIMILAR)
            self.alike.append(structure.Lookalikes(near, similar, content.topic))

    def at(self, pairs: Pairs) -> dict[str, np.ndarray]:
        """A float32 column per feature. On undirected data, end a is the one with fewer links."""
        pairs = np.ascontiguousarray(pairs, dtype=np.int64)
        u, v = self.near.degree[pairs]
        swap = ((u > v) | ((u == v) & (pairs[0] > pairs[1]))) & self.history.space.symmetric
        columns = {}
        for block in self.blocks:
            for name, values in block(pairs):
                if isinstance(values, tuple):
                    columns[f"{name}_a"] = np.where(swap, values[1], values[0])
                    columns[f"{name}_b"] = np.where(swap, *values)
                else:
                    columns[name] = values
        return {name: values.astype(np.float32, copy=False) for name, values in columns.items()}
