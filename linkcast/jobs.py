"""Independent jobs, in this process, in local processes, on several GPUs or on a Ray cluster.

A job takes its inputs as an argument and returns its result, so workers need no shared disk.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Literal, TypeVar

from pydantic import Field, PositiveInt

from linkcast.errors import LinkcastError
from linkcast.process import keep_freed_memory, threads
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
    wide: bool = False,
    gpu: bool = False,
) -> Iterator[Result]:
    """`job(item, device)` for each item, in order.

    `count` is how many jobs of the whole task could run at once, finished ones included. They
    share out a machine's cores, unless they are `wide` and each use all. That alone decides a
    job's rounding, so results do not depend on `workers`. `light` jobs are not worth starting a
    process for, and `gpu` says that a job can use one.
    """
    from joblib import Parallel, cpu_count, delayed

    workers, sharing = compute.workers, 1 if wide else count
    if isinstance(workers, str) and workers.startswith("ray:"):
        return _on_ray(job, items, sharing, workers.removeprefix("ray:"), compute.device, gpu)
    devices = _local_devices(compute.device) if gpu else ["cpu"]
    if isinstance(workers, str):
        workers = 1 if light else cpu_count() if devices == ["cpu"] and not wide else len(devices)
    size = max(1, min(workers, count))
    calls = (
        delayed(_run)(job, item, devices[index % len(devices)], sharing, size)
        for index, item in enumerate(items)
    )
    # joblib replaces a worker that has grown by 300 MB, between jobs. Nothing is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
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
    sharing: int,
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
    cores = min(filter(None, (node["Resources"].get("CPU") for node in ray.nodes())), default=1)
    remote = ray.remote(num_cpus=max(1, cores // sharing), num_gpus=gpus, max_retries=3)(_run)
    device = "cuda" if gpus else "cpu"
    for future in [remote.remote(job, item, device, sharing, sharing) for item in items]:
        try:
            yield ray.get(future)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from error


def _run(
    job: Callable[[Item, str], Result], item: Item, device: str, sharing: int, running: int
) -> Result:
    from joblib import cpu_count

    keep_freed_memory()
    with threads(*(max(1, cpu_count() // jobs) for jobs in (sharing, running))):
        return job(item, device)
