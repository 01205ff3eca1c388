"""Write down what each model's training on a dataset reads, as hashes.

DVC gives every stage of a matrix the same dependencies. A train stage depends on its plan alone,
and so reruns only for the features that its model uses.
"""

from linkcast.code import digest
from linkcast.params import Params
from linkcast.storage import atomic, read_json, write_json

from .common import ARTIFACTS, CHECKED, run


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


if __name__ == "__main__":
    run(plan)
