"""Search a model's params with Optuna, on validation links alone."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from linkcast.errors import LinkcastError
from linkcast.evaluation.jobs import train_job
from linkcast.evaluation.selection import validation_score
from linkcast.experiment import Experiment
from linkcast.jobs import run_jobs
from linkcast.params import Range, TuneSettings
from linkcast.storage import read_json, write_json

Trial = dict[str, Any]
"""params (those that differ from the entry's), score and seconds."""

RANDOM_TRIALS = 5


def validate(experiment: Experiment, model: str, params: dict[str, Any], metric: str) -> float:
    """The validation score. On temporal data, only the first target's folds are trained."""
    first = experiment.folds[0][2].step
    chosen = [
        (training, heldout.facts)
        for training, (*_, heldout) in zip(
            experiment.trainings(model, params), experiment.folds, strict=True
        )
        if heldout.step == first
    ]
    jobs = [training for training, _ in chosen]
    results = run_jobs(train_job, jobs, len(jobs), experiment.params.compute, gpu=True)
    folds = [facts | done.facts for (_, facts), (done, _) in zip(chosen, results, strict=True)]
    return validation_score(folds, metric)


def search(
    score: Callable[[dict[str, Any]], float],
    space: dict[str, Range | list[Any]],
    budget: TuneSettings,
    journal: Path,
) -> list[Trial]:
    """All trials, of which the first changes nothing. Those in `journal` are not run again."""
    try:
        trials = read_json(journal)
    except LinkcastError:
        trials = []
    while len(trials) < budget.trials and sum(t["seconds"] for t in trials) < 60 * budget.minutes:
        params, start = _propose(space, trials) if trials else {}, time.perf_counter()
        try:
            result = score(params)
        except LinkcastError as error:
            if not trials:
                raise
            print(f"Trial {len(trials)} failed: {error}")
            result = 0.0
        trials.append({"params": params, "score": result, "seconds": time.perf_counter() - start})
        write_json(journal, trials)
        print(f"Trial {len(trials) - 1}: validation {budget.metric} {result:.4f} with {params}")
    return trials


def _propose(space: dict[str, Range | list[Any]], trials: list[Trial]) -> dict[str, Any]:
    """The next params. They depend only on the trials so far, so a resumed search is the same."""
    try:
        import optuna
    except ImportError:
        raise LinkcastError("Tuning needs Optuna: install linkcast's `tune` extra.") from None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    kinds = optuna.distributions

    def distribution(values: Range | list[Any]) -> Any:
        if isinstance(values, list):
            return kinds.CategoricalDistribution(range(len(values)))
        whole = isinstance(values.low, int) and isinstance(values.high, int)
        kind = kinds.IntDistribution if whole else kinds.FloatDistribution
        return kind(values.low, values.high, log=values.log)

    distributions = {key: distribution(values) for key, values in space.items()}
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=len(trials))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for trial in trials[1:]:
        point = {
            key: values.index(trial["params"][key])
            if isinstance(values, list)
            else trial["params"][key]
            for key, values in space.items()
        }
        study.add_trial(
            optuna.trial.create_trial(
                params=point, distributions=distributions, value=trial["score"]
            )
        )
    asked = study.ask(distributions).params
    return {
        key: values[asked[key]] if isinstance(values, list) else values.rounded(asked[key])
        for key, values in space.items()
    }
