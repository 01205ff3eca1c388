"""History: all that a model may see. A static graph is a history with one snapshot."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import scipy.sparse as sp

from linkcast.graph.pairs import NO_PAIRS, Pairs, Space, distinct
from linkcast.graph.tables import read_columns, read_matrix, write_columns, write_matrix
from linkcast.storage import read_json, reading, write_json

MATRICES = ("attributes", "vectors", "node2vec")


def _no_rows() -> np.ndarray:
    return np.empty(0, dtype=np.int32)


@dataclass(frozen=True)
class Rows:
    """Equally long columns."""

    def __getitem__(self, index: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[index] for column in fields(self)))

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))


@dataclass(frozen=True)
class Links(Rows):
    """A row per snapshot and distinct canonical pair, sorted by step, source and target."""

    step: np.ndarray
    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray
    """The sum of the merged events' weights; their count if the data has no weights."""
    count: np.ndarray
    moment: np.ndarray
    """When the last of the merged events happened, in windows: from step up to step + 1."""

    @property
    def pairs(self) -> Pairs:
        return np.stack([self.source, self.target]).astype(np.int64)


@dataclass(frozen=True)
class Mentions(Rows):
    """From `step` on, `document` describes `node`."""

    document: np.ndarray = field(default_factory=_no_rows)
    node: np.ndarray = field(default_factory=_no_rows)
    step: np.ndarray = field(default_factory=_no_rows)


@dataclass(frozen=True)
class Origins(Rows):
    """`document` produced the link in row `link`."""

    document: np.ndarray = field(default_factory=_no_rows)
    link: np.ndarray = field(default_factory=_no_rows)


@dataclass(frozen=True)
class History:
    """Snapshots up to a cut-off, and features computed from them alone.

    Nodes are numbered in order of first appearance, so those seen by step t are 0..seen[t] - 1,
    and a node has the same number in every history of one dataset.
    """

    links: Links
    seen: np.ndarray
    side: np.ndarray
    directed: bool = False
    bipartite: bool = False
    temporal: bool = False
    mentions: Mentions = field(default_factory=Mentions)
    origins: Origins = field(default_factory=Origins)
    attributes: np.ndarray | None = None
    vectors: np.ndarray | None = None
    """A text vector per document, for a model that asked for them."""
    node2vec: np.ndarray | None = None
    """A Node2Vec vector per node, for a model that asked for them."""
    peek: Pairs = field(default_factory=lambda: NO_PAIRS)
    """Held-out links that the `paper` protocol shows to Node2Vec and to negative sampling."""

    @property
    def n(self) -> int:
        return len(self.side)

    @property
    def steps(self) -> int:
        return len(self.seen)

    @cached_property
    def space(self) -> Space:
        return Space(self.side, self.directed, self.bipartite)

    @cached_property
    def pairs(self) -> Pairs:
        """Every pair that was ever linked, canonical and sorted."""
        return distinct(self.links.pairs)

    def snapshot(self, step: int) -> Links:
        return self.links[slice(*np.searchsorted(self.links.step, [step, step + 1]))]

    def matrix(
        self, pairs: Pairs, values: np.ndarray | None = None, *, symmetric: bool = True
    ) -> sp.csr_array:
        """An n x n float32 matrix that sums `values` over `pairs`; all ones if there are none.

        Links count in both directions, unless the graph is directed and `symmetric` is false.
        """
        data = np.ones(pairs.shape[1], np.float32) if values is None else values.astype(np.float32)
        index = pairs.astype(np.int32)
        if symmetric or not self.directed:
            data, index = np.r_[data, data], np.hstack([index, index[::-1]])
        matrix = sp.csr_array((data, tuple(index)), shape=(self.n, self.n))
        if values is None:
            matrix.data[:] = 1
        return matrix

    def adjacency(
        self, step: int | None = None, *, weighted: bool = False, symmetric: bool = True
    ) -> sp.csr_array:
        """One snapshot as a matrix or, without `step`, the cumulative graph."""
        links = self.links if step is None else self.snapshot(step)
        return self.matrix(links.pairs, links.weight if weighted else None, symmetric=symmetric)

    def until(self, steps: int) -> Self:
        """The first `steps` snapshots, with the nodes and text known by then."""
        n = int(self.seen[steps - 1])
        count = int(np.searchsorted(self.links.step, steps))
        return replace(
            self,
            links=self.links[:count],
            seen=self.seen[:steps],
            side=self.side[:n],
            mentions=self.mentions[self.mentions.step < steps],
            origins=self.origins[self.origins.link < count],
            attributes=None if self.attributes is None else self.attributes[:n],
            node2vec=None if self.node2vec is None else self.node2vec[:n],
        )

    def without(self, hidden: np.ndarray) -> Self:
        """Without the links marked in `hidden`, or any document that produced one of them."""
        tainted = self.origins.document[hidden[self.origins.link]]
        origins = self.origins[~np.isin(self.origins.document, tainted)]
        row = np.cumsum(~hidden, dtype=np.int32) - 1
        return replace(
            self,
            links=self.links[~hidden],
            mentions=self.mentions[~np.isin(self.mentions.document, tainted)],
            origins=replace(origins, link=row[origins.link]),
        )

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        for name in ("links", "mentions", "origins"):
            write_columns(folder / f"{name}.parquet", **vars(getattr(self, name)))
        write_columns(folder / "nodes.parquet", side=self.side)
        write_columns(folder / "peek.parquet", source=self.peek[0], target=self.peek[1])
        matrices = [name for name in MATRICES if getattr(self, name) is not None]
        for name in matrices:
            write_matrix(folder / f"{name}.parquet", getattr(self, name))
        facts = {name: getattr(self, name) for name in ("directed", "bipartite", "temporal")}
        write_json(
            folder / "history.json", facts | {"seen": self.seen.tolist(), "matrices": matrices}
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        facts = read_json(folder / "history.json")
        with reading(folder):
            for name in set(facts.pop("matrices")) & set(MATRICES):
                facts[name] = read_matrix(folder / f"{name}.parquet")
            return cls(
                links=Links(**read_columns(folder / "links.parquet")),
                mentions=Mentions(**read_columns(folder / "mentions.parquet")),
                origins=Origins(**read_columns(folder / "origins.parquet")),
                side=read_columns(folder / "nodes.parquet")["side"],
                peek=np.stack(list(read_columns(folder / "peek.parquet").values())),
                seen=np.array(facts.pop("seen")),
                **facts,
            )
