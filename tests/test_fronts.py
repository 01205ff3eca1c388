"""The command line and the Python API."""

import csv
import itertools
import json
import os
import re
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import linkcast
from linkcast.cli import main
from linkcast.front import plain_errors
from tests.workspace import write_links

LEFT = ["007", "7", "NA", "a,b", "=1+1", "<script>"]
RIGHT = ["C#", "12345678901234567890", "-5", "Zoë", "@x", 'say "hi"']
LINKS = [pair for group in (LEFT, RIGHT) for pair in itertools.combinations(group, 2)][1:]


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "it's; links.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("source", "target"), *LINKS])

    def run(line, *more):
        words = [word.replace("EDGES", "it's; links.csv") for word in line.split()]
        monkeypatch.setattr(sys, "argv", ["linkcast", *words, *more])
        with pytest.raises(SystemExit) as stop:
            main()
        said = capsys.readouterr()
        return said.err if stop.value.code else said.out

    return run


def test_the_missing_link_of_two_cliques_ranks_first(cli):
    cli("predict EDGES --top 3 --out top.parquet")
    top = pq.read_table("top.parquet").to_pandas()
    best = top.loc[top["score"].idxmax()]
    assert {best["source"], best["target"]} == {"007", "7"}
    assert best["reason"].startswith("4 shared neighbours, among them ")
    assert top.query("source == '7' and rank == 1")["target"].item() == "007"
    assert set(top["source"]) == {*LEFT, *RIGHT} and len(top) == 36
    assert not {frozenset(pair) for pair in top[["source", "target"]].values} & set(
        map(frozenset, LINKS)
    )


def test_csv_is_safe_in_a_spreadsheet(cli):
    cli("predict EDGES --model katz --top 1 --out top.csv")
    sources = set(pd.read_csv("top.csv", dtype=str, keep_default_na=False)["source"])
    assert sources == {*LEFT, *RIGHT, "'=1+1", "'@x"} - {"=1+1", "@x"}


def test_pairs_keep_their_order_and_a_saved_model_works_in_a_new_process(cli, tmp_path):
    (tmp_path / "pairs.csv").write_text("7,007\nnobody,7\n007,C#\n7,007\nx,y\n")
    cli("predict EDGES --pairs pairs.csv --out a.csv --save model --embeddings z.parquet")
    scored = pd.read_csv("a.csv", dtype={"source": str, "target": str})
    assert scored["source"].tolist() == ["7", "nobody", "007", "7", "x"]
    assert scored["cold_start"].tolist() == [False, True, False, False, True]
    assert np.isfinite(scored["score"]).all() and scored["score"].idxmax() == 0
    assert pq.read_table("z.parquet").num_rows == 12
    again = "predict --load model --pairs pairs.csv --out b.csv"
    subprocess.run([sys.executable, "-m", "linkcast", *again.split()], check=True)
    assert (tmp_path / "b.csv").read_bytes() == (tmp_path / "a.csv").read_bytes()

    facts = json.loads((tmp_path / "model/model.json").read_text())
    (tmp_path / "model/model.json").write_text(json.dumps(facts | {"format": 99}))
    assert "format 99, but this linkcast reads format 1" in cli(again)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("EDGES", "either --top K"),
        ("EDGES --top 0", "at least 1"),
        ("nowhere.csv --top 1", "no file nowhere.csv"),
        ("EDGES --top 1 --model rankr", "Did you mean 'ranker'"),
        ("EDGES --top 1 --set tres=5", "Did you mean 'trees'"),
        ("EDGES --top 1 --set trees", "KEY=VALUE"),
        ("EDGES --top 1 --time when", "when"),
        ("EDGES --top 1 --seed -1", "negative"),
        ("EDGES --top 1 --save .", "model's folder"),
        ("EDGES --pairs out.csv", "used twice"),
        ("--load . --top 1 --directed", "keeps its data"),
        ("--load nothing --top 1", "holds no model"),
    ],
)
def test_a_mistake_prints_one_message_and_leaves_the_output(cli, tmp_path, line, message):
    (tmp_path / "out.csv").write_text("precious")
    said = cli(f"predict {line} --out out.csv")
    assert said.startswith("Error: ") and message in said
    assert (tmp_path / "out.csv").read_text() == "precious"


