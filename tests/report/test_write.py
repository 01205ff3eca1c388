import base64
import json
import re
from html.parser import HTMLParser

import pandas as pd
import pytest

from linkcast.evaluation.study import Sweep
from linkcast.report.write import write_report
from tests.report.studies import Skill, comparison, evaluated, study

BOTH = ("strict", "paper")
AWKWARD = ["<script>alert(1)</script>", "=1+1", "$x$", "a_b&c"]
SKILLS = {"dagrl": Skill(0.9, (3,), leak=0.05, epochs=3), "katz": Skill(0.8, (2,))}


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.source = (folder / "index.html").read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def table(folder, name):
    return (folder / "tables" / name).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    predictions = pd.DataFrame(
        {"source": AWKWARD, "target": "t", "rank": 1, "score": 0.5, "reason": "knows <b>Bo</b>"}
    )
    swept = pd.concat(
        evaluated(Skill(0.6 + i / 10, (2,)), "ab").means((10,)).assign(dataset="made", value=value)
        for i, value in enumerate(AWKWARD)
    )
    folder = tmp_path_factory.mktemp("report")
    web = comparison(
        SKILLS, "abc", BOTH, seconds={"dagrl": 150, "katz": 0.01}, predictions=predictions
    )
    made = comparison(SKILLS, AWKWARD, BOTH, True, {"synthetic": True, "notes": ["<i>note</i>"]})
    write_report(study({"views": Sweep("dagrl", "views", swept)}, web=web, made=made), folder)
    return folder


def test_results(report):
    results = pd.read_csv(report / "results.csv")
    first = ["dataset", "model", "protocol", "metric", "mean", "std", "folds", "synthetic"]
    assert list(results) == [*first, "chance", "difference", "low", "high", "verdict"]
    row = results.set_index(first[:4]).loc["web", "dagrl", "paper", "auc"]
    assert list(row[["mean", "std", "folds", "difference"]]) == pytest.approx([0.96, 0.01, 3, 0.15])
    assert list(results["synthetic"]) == list(results["dataset"] == "made")


def test_short_list(report):
    metrics = json.loads((report / "metrics.json").read_text())
    expected = {"auc": 0.91, "mrr": 0.3333, "paper_auc": 0.96, "paper_mrr": 0.3333}
    assert metrics["web"]["dagrl"] == expected
    assert metrics["made"]["katz"] == {"auc": 0.815, "mrr": 0.5, "paper_auc": 0.815}


def test_folds_are_safe_in_a_spreadsheet(report):
    folds = pd.read_csv(report / "tables" / "folds.csv")
    rows = folds.query("dataset == 'made' and model == 'katz' and protocol == 'strict'")
    rows = rows[rows["metric"] == "auc"]
    assert list(rows["label"]) == [AWKWARD[0], "'=1+1", "$x$", "a_b&c"]
    assert list(rows["step"]) == [2, 3, 4, 5]
    assert list(rows["value"]) == pytest.approx([0.8, 0.81, 0.82, 0.83])


def test_leaderboard(report):
    title, _, head, _, katz, dagrl, chance, _, note = table(
        report, "leaderboard-web.md"
    ).splitlines()
    assert title == "**Leaderboard of web, strict and paper protocols**"
    assert head == "| Model | strict: MRR | strict: AUC | paper: MRR | paper: AUC | Training |"
    assert katz.startswith("| **katz** (best on validation, heuristic) | **0.500 ± 0.000** | 0.810")
    assert "0.333 ± 0.000 (behind: \N{MINUS SIGN}0.167 to \N{MINUS SIGN}0.167)" in dagrl
    assert "**0.960 ± 0.010** (ahead: +" in dagrl
    assert dagrl.endswith("| 2.5 min |")
    assert chance == "| chance | 0.052 | 0.500 | 0.052 | 0.500 |  |"
    assert note.startswith("Mean ± standard deviation over 3 folds.")
    assert "Node2Vec features see the test links" in note


def test_tables_across_datasets(report):
    assert "| Model | web: strict | web: paper | made (synthetic data): strict |\n" in table(
        report, "models-mrr.md"
    )
    assert "| katz | 0.810 ± 0.010 | 0.810 ± 0.010 | 0.815 | 0.815 |" in table(
        report, "models-auc_micro.md"
    )
    assert "20.0% of a target snapshot's links" in table(report, "new-and-repeated-made.md")


def test_sweep_keeps_its_order_and_escapes_its_values(report):
    rows = table(report, "sweep-views.tex").split("\\midrule\n")[1].splitlines()[:4]
    assert [row.split(" & ")[::3][:2] for row in rows] == [
        [
            r"\textless{}script\textgreater{}alert(1)\textless{}/script\textgreater{}",
            r"0.605 $\pm$ 0.007",
        ],
        ["=1+1", r"0.705 $\pm$ 0.007"],
        [r"\$x\$", r"0.805 $\pm$ 0.007"],
        [r"a\_b\&c", r"\textbf{0.905 $\pm$ 0.007}"],
    ]


def test_page_shows_users_text_as_text(report):
    page = Page(report)
    assert "script" not in page.tags
    for text in (*AWKWARD, "knows <b>Bo</b>", "<i>note</i>"):
        assert text in page.text


def test_page_says_what_matters(report):
    text = Page(report).text
    assert "A heuristic beats every learned model in MRR" in text
    assert "dagrl has AUC 0.910, yet the heuristic katz" in text
    assert "katz has a precision at 10 of 0.250" in text


def test_page_needs_nothing_but_itself_and_holds_every_plot(report):
    page = Page(report)
    assert not re.search(r"://|url\(|@import", page.source)
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert all(f'id="{link[1:]}"' in page.source for link in page.links if link[0] == "#")
    shown = [base64.b64decode(link.split(",")[1]) for link in page.links if "image/png" in link]
    assert sorted(shown) == sorted(files(report / "plots").values())
    assert all(png.startswith(b"\x89PNG") for png in shown)


def test_synthetic_data_is_always_called_so(report):
    texts = [path.read_text(encoding="utf-8") for path in (report / "tables").glob("*.[mt]*")]
    for text in (Page(report).text, *texts):
        assert not re.search(r"\bmade\b(?! \(synthetic data\))", text)
    assert sum("made (synthetic data)" in text for text in texts) > 10


def test_every_table_of_results_names_its_protocol(report):
    for path in (report / "tables").glob("*.md"):
        title = path.read_text(encoding="utf-8").splitlines()[0]
        assert ("strict" in title) == (path.name != "datasets.md")


def test_a_bare_study_replaces_an_old_report_the_same_way_each_time(tmp_path):
    bare = study(web=comparison({"katz": SKILLS["katz"]}, "a", ("paper",), temporal=True))
    for name in ("plots/old.png", "tables/old.md", "predictions/web/top.csv"):
        (tmp_path / "used" / name).parent.mkdir(parents=True)
        (tmp_path / "used" / name).write_text("old")
    for name in ("used", "fresh"):
        write_report(bare, tmp_path / name)
    used, fresh = files(tmp_path / "used"), files(tmp_path / "fresh")
    assert [path.as_posix() for path in used.keys() - fresh.keys()] == ["predictions/web/top.csv"]
    assert all(used[path] == content for path, content in fresh.items())
    text = Page(tmp_path / "fresh").text
    assert "katz is the only model." in text
    assert "A heuristic beats" not in text
    assert "| 0.800 | " in table(tmp_path / "fresh", "leaderboard-web.md")  # no spread of one fold
