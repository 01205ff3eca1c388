"""Every model and stage through Python, the command line and DVC, in seconds of wall time.

python -m benchmarks.fronts DATA GRAPH [python] [cli] [dvc] [MODEL]...
"""

import re
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

import linkcast
from benchmarks.data import entry
from linkcast.models import MODELS
from linkcast.settings import read_yaml
from linkcast.workspace import create_workspace

PAIRS, SOURCES = 10_000, 20


def _pairs(data: dict) -> pd.DataFrame:
    options = {key: value for key, value in data.items() if key != "source"}
    ids = linkcast.fit(data["source"], "edgebank", **options).ids.to_pylist()
    return pd.DataFrame(np.random.default_rng(0).choice(ids, (PAIRS, 2)), columns=["from", "to"])


def python(data: dict, models: list[str], scratch: Path) -> dict:
    """Fit and score, and then the top ten of a few nodes, in a process that has its imports."""
    pairs, seconds = _pairs(data), {}
    options = {key: value for key, value in data.items() if key != "source"}
    for model in models:
        linkcast.fit(pairs[:50], model).top(1)
        start = time.perf_counter()
        fitted = linkcast.fit(data["source"], model, **options)
        fitted.score(pairs)
        seconds[model, "Python"] = (middle := time.perf_counter()) - start
        fitted.top(10, pairs["from"][:SOURCES])
        seconds[model, f"top of {SOURCES}"] = time.perf_counter() - middle
        print(f"{model} {middle - start:.1f}", file=sys.stderr)
    return seconds


def cli(data: dict, models: list[str], scratch: Path) -> dict:
    """Fit and score."""
    _pairs(data).to_csv(scratch / "pairs.csv", index=False)
    command = ["linkcast", "predict", data["source"], "--pairs=pairs.csv", "--out=scores.csv"]
    command += [f"--{key}={value}" for key, value in data.items() if key != "source"]
    seconds = {}
    for model in models:
        start = time.perf_counter()
        subprocess.run([*command, f"--model={model}"], cwd=scratch, check=True, capture_output=True)
        seconds[model, "command"] = time.perf_counter() - start
    return seconds


def dvc(data: dict, models: list[str], scratch: Path) -> dict:
    """One fold. A stage's time runs from its start to the next one's, so DVC's work counts."""
    create_workspace(scratch)
    params = read_yaml(scratch / "params.yaml") | {
        "datasets": {"graph": data},
        "models": {model: {} for model in models},
        "split": {"seeds": [0], "steps": 1},
    }
    YAML().dump(params, scratch / "params.yaml")
    with subprocess.Popen(["dvc", "repro"], cwd=scratch, stdout=subprocess.PIPE, text=True) as run:
        starts = [
            (found.groups(), time.perf_counter())
            for line in run.stdout
            if (found := re.match(r"Running stage '(\w+)(?:@graph(?:-(\w+))?)?'", line))
        ]
    assert run.returncode == 0
    return {
        (model, stage) if model else (stage, "stage"): end - start
        for ((stage, model), start), (_, end) in pairwise([*starts, (None, time.perf_counter())])
    }


if __name__ == "__main__":
    folder, graph, *words = sys.argv[1:]
    fronts = [front for front in (python, cli, dvc) if front.__name__ in words]
    chosen = [word for word in words if word in MODELS] or list(MODELS)
    found = {}
    for front in fronts or (python, cli, dvc):
        with tempfile.TemporaryDirectory() as scratch:
            found |= front(entry(Path(folder).resolve(), graph), chosen, Path(scratch))
    print(pd.Series(found).unstack(sort=False).round(2).to_string(na_rep=""))
