"""Learn Node2Vec vectors for each fold, if any model reads them."""

from linkcast.features.node2vec import node2vec_job
from linkcast.graph.folds import Fold
from linkcast.graph.tables import write_matrix
from linkcast.jobs import run_jobs
from linkcast.params import Params
from linkcast.storage import atomic, read_json, write_json

from .common import ARTIFACTS, CHECKED, LIGHT_LINKS, fold_names, profile_of, run


def node2vec(params: Params, dataset: str) -> None:
    names = fold_names(dataset) if read_json(CHECKED / "needed" / "node2vec.json") else []
    folds = ARTIFACTS / "snapshots" / dataset / "folds"
    jobs = ((Fold.load(folds / name), params.node2vec) for name in names)
    light = profile_of(dataset)["links"] < LIGHT_LINKS
    results = run_jobs(node2vec_job, jobs, len(names), params.compute, light=light)
    with atomic(ARTIFACTS / "node2vec" / dataset) as draft:
        write_json(draft / "names.json", names)
        for name, vectors in zip(names, results, strict=True):
            write_matrix(draft / f"{name}.parquet", vectors)


if __name__ == "__main__":
    run(node2vec)
