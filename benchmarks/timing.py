"""Side-by-side timing: a warm-up, then rounds that take turns, medians and peak memory."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch


def _memory(*, peak: bool) -> float:
    if torch.cuda.is_available():
        return (torch.cuda.max_memory_allocated if peak else torch.cuda.memory_allocated)() / 2**20
    field = "VmHWM" if peak else "VmRSS"
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def race(title: str, runners: dict[str, Callable], rounds: int, warm: int = 1) -> dict:
    """Print each runner's median beside the first one's, and return what each last returned.

    Peak memory is that of a runner's first call: the GPU's if there is one.
    """
    seconds, peaks, results = {name: [] for name in runners}, {}, {}
    for number in range(-warm, rounds):
        for name, runner in runners.items():
            if number == -warm:
                _release()
                before = _memory(peak=False)
            start = time.perf_counter()
            results[name] = runner()
            if torch.cuda.is_available():
                torch.cuda.synchronize()
            if number >= 0:
                seconds[name].append(time.perf_counter() - start)
            if number == -warm:
                peaks[name] = _memory(peak=True) - before
    ours = median(next(iter(seconds.values())))
    print(f"\n{title}")
    for name, times in seconds.items():
        middle = median(times)
        print(f"  {name:30}{1000 * middle:10.2f} ms {middle / ours:6.1f}x {peaks[name]:+7.0f} MB")
    return results


def _release() -> None:
    """Hand freed memory back and reset the high-water mark (Linux)."""
    import ctypes

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    if torch.cuda.is_available():
        torch.cuda.reset_peak_memory_stats()
