"""The built wheel, installed apart from the checkout, with this environment's dependencies."""

import site
import subprocess
import sys
import venv
import zipfile

import pandas as pd
import pytest

from linkcast.settings import read_yaml
from linkcast.workspace import PIPELINES, derive_pipeline
from tests.workspace import ROOT, Workspace, small_params, write_links

pytestmark = pytest.mark.xdist_group("wheel")


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    root = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", root / "dist", ROOT]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = (root / "dist").glob("*.whl")
    venv.create(root / "venv")
    [packages] = (root / "venv").glob("lib/*/site-packages")
    install = ["-m", "pip", "--python", root / "venv/bin/python", "install", "--no-deps", wheel]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])

    folder = root / "my work"
    folder.mkdir()
    (folder / ".gitignore").write_text("mine\n")
    path = f"{root / 'venv/bin'}:{sys.prefix}/bin"
    space = Workspace(folder, small_params(recency={}), copy=False, path=path)
    space.wheel, space.package = wheel, packages / "linkcast"
    space.said = space.run("linkcast", "init", ".")
    write_links(folder / "links.csv")
    return space


def test_the_wheel_holds_one_package(space):
    tops = {name.split("/")[0] for name in zipfile.ZipFile(space.wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"linkcast"}


def test_init_writes_configuration_alone_and_overwrites_nothing(space):
    assert not list(space.folder.rglob("*.py"))
    assert (space.folder / "params.yaml").read_text() == (ROOT / "params.yaml").read_text()
    assert (space.folder / ".gitignore").read_text() == "mine\n" and ".gitignore" in space.said
    listed = space.run("dvc", "stage", "list", "--all", "--name-only")
    for stage in ("train@lesmis-ranker", "dagrl/dvc.yaml:train@wiki-elec-gin", "train@enron-dysat"):
        assert stage in listed


def test_it_runs_and_an_upgrade_reruns_what_it_must(space):
    assert "train@g-recency" in space.repro()
    assert len(pd.read_csv(space.folder / "reports/predictions/g/top.csv")) > 100
    assert not space.repro()
    with (space.package / "report/write.py").open("a") as file:
        file.write("# a newer release\n")
    assert space.repro() == {"report"}


def test_an_upgrade_that_changes_the_stages_asks_for_a_new_dvc_yaml(space):
    space.repro()
    shipped = space.package / "project/dvc.yaml"
    shipped.write_text(shipped.read_text().replace("      - artifacts/timings\n", ""))
    assert "run `linkcast init .`" in space.run("dvc", "repro", fails=True)
    for made in [space.folder / "dvc.yaml", *space.folder.glob("pipelines/*/dvc.yaml")]:
        made.unlink()
    space.run("linkcast", "init", ".")
    assert space.repro() <= {"report"}


def sub_pipeline(space, name, **sections):
    params = small_params(recency={}) | sections
    del params["predict"]
    params["datasets"]["g"]["source"] = "../../links.csv"
    Workspace(space.folder / "pipelines" / name, params, copy=False).write()
    return space.run("dvc", "repro", f"pipelines/{name}/dvc.yaml")


def test_a_paper_pipeline_runs_its_sweeps(space):
    sweep = {"model": "recency", "vary": "decay", "values": [0.1, 1], "datasets": ["g"]}
    output = sub_pipeline(space, "dadsat", sweeps={"decay": sweep}, split={"protocol": "both"})
    assert "Expected cost" in output
    table = pd.read_parquet(space.folder / "pipelines/dadsat/artifacts/sweeps/decay.parquet")
    assert table.query("metric == 'auc'")["mean"].nunique() == 4
    assert (space.folder / "pipelines/dadsat/reports/tables/sweep-decay.md").exists()


def test_tuning_prints_its_params_and_goes_on_where_it_stopped(space):
    search = {"recency": {"decay": {"low": 0.05, "high": 1.0}, "neighbours": [0, 5]}}
    output = sub_pipeline(space, "tune", tune={"search": search, "trials": 4})
    found = space.folder / "pipelines/tune/reports/g/recency"
    trials = pd.read_csv(found / "trials.csv")
    best = trials.loc[trials["validation"].idxmax()]
    assert read_yaml(found / "params.yaml")["models"]["recency"]["decay"] == best["decay"]
    assert (found / "params.yaml").read_text() in output
    output = sub_pipeline(space, "tune", tune={"search": search, "trials": 6})
    assert output.count("Trial ") == 2
    assert pd.read_csv(found / "trials.csv")[:4].equals(trials)


@pytest.mark.parametrize("name", PIPELINES)
def test_the_checkouts_pipelines_are_derived_from_its_dvc_yaml(name):
    made = derive_pipeline(name, checkout=True)
    assert (ROOT / "pipelines" / name / "dvc.yaml").read_text() == made, "run `make pipelines`"
