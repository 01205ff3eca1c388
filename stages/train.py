"""Fit one model on every fold of one dataset. It never opens what is held out.

Checkpoints and finished folds wait in the cache, under a key made of the plan and the code, until
the stage has finished. So a run that was killed resumes, but never under other params or inputs.
"""

import shutil
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from filelock import FileLock

from linkcast.code import digest
from linkcast.errors import LinkcastError
from linkcast.evaluation.jobs import Trained, Training, train_job
from linkcast.jobs import run_jobs
from linkcast.params import Params
from linkcast.storage import atomic, cache_folder, read_json, write_json

from .common import ARTIFACTS, CHECKED, LIGHT_LINKS, fold_names, profile_of, run
from .inputs import load_folds


def train(params: Params, dataset: str, model: str) -> None:
    plan_file = ARTIFACTS / "plan" / dataset / f"{model}.json"
    plan, names = read_json(plan_file), fold_names(dataset)
    key = digest([plan_file, CHECKED / "code" / "train.json"])
    waiting = cache_folder("training") / key
    with FileLock(waiting.with_name(f"{key[:2]}.lock")):
        done = {name: found for name in names if (found := _finished(waiting / name / "done"))}
        todo = [name for name in names if name not in done]
        jobs = (
            Training(plan["model"], plan["params"], fold, f"{model} {name}", f"{key}/{name}")
            for name, fold in zip(todo, load_folds(dataset, todo, plan), strict=True)
        )
        light = not plan["gpu"] and profile_of(dataset)["links"] < LIGHT_LINKS
        results = run_jobs(
            train_job, jobs, len(names), params.compute, light=light, gpu=plan["gpu"]
        )
        for name, (trained, seconds) in zip(todo, results, strict=True):
            done[name] = trained, seconds
            with atomic(waiting / name / "done") as draft:
                trained.save(draft)
                write_json(draft / "seconds.json", seconds)
        with atomic(ARTIFACTS / "train" / dataset / model) as draft:
            for name in names:
                done[name][0].save(draft / name)
        seconds = fmean(seconds for _, seconds in done.values())
        write_json(ARTIFACTS / "timings" / dataset / f"{model}.json", round(seconds, 3))
        shutil.rmtree(waiting)


def _finished(folder: Path) -> tuple[Trained, float] | None:
    with suppress(LinkcastError):
        return Trained.load(folder), read_json(folder / "seconds.json")
    return None


if __name__ == "__main__":
    run(train)
