"""What the command line and the stages share: a failure is one message, not a traceback."""

import errno
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from linkcast.errors import LinkcastError

GPU_MEMORY = (
    "The GPU ran out of memory. Lower the model's `max_nodes` so that it trains in smaller "
    "batches, or its width; use fewer `compute.workers` per GPU; or set the device to `cpu`."
)


@contextmanager
def plain_errors() -> Iterator[None]:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("linkcast").setLevel(logging.INFO)
    try:
        yield
    except Exception as error:
        if (message := _explain(error)) is None:
            raise
        print(f"Error: {message}", file=sys.stderr)
        raise SystemExit(1) from None


def _explain(error: Exception) -> str | None:
    torch = sys.modules.get("torch")
    if isinstance(error, LinkcastError):
        return str(error)
    if torch and isinstance(error, torch.OutOfMemoryError):
        return GPU_MEMORY
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Use fewer `compute.workers`, or a smaller dataset."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space and run again: finished work is kept."
    return (
        str(error)
        if isinstance(error, OSError) and not isinstance(error, BrokenPipeError)
        else None
    )
