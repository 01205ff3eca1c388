"""Tune one model on one dataset, then measure the given and the tuned params on held-out links."""

import hashlib
import json
from functools import partial

import pandas as pd
from filelock import FileLock

from linkcast.code import digest
from linkcast.experiment import Experiment
from linkcast.params import Params
from linkcast.sources.events import Events
from linkcast.storage import atomic, cache_folder
from linkcast.tuning import search, validate

from .common import ARTIFACTS, CHECKED, REPORTS, dataset_spec, run


def tune(params: Params, dataset: str, model: str) -> None:
    assert params.tune, "DVC runs this stage only if params.yaml has the section"
    budget, (kind, base) = params.tune, params.model(model)
    experiment = Experiment(
        Events.load(ARTIFACTS / "ingest" / dataset), dataset_spec(dataset), params
    )

    # The journal's key holds all that a trial's score depends on, but not the budget.
    files = [CHECKED / "code" / "tune.json", CHECKED / "models" / f"{model}.json"]
    files += [CHECKED / "datasets" / f"{dataset}.json", ARTIFACTS / "ingest" / dataset]
    shaping = (params.split, params.node2vec, params.text, budget.search[model], budget.metric)
    key = hashlib.sha256(f"{digest(files)} {shaping!r}".encode()).hexdigest()
    journal = cache_folder("tuning") / f"{key}.json"
    with FileLock(journal.with_suffix(".lock")):
        score = partial(validate, experiment, kind, metric=budget.metric)
        trials = search(lambda own: score(base | own), budget.search[model], budget, journal)
    trials = trials[: budget.trials]
    best = max(trials, key=lambda trial: trial["score"])["params"]

    table = pd.concat(
        experiment.evaluate(kind, base | own).means(params.evaluate.hits).assign(params=label)
        for label, own in (("given", {}), ("tuned", best))
    )
    entry = (params.models[model] or {}) | best
    lines = f"models:\n  {model}: {json.dumps(entry)}\n"
    with atomic(REPORTS / dataset / model) as draft:
        draft.mkdir()
        (draft / "params.yaml").write_text(lines)
        table.to_csv(draft / "heldout.csv", index=False)
        rows = [trial["params"] | {"validation": trial["score"]} for trial in trials]
        pd.DataFrame(rows).to_csv(draft / "trials.csv", index_label="trial")
    shown = table[table["metric"].isin(["auc", "mrr"])]
    print(f"\nOn held-out links of {dataset}, which the search never saw:")
    print(shown.pivot(index=["protocol", "metric"], columns="params", values="mean").round(4))
    print(f"\nPut this in params.yaml:\n\n{lines}")


if __name__ == "__main__":
    run(tune)
