"""What a reader hands to `assemble`: a graph before filters and canonical order."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkcast.sources.events import Clock


@dataclass(frozen=True)
class Documents:
    """Documents with the same time, text and `owner` (a number that sorts like its name) are one.

    texts: fetches the texts of some rows, given in rising order, so that a reader can leave on
        disk those that the filters drop.
    mentions: (document, node) pairs. If None, a document describes the ends of its links.
    """

    time: np.ndarray
    owner: np.ndarray
    texts: Callable[[np.ndarray], pa.Array | pa.ChunkedArray]
    mentions: tuple[np.ndarray, np.ndarray] | None = None


@dataclass(frozen=True)
class Listed:
    """Nodes that exist with or without links, and their rows of a node table."""

    nodes: np.ndarray
    attributes: np.ndarray | None = None
    texts: pa.Array | pa.ChunkedArray | None = None


@dataclass(frozen=True)
class Draft:
    """Nodes are positions in `ids`, in any order. The fields from `source` on are per link."""

    origin: str
    ids: pa.Array
    side: np.ndarray
    source: np.ndarray
    target: np.ndarray
    time: np.ndarray | None = None
    weight: np.ndarray | None = None
    document: np.ndarray | None = None
    clock: Clock | None = None
    documents: Documents | None = None
    listed: Listed | None = None
    counts: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def number_nodes(
    source: pa.ChunkedArray, target: pa.ChunkedArray, bipartite: bool
) -> tuple[pa.Array, np.ndarray, np.ndarray, np.ndarray]:
    """A draft's `ids`, `side`, `source` and `target`, from two columns of ids."""
    if bipartite:
        (left, sources), (right, targets) = _encode(source), _encode(target)
        side = np.repeat(np.array([0, 1], np.int8), [len(left), len(right)])
        return pa.concat_arrays([left, right]), side, sources, targets + len(left)
    ids, codes = _encode(pa.chunked_array(source.chunks + target.chunks, pa.large_string()))
    return ids, np.zeros(len(ids), np.int8), codes[: len(source)], codes[len(source) :]


def _encode(ids: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    chunks = ids.dictionary_encode().chunks
    if not chunks:
        return pa.array([], pa.large_string()), np.zeros(0, np.int32)
    return chunks[-1].dictionary, np.concatenate([chunk.indices.to_numpy() for chunk in chunks])


def find_nodes(
    wanted: pa.Array | pa.ChunkedArray, ids: pa.Array | pa.ChunkedArray, among: np.ndarray
) -> np.ndarray:
    """The position of each `wanted` id among the `ids` where `among` is set, or -1."""
    found = np.asarray(pc.index_in(wanted, value_set=ids.filter(among)).fill_null(-1))
    return np.append(np.flatnonzero(among), -1)[found].astype(np.int32)


def ranks(values: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Numbers that sort as `values` do, and are equal where they are."""
    return pc.rank(values, tiebreaker="dense").to_numpy().astype(np.int32)
