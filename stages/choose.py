"""Name the model that validated best. While the choice stands, predictions are not made again."""

from linkcast.code import digest
from linkcast.evaluation.selection import best_model
from linkcast.params import Params
from linkcast.storage import read_json, write_json

from .common import ARTIFACTS, CHECKED, fold_names, run


def choose(params: Params, dataset: str) -> None:
    heldout = ARTIFACTS / "snapshots" / dataset / "heldout"
    folds = {
        model: [
            read_json(heldout / name / "heldout.json")
            | read_json(ARTIFACTS / "train" / dataset / model / name / "training.json")
            for name in fold_names(dataset)
        ]
        for model in params.models
    }
    choice = read_json(CHECKED / "models" / f"{best_model(folds)}.json")
    if "node2vec" in choice["needs"]:
        choice["node2vec"] = params.node2vec.model_dump()
    if "text" in choice["needs"]:
        choice["text"] = digest([ARTIFACTS / "text" / f"{dataset}.parquet"])
    write_json(ARTIFACTS / "choose" / f"{dataset}.json", choice | {"seed": params.split.seeds[0]})


if __name__ == "__main__":
    run(choose)
