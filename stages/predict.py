"""Fit the chosen model on all of a dataset, and write each node's likeliest links."""

import numpy as np
import pyarrow as pa

from linkcast.export import write_table
from linkcast.graph.tables import read_matrix
from linkcast.models import create_model
from linkcast.nn.run import Run
from linkcast.params import Params
from linkcast.predictor import Predictor
from linkcast.sources.events import Events
from linkcast.storage import atomic, read_json

from .common import ARTIFACTS, REPORTS, dataset_spec, run

EXAMPLES = 12


def predict(params: Params, dataset: str) -> None:
    assert params.predict, "DVC runs this stage only if params.yaml has the section"
    choice = read_json(ARTIFACTS / "choose" / f"{dataset}.json")
    name, vectors = choice["model"], None
    model = create_model(name, choice["params"], Run(choice["seed"], params.compute.device, name))
    if "text" in model.needs:
        vectors = read_matrix(ARTIFACTS / "text" / f"{dataset}.parquet")
    events = Events.load(ARTIFACTS / "ingest" / dataset)
    fitted = Predictor.train(model, name, events, dataset_spec(dataset), vectors, params.node2vec)
    table = fitted.top(params.predict.top, workers=params.compute.workers)
    fitted.save(ARTIFACTS / "predict" / dataset)
    with atomic(REPORTS / "predictions" / dataset) as draft:
        for suffix in ("parquet", "csv"):
            write_table(table, draft / f"top.{suffix}")
    write_table(_examples(table), ARTIFACTS / "examples" / f"{dataset}.parquet")


def _examples(table: pa.Table) -> pa.Table:
    """First choices, evenly spread from the surest to the least sure."""
    firsts = table.filter(table["rank"].to_numpy() == 1).sort_by([("score", "descending")])
    return firsts.take(np.linspace(0, len(firsts) - 1, min(EXAMPLES, len(firsts))).astype(int))


if __name__ == "__main__":
    run(predict)
