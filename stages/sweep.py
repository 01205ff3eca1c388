"""Train and evaluate one model for each value of one setting."""

import pandas as pd

from linkcast.experiment import Experiment
from linkcast.params import Params
from linkcast.sources.events import Events
from linkcast.storage import atomic
from linkcast.sweeps import variants

from .common import ARTIFACTS, dataset_spec, run


def sweep(params: Params, name: str) -> None:
    model, _ = params.model(params.sweeps[name].model)
    tables = []
    for dataset in params.sweeps[name].datasets:
        events = Events.load(ARTIFACTS / "ingest" / dataset)
        experiment = Experiment(events, dataset_spec(dataset), params)
        for label, split, variant in variants(params, name):
            if split != experiment.params.split:
                changed = params.model_copy(update={"split": split})
                experiment = Experiment(events, experiment.spec, changed)
            evaluated = experiment.evaluate(model, variant.params.model_dump(mode="json"))
            tables.append(
                evaluated.means(params.evaluate.hits).assign(dataset=dataset, value=label)
            )
    with atomic(ARTIFACTS / "sweeps" / f"{name}.parquet") as draft:
        pd.concat(tables).to_parquet(draft, index=False)


if __name__ == "__main__":
    run(sweep)
