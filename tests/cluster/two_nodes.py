"""Run by test_ray.py inside a network namespace: a two-node Ray cluster on loopback."""

import fcntl
import os
import signal
import socket
import struct
import sys
from pathlib import Path

import networkx as nx
import ray
from ray.cluster_utils import Cluster

import linkcast
from linkcast import recommend
from linkcast.evaluation.jobs import Training, train_job
from linkcast.jobs import ComputeSettings, run_jobs
from tests.graphs import folds_of, planted


def bring_up_loopback():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    set_flags, up = 0x8914, 0x1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def job(item, device):
    """The first worker to get a job with a marker kills itself."""
    training, marker = item
    if marker and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    node = ray.get_runtime_context().get_node_id() if ray.is_initialized() else None
    return train_job(training, device)[0], node


def main(marker):
    bring_up_loopback()
    folds = folds_of(planted()[0], seeds=range(4))
    trainings = [Training("deepwalk", {"dim": 8}, fold) for _, fold, _ in folds]
    local = list(run_jobs(job, [(t, None) for t in trainings], 4, ComputeSettings(workers=1)))
    fitted = linkcast.fit(nx.les_miserables_graph(), "katz")
    recommend.SOURCES_PER_JOB = 20
    node = {"num_cpus": 1, "object_store_memory": 10**8, "node_ip_address": "127.0.0.1"}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        cluster.add_node(**node)
        compute = ComputeSettings(workers=f"ray:{cluster.address}")
        items = [(t, marker if index == 1 else None) for index, t in enumerate(trainings)]
        remote = list(run_jobs(job, items, 4, compute))
        assert fitted.top(5, workers=compute.workers) == fitted.top(5)
    finally:
        ray.shutdown()
        cluster.shutdown()
    assert [trained for trained, _ in remote] == [trained for trained, _ in local]
    print("nodes used:", len({node for _, node in remote}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
