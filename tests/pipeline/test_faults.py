"""Killed runs, damaged files, a full disk, and runs that share a cache."""

import copy
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.workspace import Workspace, small_params

pytestmark = pytest.mark.xdist_group("faults")

PARAMS = small_params(dagrl={"epochs": 60, "patience": 60, "width": 8}, ranker={"text": False})
PARAMS["split"]["steps"] = 2
TRAIN = (
    "import runpy, sys; sys.argv = ['', 'g', 'dagrl']; "
    "runpy.run_module('stages.train', None, '__main__')"
)
EAGER = "from linkcast.nn import loop; loop.CHECKPOINT_SECONDS = -1; "
COUNT_EPOCHS = (
    "from linkcast.nn.steps import Adam; real = Adam.epoch; "
    "Adam.epoch = lambda *a: print('epoch!') or real(*a); "
)


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("faults") / "one", copy.deepcopy(PARAMS))
    space.repro(PYTHONHASHSEED="1")
    space.clean = space.contents()
    return space


def test_another_hash_seed_and_worker_count_give_the_same_bytes(space, tmp_path):
    other = Workspace(tmp_path / "two", PARAMS | {"compute": {"device": "cpu", "workers": 2}})
    other.repro(PYTHONHASHSEED="2")
    assert len(space.clean) > 60
    assert [
        name for name, content in other.contents().items() if content != space.clean[name]
    ] == []


def kill_in_the_second_fold(space):
    """Start training, and kill it as soon as its second fold has written a checkpoint."""
    hang = (
        "real = loop._save; "
        "loop._save = lambda p, *a: (real(p, *a), 'step5' in str(p) and input()); "
    )
    command = [sys.executable, "-c", EAGER + hang + TRAIN]
    cache = Path(space.environment["LINKCAST_CACHE"])
    with subprocess.Popen(
        command, cwd=space.folder, env=space.environment, stdin=subprocess.PIPE
    ) as job:
        while not list(cache.glob("training/*/step5*/training-0.safetensors")):
            assert job.poll() is None
            time.sleep(0.05)
        os.kill(job.pid, signal.SIGKILL)


def test_a_killed_training_resumes_but_not_under_other_params(space):
    kill_in_the_second_fold(space)
    assert space.contents() == space.clean
    plan = space.folder / "artifacts/plan/g/dagrl.json"
    original = plan.read_text()
    plan.write_text(original.replace('"lr": 0.01', '"lr": 0.02'))
    assert space.run(sys.executable, "-c", COUNT_EPOCHS + TRAIN).count("epoch!") == 120
    plan.write_text(original)
    assert space.run(sys.executable, "-c", COUNT_EPOCHS + TRAIN).count("epoch!") == 55
    assert space.contents() == space.clean


@pytest.mark.parametrize(
    "stage", ["ingest g", "snapshots g", "text g", "node2vec g", "evaluate g ranker", "predict g"]
)
def test_a_stage_killed_as_it_writes_leaves_the_old_output_and_then_no_trace(space, stage):
    name, *names = stage.split()
    killed = (
        "import os, pathlib, runpy; pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9); "
        f"runpy.run_module('stages.{name}', None, '__main__')"
    )
    space.run(sys.executable, "-c", killed, *names, fails=True)
    found = space.contents()
    drafts = [file for file in found if ".partial-" in file]
    assert drafts and {file: found[file] for file in found.keys() - drafts} == space.clean
    space.run(sys.executable, "-m", f"stages.{name}", *names)
    assert space.contents() == space.clean


def test_two_runs_share_a_cache(space, tmp_path):
    other = copy.copy(space)
    other.folder = tmp_path / "copy"
    subprocess.run(["cp", "-a", space.folder, other.folder], check=True)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda one: one.run(sys.executable, "-c", EAGER + TRAIN), [space, other]))
    assert space.contents() == other.contents() == space.clean


def test_a_damaged_artifact_is_named_and_then_restored(space):
    weights = space.folder / "artifacts/train/g/ranker/step4-seed0/weights.safetensors"
    content = weights.read_bytes()
    weights.unlink()
    weights.write_bytes(content[:-1] + b"?")
    output = space.run(sys.executable, "-m", "stages.evaluate", "g", "ranker", fails=True)
    assert "step4-seed0 is missing or damaged" in output and "Traceback" not in output
    space.repro()
    assert space.contents() == space.clean


def test_a_full_disk_gives_one_message_and_leaves_the_old_output(space):
    full = (
        "import pyarrow.parquet as pq, runpy, sys; real = pq.write_table; sys.argv = ['', 'g']; "
        "pq.write_table = lambda table, path, **k: real(table, open('/dev/full', 'wb', 0), **k); "
        "runpy.run_module('stages.snapshots', None, '__main__')"
    )
    output = space.run(sys.executable, "-c", full, fails=True)
    assert output.startswith("Error: The disk is full") and output.count("\n") == 1
    assert space.contents() == space.clean
