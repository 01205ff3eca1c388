"""Numba as linkcast uses it: cached, and with results that do not depend on the thread count."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import InTreeCacheLocator
from platformdirs import user_cache_path

prange = numba.prange

CHUNKS = 32
"""Parallel loops split their work into this many parts, whatever the number of threads."""

_NOT_LOOPS = "comprehension inplace_binop setitem numpy stencil fusion reduction"


class ByContent(InTreeCacheLocator):
    """Keeps compiled code under a hash of its source and of the modules that it imports, so that
    clones and queued experiments compile nothing again, and an edited callee is noticed."""

    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)
        used = {getattr(value, "__module__", None) for value in function.__globals__.values()}
        ours = [name for name in used if name and name.startswith("linkcast.")]
        files = {__file__, file, *(inspect.getfile(sys.modules[name]) for name in ours)}
        key = hashlib.sha256(b"".join(sorted(Path(name).read_bytes() for name in files)))
        root = Path(numba.config.CACHE_DIR or user_cache_path("linkcast") / "compiled")
        self.folder = root / key.hexdigest()[:24]

    def get_cache_path(self) -> str:
        return str(self.folder)


def kernel(function: Callable[..., Any], parallel: Any = False) -> Callable[..., Any]:
    usual = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.ByContent,InTreeCacheLocator"
    try:
        flags = {"reassoc", "contract", "nsz", "arcp"}
        return numba.njit(
            function, cache=True, fastmath=flags, error_model="numpy", parallel=parallel
        )
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual


def parallel_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel in which `prange` loops, and nothing else, run on several threads."""
    return kernel(function, dict.fromkeys(_NOT_LOOPS.split(), False) | {"prange": True})


@kernel
def share(total: int, chunk: int) -> tuple[np.int64, np.int64]:
    """The start and stop of one of `CHUNKS` equal parts of range(total)."""
    return total * np.int64(chunk) // CHUNKS, total * (np.int64(chunk) + 1) // CHUNKS


@kernel
def next_random(state: np.uint64) -> tuple[np.uint64, float]:
    """SplitMix64: the next state, and a float in [0, 1)."""
    state += np.uint64(0x9E3779B97F4A7C15)
    mixed = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, np.int64((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53
