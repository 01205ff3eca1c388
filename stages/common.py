"""Where the stages keep their files, and how a stage starts. Paths follow the working folder."""

import argparse
import inspect
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from linkcast.front import plain_errors
from linkcast.params import Params
from linkcast.sources.spec import DatasetSpec
from linkcast.storage import read_json

ARTIFACTS = Path("artifacts")
REPORTS = Path("reports")
CHECKED = ARTIFACTS / "check"

LIGHT_LINKS = 20_000
"""Quick jobs on a graph with fewer links take less time than starting a process does."""


def run(stage: Callable[..., None]) -> None:
    """Call `stage(params, *names)` with the names given on the command line."""
    parser = argparse.ArgumentParser(description=stage.__doc__)
    for name in list(inspect.signature(stage).parameters)[1:]:
        parser.add_argument(name)
    names = vars(parser.parse_args())
    with plain_errors():
        stage(Params.load(), **names)


def dataset_spec(dataset: str) -> DatasetSpec:
    return DatasetSpec.parse(read_json(CHECKED / "datasets" / f"{dataset}.json"), dataset)


def profile_of(dataset: str) -> dict[str, Any]:
    return read_json(ARTIFACTS / "snapshots" / dataset / "profile.json")


def fold_names(dataset: str) -> list[str]:
    return read_json(ARTIFACTS / "snapshots" / dataset / "folds" / "names.json")


def watch(draft: Path, folder: Path, files: Mapping[str, Path]) -> None:
    """Link `files` into `draft`, which will become the output `folder`.

    DVC hashes what a link points to, so the stage reruns when one of the files changes. Unlike a
    dependency, this works for files that only some entries of params.yaml name.
    """
    draft.mkdir(parents=True, exist_ok=True)
    for name, file in files.items():
        target = file if file.is_absolute() else os.path.relpath(file, folder.resolve())
        (draft / name).symlink_to(target)
