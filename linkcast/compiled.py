"""Numba as linkcast uses it: cached, and with results that do not depend on the thread count."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

prange = numba.prange

CHUNKS = 32
"""Parallel loops split their work into this many parts, whatever the number of threads."""

_FLAGS = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    return numba.njit(function, cache=True, fastmath=_FLAGS, error_model="numpy")


def parallel_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel in which `prange` loops, and nothing else, run on several threads."""
    others = (
        "comprehension",
        "inplace_binop",
        "setitem",
        "numpy",
        "stencil",
        "fusion",
        "reduction",
    )
    options = dict.fromkeys(others, False) | {"prange": True}
    return numba.njit(function, cache=True, fastmath=_FLAGS, error_model="numpy", parallel=options)


@kernel
def share(total: int, chunk: int) -> tuple[int, int]:
    """The start and stop of one of `CHUNKS` equal parts of range(total)."""
    return total * np.int64(chunk) // CHUNKS, total * (np.int64(chunk) + 1) // CHUNKS


@kernel
def next_random(state: np.uint64) -> tuple[np.uint64, float]:
    """SplitMix64: the next state, and a float in [0, 1)."""
    state += np.uint64(0x9E3779B97F4A7C15)
    mixed = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, np.int64((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53
