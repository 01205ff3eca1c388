"""What real `dvc` runs after each kind of edit. The tests share one workspace, in order."""

import json
import re
import shlex
import time

import pandas as pd
import pytest

from tests.workspace import ROOT, Workspace, small_params, write_links

pytestmark = pytest.mark.xdist_group("reruns")

PLUGIN = re.search(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)[1]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    params = small_params(
        dagrl={"lr": 0.01, "epochs": 3, "width": 8},
        dadsat={"lr": 0.001, "epochs": 3, "widths": [8], "heads": [2]},
        recency={},
    )
    space = Workspace(tmp_path_factory.mktemp("reruns") / "it's a; folder", params)
    space.first = space.repro()
    return space


def results(space):
    return pd.read_csv(space.folder / "reports/results.csv")


def starting(stages, *prefixes):
    return {name for name in stages if name.startswith(prefixes)}


def test_the_first_run_makes_everything_and_the_second_nothing(space):
    kinds = "download ingest snapshots text node2vec train evaluate predict report"
    assert {name.split("@")[0] for name in space.first} == set(kinds.split())
    table = results(space)
    assert set(table["model"]) == {"dagrl", "dadsat", "recency"}
    assert {"auc", "auc_micro", "ap", "f1_macro", "mrr", "hits_at_10"} <= set(table["metric"])
    assert table["mean"].between(0, 1).all()
    top = pd.read_csv(space.folder / "reports/predictions/g/top.csv")
    assert top["source"].str.fullmatch(r"n\d+").all() and set(top["rank"]) == {1, 2, 3}
    space.repro()
    assert "Running stage" not in space.output


def test_a_models_param_retrains_that_model_alone(space):
    space.params["models"]["dagrl"]["lr"] = 0.02
    assert space.repro() - {"predict@g"} == {"train@g-dagrl", "evaluate@g-dagrl", "report"}


def test_node2vec_reruns_neither_text_nor_dadsat(space):
    space.params["node2vec"]["dim"] = 12
    expected = {"node2vec@g", "train@g-dagrl", "evaluate@g-dagrl", "report"}
    assert space.repro() - {"predict@g"} == expected


def test_evaluate_retrains_nothing(space):
    space.params["evaluate"]["hits"] = [3]
    ran = space.repro()
    assert ran == starting(ran, "evaluate", "report") and len(ran) == 4
    assert "hits_at_3" in set(results(space)["metric"])


def test_the_readmes_table_shows_a_change_to_either_model(space):
    space.commit()
    for change in ("models.dagrl.lr=0.1", "models.dadsat.lr=0.05"):
        space.run("git", "checkout", "--quiet", ".")
        space.run("dvc", "exp", "run", "-S", change)
    [command] = re.findall(r"^dvc exp show .*", (ROOT / "README.md").read_text(), re.M)
    arguments = shlex.split(command.replace("synthetic", "g"))
    assert max(map(len, space.run(*arguments, "--no-pager").splitlines())) <= 100
    table = (
        pd.DataFrame(
            line.split(",") for line in space.run(*arguments, "--csv").splitlines() if line
        )
        .T.set_index(0)
        .T
    )
    for model in ("dagrl", "dadsat"):
        assert table.filter(regex=rf"{model}\.auc").iloc[:, 0].nunique() > 1
        assert table.filter(regex=rf"{model}\.lr").iloc[:, 0].nunique() > 1
    space.run("git", "checkout", "--quiet", ".")


def test_a_new_window_embeds_nothing_again(space):
    space.params["datasets"]["g"]["window"] = 2
    ran = space.repro("plan@g")
    assert "snapshots@g" in ran and "text@g" not in ran
    space.params["datasets"]["g"]["window"] = 1


def test_switched_off_models_leave_the_report_and_a_plugin_joins(space):
    (space.folder / "plugins").mkdir()
    (space.folder / "plugins/popular.py").write_text(PLUGIN)
    space.params["models"] = {"recency": None, "popular": {"power": 1}}
    assert starting(space.repro(), "train") == {"train@g-popular"}
    assert set(results(space)["model"]) == {"recency", "popular"}
    assert "dagrl" not in (space.folder / "reports/index.html").read_text()
    (space.folder / "plugins/popular.py").write_text(PLUGIN + "\n# edited\n")
    assert starting(space.repro("train@g-popular", "train@g-recency"), "train") == {
        "train@g-popular"
    }


def test_a_queued_experiment_runs(space):
    space.params["models"] = {"recency": {"decay": 0.5}}
    space.repro()
    space.commit()
    before = json.loads((space.folder / "reports/metrics.json").read_text())["g"]["recency"]
    space.run("dvc", "exp", "run", "--queue", "--name", "slow", "-S", "models.recency.decay=1.0")
    space.run("dvc", "exp", "run", "--run-all")
    shown = json.loads(space.run("dvc", "metrics", "diff", "HEAD", "slow", "--json"))
    change = shown["reports/metrics.json"]["g.recency.auc"]
    assert change["old"] == before["auc"] != change["new"]


def test_editing_a_users_files_is_noticed_and_never_damages_them(space):
    nodes = space.folder.parent / "nodes $(touch x).csv"
    space.params["datasets"]["g"]["nodes"] = str(nodes)
    nodes.write_text("id,age\nn1,30\n")
    assert "ingest@g" in space.repro("ingest@g")
    nodes.write_text("id,age\nn1,31\n")
    assert "ingest@g" in space.repro("ingest@g")
    write_links(space.folder / "links.csv", seed=1)
    assert "ingest@g" in space.repro("ingest@g")
    assert not space.repro("ingest@g")
    assert nodes.read_text() == "id,age\nn1,31\n" and not (space.folder / "x").exists()


def test_a_mistyped_key_stops_the_run_at_once(space):
    space.params["models"]["recency"] = {"decai": 0.4}
    space.params["split"]["seeds"] = [5]
    space.write()
    start = time.time()
    output = space.run("dvc", "repro", fails=True)
    assert "models.recency: unknown key 'decai'. Did you mean 'decay'?" in output
    assert re.findall(r"Running stage '([^']+)'", output) == ["check"]
    assert "Traceback" not in output
    assert (space.folder / "artifacts/snapshots/g/profile.json").stat().st_mtime < start
