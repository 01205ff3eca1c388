"""Imports run one way, and each stage's code hash covers all that the stage loads."""

import subprocess
import sys
from pathlib import Path

import pytest

from linkcast.code import PACKAGE, closure, direct_imports
from linkcast.errors import LinkcastError
from linkcast.models import create_model
from linkcast.params import Params
from linkcast.settings import read_yaml
from linkcast.sweeps import variants
from tests.workspace import ROOT

BELOW = ["errors", "settings", "storage", "compiled", "process", "jobs", "code", "export"]
FOLDERS = ["sources", "graph", "features", "nn", "models", "evaluation", "report"]


def level(file):
    name = Path(file.relative_to(PACKAGE).parts[0]).stem
    return -1 if name in [*BELOW, "__init__"] else [*FOLDERS, name].index(name)


def test_a_folder_uses_only_those_above_it():
    upward = [
        (file.name, used.name)
        for file in PACKAGE.rglob("*.py")
        for used in direct_imports(file)
        if level(used) > level(file)
    ]
    assert upward == []
    assert not [f for f in PACKAGE.rglob("*.py") if "\nimport dvc" in f.read_text()]


@pytest.mark.parametrize("stage", ["check", "train", "report"])
def test_the_hashed_code_covers_the_real_imports(stage):
    files = "[vars(module).get('__file__') for module in list(sys.modules.values())]"
    code = f"import sys, stages.{stage}; print(*{files}, sep='\\n')"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).splitlines()
    ours = {Path(file) for file in loaded if file.startswith((str(PACKAGE), str(ROOT / "stages")))}
    assert len(ours) > 10
    assert ours - {ROOT / "stages/__init__.py"} <= closure(ROOT / "stages" / f"{stage}.py")
    assert not [file for file in loaded if "/torch/" in file]


@pytest.mark.parametrize("size", ["small", "full"])
@pytest.mark.parametrize("folder", [".", "pipelines/dagrl", "pipelines/dadsat", "pipelines/tune"])
def test_the_shipped_params_are_valid(folder, size):
    values = read_yaml(ROOT / folder / "params.yaml")
    params = Params.parse(values | values.get("sizes", {}).get(size, {}), "")
    assert all(params.dataset(name).format for name in params.datasets)
    assert all(create_model(*params.model(name)).params is not None for name in params.models)
    for name, sweep in params.sweeps.items():
        found = {(split, str(model.params)) for _, split, model in variants(params, name)}
        assert len(found) == len(sweep.values)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"splt": {}}, "unknown key 'splt'. Did you mean 'split'"),
        ({"split": {"test": 30}}, r"split.test: .*less than 1, but it is 30"),
        ({"split": {"protocol": "strikt"}}, r"split.protocol: .*'strict'"),
        ({"node2vec": {"dims": 8}}, "node2vec: unknown key 'dims'. Did you mean 'dim'"),
        ({"models": {"a; rm": {}}}, "cannot be a name"),
        ({"datasets": {2024: {}}}, "cannot be a name"),
        ({"compute": {"device": "gpu"}}, "compute.device"),
    ],
)
def test_bad_params_name_the_key(change, message):
    with pytest.raises(LinkcastError, match=message):
        Params.parse(read_yaml(ROOT / "params.yaml") | change, "")


def test_an_unknown_model_gets_a_suggestion():
    with pytest.raises(LinkcastError, match=r"no model 'dagrll'\. Did you mean 'dagrl'"):
        create_model("dagrll")
