"""Write a study's results, tables, plots and page."""

from pathlib import Path

from linkcast.evaluation.study import Study
from linkcast.export import write_table
from linkcast.report.contents import Contents
from linkcast.report.page import render_page
from linkcast.report.results import all_folds, all_results, short_list
from linkcast.storage import atomic, write_json


def write_report(study: Study, folder: Path) -> None:
    """Replace the report in `folder`. Whatever else is there stays."""
    contents = Contents.of(study)
    page = render_page(contents)
    write_table(all_results(study), folder / "results.csv")
    write_json(folder / "metrics.json", short_list(study))
    with atomic(folder / "tables") as draft:
        write_table(all_folds(study), draft / "folds.csv")
        for table in contents.tables():
            (draft / f"{table.name}.md").write_bytes(table.markdown().encode())
            (draft / f"{table.name}.tex").write_bytes(table.latex().encode())
    with atomic(folder / "plots") as draft:
        draft.mkdir()
        for plot in contents.plots():
            (draft / f"{plot.name}.png").write_bytes(plot.png)
    with atomic(folder / "index.html") as draft:
        draft.write_bytes(page.encode())
