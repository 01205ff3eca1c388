"""Write down what each model's training on a dataset reads, as hashes.

DVC gives every stage of a matrix the same dependencies. A train stage depends on its plan alone,
and so reruns only for the features that its model uses.
"""

import math

from linkcast.code import digest
from linkcast.cost import expected_minutes
from linkcast.params import Params
from linkcast.storage import atomic, read_json, write_json

from .common import ARTIFACTS, CHECKED, fold_names, profile_of, run


def plan(params: Params, dataset: str) -> None:
    inputs = {
        "folds": digest([ARTIFACTS / "snapshots" / dataset / "folds"]),
        "text": digest([ARTIFACTS / "text" / f"{dataset}.parquet"]),
        "node2vec": digest([ARTIFACTS / "node2vec" / dataset]),
    }
    with atomic(ARTIFACTS / "plan" / dataset) as draft:
        for name in params.models:
            model = read_json(CHECKED / "models" / f"{name}.json")
            used = {kind: inputs[kind] for kind in ("folds", *model["needs"])}
            write_json(draft / f"{name}.json", model | {"inputs": used})
    _print_cost(params, dataset)


def _print_cost(params: Params, dataset: str) -> None:
    swept = [sweep for sweep in params.sweeps.values() if dataset in sweep.datasets]
    entries = [*params.models, *(sweep.model for sweep in swept for _ in sweep.values)]
    folds = len(fold_names(dataset))
    models = [params.model(entry)[0] for entry in entries]
    minutes = expected_minutes(models, profile_of(dataset)["links"], folds)
    print(
        f"Expected cost of {dataset} if nothing is trained yet: {len(models) * folds} trainings, "
        f"very roughly {math.ceil(minutes)} min on one CPU core."
    )


if __name__ == "__main__":
    run(plan)
