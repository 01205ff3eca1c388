"""Validate all of params.yaml before anything runs, and split it into one file per consumer.

A stage depends on its own few files here, so it reruns only if its resolved settings or the code
that it really imports have changed.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from linkcast.code import PACKAGE, closure, digest, source_of, uses_gpu
from linkcast.models import create_model
from linkcast.models.base import Model
from linkcast.params import Params, Range
from linkcast.sources.spec import DatasetSpec, named_dataset
from linkcast.storage import atomic, write_json
from linkcast.sweeps import variants
from linkcast.workspace import PROJECT, check_pipeline

from .common import CHECKED, run, watch


def check(params: Params) -> None:
    check_pipeline(Path("dvc.yaml"))
    specs = {name: params.dataset(name) for name in params.datasets}
    models = {
        name: create_model(*params.model(name), where=f"models.{name}") for name in params.models
    }
    _check_searches(params)
    code = _code_of_stages()

    files: dict[str, Any] = {f"code/{stage}": digest(paths) for stage, paths in code.items()}
    for name, spec in specs.items():
        files[f"datasets/{name}"] = spec.model_dump(mode="json")
    for name, model in models.items():
        files[f"models/{name}"] = {"model": params.model(name)[0], **_describe(model)}
    for name in params.sweeps:
        files[f"sweeps/{name}"] = [_describe(model) for *_, model in variants(params, name)]
    for feature in ("text", "node2vec"):
        files[f"needed/{feature}"] = any(feature in model.needs for model in models.values())

    with atomic(CHECKED) as draft:
        for name, value in files.items():
            write_json(draft / f"{name}.json", value)
        watched = sorted(_undeclared(specs.values(), models.values(), code.values()))
        watch(draft / "watched", CHECKED / "watched", {str(i): p for i, p in enumerate(watched)})


def _check_searches(params: Params) -> None:
    """Each param that tuning would vary must exist, and take the first value."""
    for name, space in params.tune.search.items() if params.tune else ():
        kind, base = params.model(name)
        for key, values in space.items():
            first = values.low if isinstance(values, Range) else next(iter(values), None)
            create_model(kind, base | {key: first}, where=f"tune.search.{name}")


def _code_of_stages() -> dict[str, set[Path]]:
    code = {path.stem: closure(path) for path in Path(__file__).parent.glob("*.py")}
    code["report"] |= {*(PACKAGE / "report").glob("*.jinja"), *(PACKAGE / "report").glob("*.css")}
    return code


def _undeclared(
    specs: Iterable[DatasetSpec], models: Iterable[Model], code: Iterable[set[Path]]
) -> set[Path]:
    """Files that this stage reads, but that dvc.yaml cannot list."""
    files = {path for spec in specs if (path := named_dataset(spec.source or ""))}
    for source in (source_of(type(model)) for model in models):
        # Relative within the workspace, so that a copy watches its own plugin.
        files.add(source.relative_to(Path.cwd()) if source.is_relative_to(Path.cwd()) else source)
    if not PACKAGE.parent.samefile("."):
        files = files.union(*code, PACKAGE.rglob("*.py"), [PROJECT / "dvc.yaml"])
    return files


def _describe(model: Model) -> dict[str, Any]:
    return {
        "params": model.params.model_dump(mode="json"),
        "needs": sorted(model.needs),
        "heuristic": model.heuristic,
        "gpu": uses_gpu(type(model)),
        "code": digest(closure(source_of(type(model)))),
    }


if __name__ == "__main__":
    run(check)
