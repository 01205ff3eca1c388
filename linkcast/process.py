"""How this process uses the machine's threads, vector units and memory."""

import ctypes
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any


@contextmanager
def threads(rounding: int, exact: int) -> Iterator[None]:
    """Limit the libraries that are loaded, and through the environment those yet to be.

    BLAS and torch, whose sums depend on their threads, get `rounding`. Numba gets `exact`.
    """
    import numba

    rounding, exact = (min(count, numba.config.NUMBA_NUM_THREADS) for count in (rounding, exact))
    names = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    environment = {name: os.environ.get(name) for name in names}
    counts = {numba: exact} | ({sys.modules["torch"]: rounding} if "torch" in sys.modules else {})
    before = {library: library.get_num_threads() for library in counts}
    os.environ.update(dict.fromkeys(names, str(rounding)))
    try:
        with _pools(len(sys.modules)).limit(limits=rounding):
            for library, count in counts.items():
                library.set_num_threads(count)
            yield
    finally:
        for library, count in before.items():
            library.set_num_threads(count)
        for name, value in environment.items():
            os.environ.pop(name)
            os.environ.update({} if value is None else {name: value})


def one_blas_thread(wanted: bool) -> Any:
    """A context for small products. After a call BLAS's idle threads spin, and slow torch's."""
    return _pools(len(sys.modules)).limit(limits=1 if wanted else None, user_api="blas")


@lru_cache(maxsize=1)
def _pools(modules: int) -> Any:
    """Finding the thread pools takes longer than a short job, and only an import adds one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@cache
def onednn_is_faster() -> bool:
    """torch multiplies matrices with MKL, which leaves AVX-512 unused on AMD's processors."""
    import torch

    wide = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return wide and torch.backends.mkldnn.is_available()


def keep_freed_memory() -> None:
    """Have glibc reuse freed arrays. By default it returns each to the kernel, and a training
    step then spends much of its time faulting the same pages in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_threshold, 1 << 27)
        libc.mallopt(trim_threshold, 1 << 30)
