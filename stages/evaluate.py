"""Score one model's held-out links on every fold of one dataset."""

from linkcast.evaluation.evaluated import Evaluated
from linkcast.evaluation.jobs import Testing, Trained, evaluate_job
from linkcast.graph.folds import HeldOut
from linkcast.jobs import run_jobs
from linkcast.params import Params
from linkcast.storage import read_json

from .common import ARTIFACTS, LIGHT_LINKS, fold_names, profile_of, run
from .inputs import load_folds


def evaluate(params: Params, dataset: str, model: str) -> None:
    plan, names = read_json(ARTIFACTS / "plan" / dataset / f"{model}.json"), fold_names(dataset)
    jobs = (
        Testing(
            name,
            Trained.load(ARTIFACTS / "train" / dataset / model / name),
            fold,
            HeldOut.load(ARTIFACTS / "snapshots" / dataset / "heldout" / name),
            params.evaluate,
        )
        for name, fold in zip(names, load_folds(dataset, names, plan), strict=True)
    )
    light = plan["heuristic"] or profile_of(dataset)["links"] < LIGHT_LINKS
    results = run_jobs(evaluate_job, jobs, len(names), params.compute, light=light, gpu=plan["gpu"])
    Evaluated.of(results).save(ARTIFACTS / "evaluate" / dataset / model)


if __name__ == "__main__":
    run(evaluate)
