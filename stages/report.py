"""Gather the selected datasets and models into tables, plots and the report."""

import pandas as pd

from linkcast.evaluation.evaluated import Evaluated
from linkcast.evaluation.study import Comparison, Study, Sweep
from linkcast.params import Params
from linkcast.report.write import write_report
from linkcast.storage import read_json

from .common import ARTIFACTS, CHECKED, REPORTS, profile_of, run


def load_study(params: Params) -> Study:
    models = params.models
    datasets = {}
    for name in params.datasets:
        examples = ARTIFACTS / "examples" / f"{name}.parquet"
        datasets[name] = Comparison.of(
            {model: Evaluated.load(ARTIFACTS / "evaluate" / name / model) for model in models},
            profile_of(name),
            params.evaluate,
            seconds={m: read_json(ARTIFACTS / "timings" / name / f"{m}.json") for m in models},
            predictions=pd.read_parquet(examples) if params.predict else pd.DataFrame(),
        )
    sweeps = {
        name: Sweep(
            sweep.model, sweep.vary, pd.read_parquet(ARTIFACTS / "sweeps" / f"{name}.parquet")
        )
        for name, sweep in params.sweeps.items()
    }
    heuristics = (m for m in models if read_json(CHECKED / "models" / f"{m}.json")["heuristic"])
    return Study(datasets, frozenset(heuristics), sweeps)


def report(params: Params) -> None:
    write_report(load_study(params), REPORTS)


if __name__ == "__main__":
    run(report)
