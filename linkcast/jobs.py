"""Independent jobs, in this process, in local processes, on several GPUs or on a Ray cluster.

A job takes its inputs as an argument and returns its result, so workers need no shared disk.
"""

import ctypes
import os
import platform
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, PositiveInt

from linkcast.errors import LinkcastError
from linkcast.settings import Settings

Item = TypeVar("Item")
Result = TypeVar("Result")


class ComputeSettings(Settings):
    """Where work runs. Changing it reruns nothing."""

    device: str = Field(default="auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    workers: PositiveInt | Literal["auto"] | Annotated[str, Field(pattern=r"^ray:\S+$")] = "auto"
    """A number of local processes, `auto` (one per core, or per GPU), or `ray:HOST:PORT`."""


def run_jobs(
    job: Callable[[Item, str], Result],
    items: Iterable[Item],
    count: int,
    compute: ComputeSettings,
    *,
    light: bool = False,
    gpu: bool = False,
) -> Iterator[Result]:
    """`job(item, device)` for each item, in order.

    `count` is how many jobs of the whole task could run at once, finished ones included. It alone
    decides a job's threads, and so its rounding: results do not depend on `workers`.
    `light` jobs are not
    worth starting a process for, and `gpu` says that a job can use one.
    """
    from joblib import Parallel, cpu_count, delayed

    workers = compute.workers
    if isinstance(workers, str) and workers.startswith("ray:"):
        return _on_ray(job, items, count, workers.removeprefix("ray:"), compute.device, gpu)
    devices = _local_devices(compute.device) if gpu else ["cpu"]
    if isinstance(workers, str):
        workers = 1 if light else cpu_count() if devices == ["cpu"] else len(devices)
    calls = (
        delayed(_run)(job, item, devices[index % len(devices)], count)
        for index, item in enumerate(items)
    )
    size = max(1, min(workers, count))
    return Parallel(size, return_as="generator", max_nbytes=None, batch_size=1)(calls)


def _local_devices(device: str) -> list[str]:
    if device not in ("auto", "cuda"):
        return [device]
    import torch

    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    return gpus or ["cpu" if device == "auto" else device]


def _on_ray(
    job: Callable[[Item, str], Result],
    items: Iterable[Item],
    count: int,
    address: str,
    device: str,
    gpu: bool,
) -> Iterator[Result]:
    try:
        import ray
    except ImportError:
        raise LinkcastError("`workers: ray:...` needs linkcast's `ray` extra.") from None
    try:
        ray.init(address, ignore_reinit_error=True, logging_level="error")
    except ConnectionError as error:
        raise LinkcastError(f"No Ray cluster answers at {address}: {error}") from None
    gpus = int(gpu and device != "cpu" and ray.cluster_resources().get("GPU", 0) > 0)
    remote = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=3)(_run)
    for future in [remote.remote(job, item, "cuda" if gpus else "cpu", count) for item in items]:
        try:
            yield ray.get(future)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from error


def _run(job: Callable[[Item, str], Result], item: Item, device: str, count: int) -> Result:
    from joblib import cpu_count

    keep_freed_memory()
    with threads(max(1, cpu_count() // count)):
        return job(item, device)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Limit the libraries that are loaded, and through the environment those yet to be."""
    import numba
    from threadpoolctl import threadpool_limits

    count = min(count, numba.config.NUMBA_NUM_THREADS)
    names = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    environment = {name: os.environ.get(name) for name in names}
    libraries: list[Any] = [numba, *filter(None, [sys.modules.get("torch")])]
    before = [library.get_num_threads() for library in libraries]
    os.environ.update(dict.fromkeys(names, str(count)))
    try:
        with threadpool_limits(count):
            for library in libraries:
                library.set_num_threads(count)
            yield
    finally:
        for library, own in zip(libraries, before, strict=True):
            library.set_num_threads(own)
        for name, value in environment.items():
            os.environ.pop(name)
            os.environ.update({} if value is None else {name: value})


def keep_freed_memory() -> None:
    """Have glibc reuse freed arrays. By default it returns each to the kernel, and a training
    step then spends much of its time faulting the same pages in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_threshold, 1 << 27)
        libc.mallopt(trim_threshold, 1 << 30)
