"""Validate all of params.yaml before anything runs, and split it into one file per consumer.

A stage depends on its own few files here, so it reruns only if its resolved settings or the code
that it really imports have changed.
"""

import inspect
from pathlib import Path

from linkcast.code import PACKAGE, closure, digest
from linkcast.models import create_model
from linkcast.models.base import Model
from linkcast.params import Params
from linkcast.sources.spec import named_dataset
from linkcast.storage import atomic, write_json
from linkcast.sweeps import variants

from .common import CHECKED, run, watch

STAGES = Path(__file__).parent


def check(params: Params) -> None:
    specs = {name: params.dataset(name) for name in params.datasets}
    models = {
        name: create_model(*params.model(name), where=f"models.{name}") for name in params.models
    }
    swept = {name: [model for _, _, model in variants(params, name)] for name in params.sweeps}
    for name, space in params.tune.search.items() if params.tune else ():
        kind, base = params.model(name)
        for key, values in space.items():
            first = (
                values[0] if isinstance(values, list) and values else getattr(values, "low", None)
            )
            create_model(kind, base | {key: first}, where=f"tune.search.{name}")
    needs = {need for model in models.values() for need in model.needs}

    templates = list((PACKAGE / "report").rglob("*.jinja")) + list(
        (PACKAGE / "report").rglob("*.css")
    )
    code = {path.stem: closure(path) for path in STAGES.glob("*.py")}
    code["report"] |= set(templates)
    watched = {path for spec in specs.values() if (path := named_dataset(spec.source or ""))}
    watched |= {_source(model) for model in models.values()}
    if not PACKAGE.parent.samefile("."):  # a workspace's dvc.yaml cannot list the code's place
        watched |= set().union(*code.values(), PACKAGE.rglob("*.py"))

    with atomic(CHECKED) as draft:
        for name, spec in specs.items():
            write_json(draft / "datasets" / f"{name}.json", spec.model_dump(mode="json"))
        for name, model in models.items():
            described = {"model": params.model(name)[0], **_describe(model)}
            write_json(draft / "models" / f"{name}.json", described)
        for name, versions in swept.items():
            write_json(draft / "sweeps" / f"{name}.json", [_describe(model) for model in versions])
        for feature in ("text", "node2vec"):
            write_json(draft / "needed" / f"{feature}.json", feature in needs)
        for stage, files in code.items():
            write_json(draft / "code" / f"{stage}.json", digest(files))
        links = {str(number): path for number, path in enumerate(sorted(watched))}
        watch(draft / "watched", CHECKED / "watched", links)


def _source(model: Model) -> Path:
    """The model's file, relative if it lies in the workspace, so that a copy watches its own."""
    path = Path(inspect.getfile(type(model))).resolve()
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _describe(model: Model) -> dict:
    files = closure(_source(model).resolve())
    return {
        "params": model.params.model_dump(mode="json"),
        "needs": sorted(model.needs),
        "heuristic": model.heuristic,
        "gpu": PACKAGE / "nn" / "device.py" in files,
        "code": digest(files),
    }


if __name__ == "__main__":
    run(check)