def test_inspect(cli, tmp_path):
    write_links(tmp_path / "t.csv")
    rows = pd.read_csv("t.csv")
    facts = json.loads(cli("inspect t.csv --time year --window 1 --json"))
    pairs = {frozenset(pair) for pair in rows[["source", "target"]].values}
    assert (facts["nodes"], facts["links"]) == (len(set().union(*pairs)), len(pairs))
    assert facts["snapshots"] == 6 and facts["windows"][1]["links"] == 0
    assert "12 nodes and 29 links" in cli("inspect EDGES")


def test_every_kind_of_input_gives_the_same_scores(tmp_path):
    import torch
    from torch_geometric.data import Data

    graph = nx.Graph(nx.karate_club_graph().edges)
    frame = pd.DataFrame(graph.edges, columns=["source", "target"])
    frame.to_csv(tmp_path / "k.csv", index=False)
    data = Data(edge_index=torch.tensor(frame.to_numpy().T), num_nodes=34)
    inputs = [tmp_path / "k.csv", frame, pa.Table.from_pandas(frame), graph, data]
    tables = [linkcast.fit(one, "adamic_adar").score([(0, 33), ("2", 33)]) for one in inputs]
    expected = [value for *_, value in nx.adamic_adar_index(graph, [(0, 33), (2, 33)])]
    for table in tables:
        assert table["score"].to_pylist() == pytest.approx(expected)


def test_user_1_is_not_item_1():
    frame = pd.DataFrame({"user": [1, 1, 2, 2, 3], "item": [1, 2, 1, 3, 2]})
    fitted = linkcast.fit(frame, "common_neighbors", bipartite=True)
    assert fitted.top(5, sources=[1]).to_pydict()["target"] == ["3"]
    assert fitted.score([(3, 1), (3, 3), (3, 4)]).to_pydict()["score"] == [1, 0, 0]
    with pytest.raises(linkcast.LinkcastError, match="'9' is not a source node"):
        fitted.top(sources=[9])


def test_a_learned_model_gives_embeddings_and_never_replaces_other_files(tmp_path):
    fitted = linkcast.fit(nx.les_miserables_graph(), "dagrl", params={"epochs": 2, "width": 8})
    fitted.save(tmp_path / "m")
    fitted.save(tmp_path / "m")
    loaded = linkcast.load(tmp_path / "m")
    assert loaded.top(2).equals(fitted.top(2)) and loaded.embeddings().equals(fitted.embeddings())
    assert np.shape(loaded.embeddings()["vector"].to_pylist()) == (77, 8)
    with pytest.raises(linkcast.LinkcastError, match="holds other files"):
        fitted.save(tmp_path)


def test_running_out_of_gpu_memory_gives_advice(capsys):
    import torch

    with pytest.raises(SystemExit), plain_errors():
        raise torch.OutOfMemoryError("CUDA out of memory")
    assert "max_nodes" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["ranker", "deepwalk"])
def test_top_k_is_the_same_in_blocks_and_in_other_processes(name, monkeypatch):
    fitted = linkcast.fit(nx.les_miserables_graph(), name)
    whole = fitted.top(3)
    monkeypatch.setattr("linkcast.recommend.SOURCES_PER_JOB", 20)
    here = fitted.top(3)
    assert fitted.top(3, workers=2) == here
    assert here.drop_columns("score") == whole.drop_columns("score")


@pytest.mark.parametrize(("own", "spins"), [({}, "3000"), ({"OMP_WAIT_POLICY": "passive"}, "0")])
def test_idle_threads_soon_sleep_unless_the_user_chose_otherwise(own, spins):
    usual = {key: value for key, value in os.environ.items() if "OMP_" not in key}
    command = [sys.executable, "-c", "import linkcast, lightgbm"]
    environment = usual | own | {"OMP_DISPLAY_ENV": "verbose"}
    shown = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert set(re.findall(r"GOMP_SPINCOUNT = '(\d+)'", shown.stderr)) == {spins}
