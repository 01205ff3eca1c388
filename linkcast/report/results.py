"""The study's numbers for programs to read: every result, every fold and the short list."""

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa

from linkcast.evaluation.study import Study

KEYS = ["dataset", "model", "protocol", "metric"]
SHORT_LIST = ("auc", "mrr")


def all_results(study: Study) -> pa.Table:
    tables = {name: comparison.results for name, comparison in study.datasets.items()}
    return _stacked(study, tables, [*KEYS, "mean", "std", "folds", "synthetic"])


def all_folds(study: Study) -> pa.Table:
    tables = {
        name: comparison.by_fold.astype({"step": "Int64"})
        for name, comparison in study.datasets.items()
    }
    return _stacked(study, tables, [*KEYS, "value", "fold", "label", "step", "synthetic"])


def _stacked(study: Study, tables: Mapping[str, pd.DataFrame], first: list[str]) -> pa.Table:
    stacked = pd.concat(
        table.assign(dataset=name, synthetic=study.datasets[name].profile["synthetic"])
        for name, table in tables.items()
    )
    columns = [*first, *(column for column in stacked if column not in first)]
    return pa.Table.from_pandas(stacked[columns], preserve_index=False)


def short_list(study: Study) -> dict[str, dict[str, dict[str, float]]]:
    """Dataset, model, metric. Few enough to be the columns of `dvc exp show`."""
    found: dict[str, dict[str, dict[str, float]]] = {}
    for name, comparison in study.datasets.items():
        results = comparison.results
        for row in results[results["metric"].isin(SHORT_LIST)].itertuples():
            key = row.metric if row.protocol == "strict" else f"{row.protocol}_{row.metric}"
            found.setdefault(name, {}).setdefault(row.model, {})[key] = round(row.mean, 4)
    return found
