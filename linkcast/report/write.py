"""Write a study's results, tables, plots and page."""

from pathlib import Path

from matplotlib.figure import Figure

from linkcast.evaluation.study import Study
from linkcast.export import write_table
from linkcast.report.results import all_folds, all_results, short_list
from linkcast.storage import atomic, write_json


def write_report(study: Study, folder: Path) -> None:
    """Replace the report in `folder`. Whatever else is there stays."""
    results = all_results(study)
    write_table(results, folder / "results.csv")
    write_json(folder / "metrics.json", short_list(study))
    with atomic(folder / "tables") as draft:
        write_table(all_folds(study), draft / "folds.csv")
    table = results.to_pandas()
    with atomic(folder / "plots") as draft:
        draft.mkdir()
        auc, figure = table[table["metric"] == "auc"], Figure(layout="constrained")
        figure.subplots().barh(
            auc[["dataset", "model", "protocol"]].agg(" ".join, axis=1), auc["mean"]
        )
        figure.savefig(draft / "auc.png")
    with atomic(folder / "index.html") as draft:
        draft.write_text(table.to_html(index=False), encoding="utf-8")
