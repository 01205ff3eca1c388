"""Boosted trees as plain arrays, applied to many rows at once.

LightGBM follows one row down one tree at a time, and mispredicts most branches. Here each split
is applied to a block of rows with vector instructions, which is many times faster.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from linkcast.compiled import kernel, parallel_kernel, prange

ROWS = 256


@dataclass(frozen=True)
class Forest:
    """Each array has a row per tree. With s splits per row, nodes 0..s-1 are splits, parents
    before children, and the nodes from s on are leaves."""

    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    """The node for a value at or below the threshold, and the node for one above it."""
    value: np.ndarray
    """The score at every node: for a split, that of the rows that reach it."""

    @classmethod
    def of(cls, dump: list[dict[str, Any]]) -> Self:
        """From the `tree_info` of LightGBM's `dump_model`, for data with no missing values."""
        splits = max([1, *(tree["num_leaves"] - 1 for tree in dump)])
        feature = np.zeros((len(dump), splits), dtype=np.int32)
        limit = np.zeros(feature.shape)
        children = np.full((*feature.shape, 2), splits, dtype=np.int32)
        value = np.zeros((len(dump), 2 * splits + 1))

        def place(tree: int, node: dict[str, Any]) -> int:
            if "split_index" not in node:
                value[tree, splits + node.get("leaf_index", 0)] = node["leaf_value"]
                return splits + node.get("leaf_index", 0)
            at = tree, node["split_index"]
            feature[at], limit[at] = node["split_feature"], node["threshold"]
            value[at] = node["internal_value"]
            children[at] = place(tree, node["left_child"]), place(tree, node["right_child"])
            return node["split_index"]

        for index, tree in enumerate(dump):
            place(index, tree["tree_structure"])
        rounded = np.clip(limit, -3e38, 3e38).astype(np.float32)
        threshold = np.where(rounded > limit, np.nextafter(rounded, -np.inf), rounded)
        return cls(feature, threshold, children, value)

    def check(self, features: int) -> None:
        """Refuse arrays that would send the kernel out of bounds."""
        trees, splits = self.feature.shape
        shapes = [self.threshold.shape, self.children.shape, self.value.shape]
        fits = shapes == [(trees, splits), (trees, splits, 2), (trees, 2 * splits + 1)]
        limits = ((self.feature, features), (self.children, 2 * splits + 1))
        if not fits or any(((array < 0) | (array >= limit)).any() for array, limit in limits):
            raise ValueError("the trees do not fit the features")

    def predict(self, x: np.ndarray) -> np.ndarray:
        """The sum over trees for each column of the float32 (features, rows) array `x`."""
        return self._sum(x, self.value[:, :, None])[:, 0]

    def contributions(self, x: np.ndarray, group: np.ndarray) -> np.ndarray:
        """A (rows, groups) array: how far the splits on each group's features moved the score.

        `group` gives each feature's group. This is Saabas's method.
        """
        credit = np.zeros((*self.value.shape, group.max() + 1))
        trees = np.arange(len(credit))
        for split in range(self.feature.shape[1]):
            # A short tree's spare splits lead to one leaf both ways, and nothing leads to them.
            real = trees[np.not_equal(*self.children[:, split].T)]
            for child in self.children[real, split].T:
                credit[real, child] = credit[real, split]
                moved = self.value[real, child] - self.value[real, split]
                credit[real, child, group[self.feature[real, split]]] += moved
        return self._sum(x, credit)

    def _sum(self, x: np.ndarray, values: np.ndarray) -> np.ndarray:
        out = np.zeros((x.shape[1], values.shape[2]))
        _apply(self.feature, self.threshold, self.children, np.ascontiguousarray(values), x, out)
        return out


@parallel_kernel
def _apply(
    feature: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    values: np.ndarray,
    x: np.ndarray,
    out: np.ndarray,
) -> None:
    for block in prange(-(-x.shape[1] // ROWS)):
        _apply_block(feature, threshold, children, values, x, out, np.int64(block) * ROWS)


@kernel
def _apply_block(
    feature: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    values: np.ndarray,
    x: np.ndarray,
    out: np.ndarray,
    start: int,
) -> None:
    rows = min(ROWS, x.shape[1] - start)
    local, node = np.empty((len(x), rows), np.float32), np.empty(rows, np.int32)
    for column in range(len(x)):
        for row in range(rows):
            local[column, row] = x[column, start + row]
    for tree in range(len(feature)):
        for row in range(rows):
            node[row] = 0
        for split in range(feature.shape[1]):
            column, limit, here = feature[tree, split], threshold[tree, split], np.int32(split)
            below, above = children[tree, split, 0] ^ here, children[tree, split, 1] ^ here
            for row in range(rows):
                # Written so that every row is stored: a masked store is slow on AMD.
                move = above if local[column, row] > limit else below
                node[row] ^= np.int32(move) & np.int32(-np.int32(node[row] == here))
        for channel in range(values.shape[2]):
            for row in range(rows):
                out[np.uint64(start + row), channel] += values[tree, np.uint32(node[row]), channel]
