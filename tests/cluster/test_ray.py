import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile

import pytest

from tests.workspace import ROOT

ISOLATED = ["unshare", "--net", "--map-root-user"]


@pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="the ray extra is not installed")
def test_a_two_node_cluster_gives_the_local_results_though_a_worker_is_killed(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"], check=False).returncode:
        pytest.skip("no network namespace can be made here")
    marker = tmp_path / "killed"
    with tempfile.TemporaryDirectory() as short:  # Ray's socket paths must be short
        settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        done = subprocess.run(
            [*ISOLATED, sys.executable, "-m", "tests.cluster.two_nodes", marker],
            cwd=ROOT,
            env=os.environ | settings | {"RAY_TMPDIR": short, "PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
            timeout=400,
        )
    assert done.returncode == 0, done.stderr
    assert marker.exists() and "nodes used: 2" in done.stdout
