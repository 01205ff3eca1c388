"""Workspaces and the paper pipelines, whose dvc.yaml files all derive from the project's own."""

import hashlib
import io
import json
import subprocess
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from linkcast.errors import LinkcastError
from linkcast.settings import read_yaml
from linkcast.storage import atomic

_PACKAGE = Path(__file__).parent
PROJECT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parent
"""The checkout, or the part of it that an installed copy carries."""

PIPELINES = ("dagrl", "dadsat", "tune")
COPIED = ("params.yaml", ".dvcignore", ".dvc/config", ".dvc/.gitignore", ".gitattributes")
_VERSION = "# Version of the stages: "
_READING = ("check", "download", "ingest")
_PREDICTING = ("choose", "predict")


def derive_pipeline(pipeline: str | None, checkout: bool) -> str:
    """The dvc.yaml of a workspace (`pipeline` is None) or of one of `PIPELINES`, which may lie
    in the project's own `checkout`."""
    stages: dict[str, Any] = read_yaml(PROJECT / "dvc.yaml")["stages"]
    if pipeline == "tune":
        stages = {name: stages[name] for name in _READING} | {"train_tune": _TUNE}
    elif pipeline:
        report = stages.pop("report")
        report["deps"] = [dep.replace("/examples", "/sweeps") for dep in report["deps"]]
        stages = {name: stage for name, stage in stages.items() if name not in _PREDICTING}
        stages |= {"train_sweep": _SWEEP, "report": report}
    code = ["../../linkcast", "../../stages"] if checkout else []
    stages["check"]["deps"] = ["params.yaml", *code]
    start = "python -m stages." if _PACKAGE.parent == PROJECT else "python -m linkcast.stages."
    start = f"PYTHONPATH=../.. {start}" if checkout else start
    for name, stage in stages.items():
        stages[name] = stage | {"cmd": stage["cmd"].replace("python -m stages.", start)}
    yaml = YAML(typ="safe")
    yaml.default_flow_style, yaml.width = False, 200
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    text = io.StringIO()
    yaml.dump({"stages": stages}, text)
    maker = "`make pipelines`" if checkout else "`linkcast init`"
    heading = f"# Made by {maker} from linkcast's own dvc.yaml. Edit params.yaml instead."
    version = "" if checkout else f"{_VERSION}{_version()}\n"
    return f"{heading}\n{version}{text.getvalue()}"


def _version() -> str:
    """Changes when the stages, their dependencies or their outputs do."""
    stages = read_yaml(PROJECT / "dvc.yaml"), _SWEEP, _TUNE
    return hashlib.sha256(json.dumps(stages).encode()).hexdigest()[:12]


def check_pipeline(path: Path) -> None:
    """Refuse a dvc.yaml that `init` wrote for other stages: it could miss a rerun."""
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    if any(line.startswith(_VERSION) and line != _VERSION + _version() for line in lines):
        raise LinkcastError(
            f"{path.resolve()} was made by a linkcast whose stages differ from this one's. Move it "
            "away and run `linkcast init .` at the top of the workspace, which keeps all else."
        )


_SWEEP = {
    "matrix": {"sweep": "${sweeps}"},
    "cmd": "python -m stages.sweep ${item.sweep}",
    "deps": [
        "artifacts/check/code/sweep.json",
        "artifacts/check/sweeps/${item.sweep}.json",
        "artifacts/check/datasets",
        "artifacts/ingest",
    ],
    "params": ["sweeps.${item.sweep}", "split", "node2vec", "text", "evaluate"],
    "outs": ["artifacts/sweeps/${item.sweep}.parquet"],
}

_TUNE = {
    "matrix": {"dataset": "${datasets}", "model": "${tune.search}"},
    "cmd": "python -m stages.tune ${item.dataset} ${item.model}",
    "deps": [
        "artifacts/check/code/tune.json",
        "artifacts/check/models/${item.model}.json",
        "artifacts/check/datasets/${item.dataset}.json",
        "artifacts/ingest/${item.dataset}",
    ],
    "params": ["tune", "split", "node2vec", "text", "evaluate"],
    "outs": ["reports/${item.dataset}/${item.model}"],
}


def create_workspace(folder: Path) -> list[Path]:
    """Write the configuration into `folder`, and return the files that were there and are kept."""
    if folder.is_file():
        raise LinkcastError(f"{folder} is a file. Name a folder.")
    datasets = [f"datasets/{path.name}" for path in sorted((PROJECT / "datasets").glob("*.yaml"))]
    copied = [*COPIED, *datasets, *(f"pipelines/{name}/params.yaml" for name in PIPELINES)]
    files = {name: (PROJECT / name).read_text(encoding="utf-8") for name in copied}
    files |= {f"pipelines/{name}/dvc.yaml": derive_pipeline(name, False) for name in PIPELINES}
    files |= {"dvc.yaml": derive_pipeline(None, False)}
    files |= {".gitignore": "artifacts/\nreports/\ndvc_plots/\n__pycache__/\n"}
    kept = [
        folder / name for name in files if (folder / name).exists() or (folder / name).is_symlink()
    ]
    for name, text in files.items():
        if folder / name not in kept:
            with atomic(folder / name) as draft:
                draft.write_text(text, encoding="utf-8")
    if _git(folder, "rev-parse", "--git-dir").returncode:
        _git(folder, "init", "--quiet").check_returncode()
    return kept


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)


if __name__ == "__main__":
    for name in PIPELINES:
        (PROJECT / "pipelines" / name / "dvc.yaml").write_text(derive_pipeline(name, True))
