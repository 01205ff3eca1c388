import os
import time

from linkcast.jobs import ComputeSettings, run_jobs

KEPT = []


def grow(step, device):
    """After its first job, a worker keeps more memory than joblib allows it."""
    time.sleep(1.1 if KEPT else 0)
    KEPT.append(b"x" * 320_000_000 if len(KEPT) == 1 else b"")
    return step, os.getpid()


def test_a_worker_that_grows_is_replaced_without_a_warning(recwarn):
    steps, workers = zip(*run_jobs(grow, range(6), 6, ComputeSettings(workers=2)), strict=True)
    assert steps == tuple(range(6))
    assert len(set(workers)) > 2
    assert not recwarn.list
