"""Skip-gram with negative sampling, on several threads and still the same bytes for one seed.

Nodes are dealt into parts. In each round every thread updates the input vectors of one part and
the output vectors of another, so no two threads ever touch the same row. A centre draws its
negatives once for its whole window, and weights them by the number of contexts they stand for:
the expected gradient is word2vec's, for a fraction of the work.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from linkcast.compiled import kernel, next_random, parallel_kernel, prange

DRAWS = 4
"""A centre draws this many times `negatives` nodes, or as many times as it can have contexts."""

ROUNDS_OF_TOKENS = 20_000
"""The parts meet again after this many tokens."""


@dataclass(frozen=True)
class SkipGram:
    """Input and output vectors, which `learn` changes in place."""

    inputs: np.ndarray
    outputs: np.ndarray

    @classmethod
    def empty(cls, dim: int) -> Self:
        return cls(np.empty((0, dim), np.float32), np.empty((0, dim), np.float32))

    def grown(self, n: int, rng: np.random.Generator) -> Self:
        """A copy with fresh rows up to `n` nodes, to start training or to continue it."""
        shape = (n - len(self.inputs), self.inputs.shape[1])
        fresh = (rng.random(shape, dtype=np.float32) - 0.5) / np.float32(shape[1])
        outputs = _stacked(self.outputs, np.zeros(shape, np.float32))
        return type(self)(_stacked(self.inputs, fresh), outputs)

    def learn(
        self,
        walks: np.ndarray,
        frequency: np.ndarray,
        rng: np.random.Generator,
        *,
        window: int,
        negatives: int,
        rates: tuple[float, float],
    ) -> None:
        """One pass over `walks`, with the learning rate falling from rates[0] to rates[1].

        Negatives are drawn in proportion to `frequency` ** 0.75.
        """
        if not walks.size:
            return
        n = len(self.inputs)
        parts = 2 if n < 100_000 else 8
        mass = frequency.astype(np.float64) ** 0.75
        part = np.empty(n, dtype=np.int8)
        part[np.argsort(-mass, kind="stable")] = np.arange(n) % parts
        slots = np.ceil(mass * (16 * n / mass.sum())).astype(np.int64)
        order = np.argsort(part, kind="stable").astype(np.int32)
        noise = np.repeat(order, slots[order])
        bounds = np.r_[0, np.cumsum(np.bincount(part, slots, parts))].astype(np.int64)
        size = max(1, min(ROUNDS_OF_TOKENS * parts // walks.shape[1], len(walks) // 50))
        for start in range(0, len(walks), size):
            rate = rates[0] + (rates[1] - rates[0]) * start / len(walks)
            seeds = rng.integers(2**64, size=(parts, parts), dtype=np.uint64)
            _learn(
                walks[start : start + size],
                (self.inputs, self.outputs),
                (part, noise, bounds),
                seeds,
                (window, negatives, min(DRAWS, walks.shape[1] - 1), rate),
            )


def _stacked(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """In an array that starts on a cache line, so that rows of two threads do not share one."""
    room = np.empty(top.size + bottom.size + 16, np.float32)
    aligned = room[-room.ctypes.data % 64 // 4 :][: len(room) - 16]
    return np.concatenate([top, bottom], out=aligned.reshape(-1, top.shape[1]))


@parallel_kernel
def _learn(walks: np.ndarray, vectors: tuple, deal: tuple, seeds: np.ndarray, how: tuple) -> None:
    parts = len(seeds)
    inputs, outputs = vectors
    part, noise, bounds = deal
    window, negatives, draws, rate = how
    for shift in range(parts):
        for thread in prange(parts):
            own = np.int64(thread)
            other = (own + shift) % parts
            pool = noise[bounds[other] : bounds[other + 1]]
            expected = negatives * draws * len(pool) / len(noise)
            state = seeds[shift, own]
            _learn_part(
                walks, inputs, outputs, part, own, other, pool, expected, draws, window, rate, state
            )


@kernel
def _learn_part(
    walks: np.ndarray,
    inputs: np.ndarray,
    outputs: np.ndarray,
    part: np.ndarray,
    own: int,
    other: int,
    pool: np.ndarray,
    expected: float,
    draws: int,
    window: int,
    rate: float,
    state: np.uint64,
) -> None:
    length, dim = walks.shape[1], inputs.shape[1]
    change = np.empty(dim, dtype=np.float32)
    targets = np.empty(2 * window + int(expected) + 3, dtype=np.int64)
    steps = np.empty(len(targets), dtype=np.float32)
    for walk in walks:
        for position in range(length):
            centre = walk[position]
            if part[centre] != own:
                continue
            state, draw = next_random(state)
            reach = 1 + int(draw * window)
            low, high = max(0, position - reach), min(length, position + reach + 1)
            contexts, stands_for = 0, (high - low - 1) / draws
            for at in range(low, high):
                targets[contexts] = walk[at]
                contexts += (part[walk[at]] == other) & (at != position)
            state, draw = next_random(state)
            count = contexts + int(expected + draw)
            for k in range(contexts, count):
                state, draw = next_random(state)
                targets[k] = pool[int(draw * len(pool))]
            for k in range(count):
                target, dot = targets[k], np.float32(0)
                for d in range(dim):
                    dot += inputs[centre, d] * outputs[target, d]
                steps[k] = dot
            for k in range(count):
                chance = np.float32(1) / (np.float32(1) + np.exp(-steps[k]))
                steps[k] = rate * (1 - chance if k < contexts else -chance * stands_for)
            for d in range(dim):
                change[d] = 0
            for k in range(count):
                target, step = targets[k], steps[k]
                for d in range(dim):
                    change[d] += step * outputs[target, d]
                    outputs[target, d] += step * inputs[centre, d]
            for d in range(dim):
                inputs[centre, d] += change[d]
