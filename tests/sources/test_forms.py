"""One graph gives the same Events in every form that it can be saved in."""

import bz2
import csv
import gzip
import io
import lzma

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from linkcast.errors import LinkcastError
from linkcast.sources.events import Events
from linkcast.sources.memory import events_from
from linkcast.sources.spec import DatasetSpec
from tests.sources.helpers import content, json_lines, pairs, read, tar_bytes, zip_bytes

NAMES = ["source", "target", "weight", "time"]
ROWS = [(2, 1, 0.5, 3), (3, 1, 2.0, 1), (10, 2, 1.25, 2), (3, 2, 4.0, 2), (10, 3, 1.0, 7)]
OPTIONS = {"weight": 3, "time": 4}
quick = settings(
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def lines(delimiter: str, header: bool = True) -> str:
    return "".join(delimiter.join(map(str, row)) + "\n" for row in [NAMES] * header + ROWS)


CSV, BARE = lines(","), lines(" ", header=False)
TEXT_FORMS = {
    "semicolons": lines(";"),
    "decimal commas": lines(";").replace(".", ","),
    "decimal commas, no header": lines(";", False).replace(".", ","),
    "tabs": lines("\t"),
    "bars": lines("|"),
    "spaces": lines("   "),
    "spaces and tabs": BARE.replace(" ", "\t").replace("\t", " ", 1).replace("\n", " \n"),
    "no header": lines(",", header=False),
    "space after commas": lines(", "),
    "bom and crlf": "\ufeff" + CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "no last newline": CSV.rstrip(),
    "capitals": CSV.upper(),
    "unusual names": CSV.replace("source,target,weight,time", "who,whom,how much,when"),
    "comments": "# a, b\n%made today\n" + CSV.replace("\n3,2", "\n# gone\n#9,9,1,1\n3,2") + "#end",
    "blank rows": "\n\n" + CSV.replace("\n", "\n\n,,,\n"),
    "title": "Links, exported on Monday\n\n" + CSV,
    "padded title": "My source data,,,\n" + CSV,
    "title above spaces": "The links of my graph\n" + lines(" "),
    "title without header": "My links\n" + BARE,
    "excel's separator line": "sep=;\n" + lines(";"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CSV.split()),
    "trailing commas": CSV.replace("\n", ",\n"),
    "commented header": "# " + CSV,
    "repeated header": CSV.replace("\n3,2", "\nsource,target,weight,time\n3,2"),
    "konect": "% sym positive\n% 5 4 4\n" + BARE,
    "mtx": "%%MatrixMarket matrix coordinate real symmetric\n% note\n10 10 5\n" + BARE,
    "mtx, size commented out": "%MatrixMarket matrix coordinate real symmetric\n% 10 10 5\n" + BARE,
    "gz": gzip.compress(CSV.encode()),
    "bz2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "zip": zip_bytes({"readme.html": "<html>", "g.edges": BARE, "__MACOSX/._g.edges": "x"}),
    "konect's tar": tar_bytes({"g/README.g": "x", "g/meta.g": "x", "g/out.g": BARE}, "w:bz2"),
    "json lines": json_lines([dict(zip(NAMES, row, strict=True)) for row in ROWS]),
}


@pytest.fixture
def expected(write):
    events = read(write(CSV, "reference.csv"), **OPTIONS)
    assert pairs(events) == [("1", "3"), ("10", "2"), ("2", "3"), ("1", "2"), ("10", "3")]
    assert events.links["time"].to_pylist() == [1, 2, 2, 3, 7]
    assert events.links["weight"].to_pylist() == [2, 1.25, 4, 0.5, 1]
    return content(events)


@pytest.fixture
def frame():
    return pd.DataFrame(ROWS, columns=NAMES)


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_text_forms(form, write, expected):
    assert content(read(write(TEXT_FORMS[form], 'it\'s a "file"; yes'), **OPTIONS)) == expected


@pytest.mark.parametrize("save", [nx.write_graphml, nx.write_gml, nx.write_gexf])
@pytest.mark.parametrize("name", ["graph", "graph.gz"])
def test_graph_files(save, name, frame, tmp_path, expected):
    save(nx.from_pandas_edgelist(frame, edge_attr=True), str(tmp_path / name))
    assert content(read(tmp_path / name, weight="weight", time="time")) == expected


def test_parquet_and_pandas_index(frame, tmp_path, expected):
    frame.iloc[[3, 0, 4, 1, 2]].to_parquet(tmp_path / "g.parquet")
    frame.to_csv(tmp_path / "g.csv")
    for name in ("g.parquet", "g.csv"):
        assert content(read(tmp_path / name, weight="Weight", time="TIME")) == expected


def test_objects_in_memory(frame, expected):
    spec = DatasetSpec(weight="weight", time="time")
    floats = frame.astype({"source": float, "target": "category"})
    for data in (frame, floats, pa.table(frame), nx.from_pandas_edgelist(frame, edge_attr=True)):
        assert content(events_from(data, spec)) == expected


def test_networkx_edge_list_with_data(tmp_path):
    nx.write_edgelist(nx.Graph([("a", "b", {"w": 1, "x": "y z"}), ("b", "c")]), tmp_path / "g")
    assert pairs(read(tmp_path / "g")) == [("a", "b"), ("b", "c")]


def test_digraph_is_directed_and_keeps_its_nodes():
    graph = nx.DiGraph([("b", "a")])
    graph.add_node("c", age=3, colour="red", text="Alone")
    events = events_from(graph, DatasetSpec())
    assert events.directed and pairs(events) == [("b", "a")]
    np.testing.assert_equal(events.nodes["attributes"].to_pylist(), [[np.nan], [np.nan], [3]])
    assert events.documents["text"].to_pylist() == ["Alone"]


def test_bipartite_graph_is_oriented_by_its_attribute():
    graph = nx.Graph([("film", "zoe")])
    nx.set_node_attributes(graph, {"film": 1, "zoe": 0}, "bipartite")
    assert pairs(events_from(graph, DatasetSpec(bipartite=True))) == [("zoe", "film")]
    with pytest.raises(LinkcastError, match="attribute `bipartite`"):
        events_from(nx.path_graph(3), DatasetSpec(bipartite=True))


def test_pyg_data_counts_each_undirected_link_once():
    class Data:
        edge_index = np.array([[0, 1, 1, 10], [1, 0, 10, 1]])
        x = np.arange(11.0)[:, None]

    events = events_from(Data(), DatasetSpec())
    assert pairs(events) == [("0", "1"), ("1", "10")]
    assert all(n["attributes"] == [float(n["id"])] for n in events.nodes.to_pylist())
    assert len(events.nodes) == 11
    assert len(events_from(Data(), DatasetSpec(directed=True)).links) == 4


def test_other_objects_are_refused():
    with pytest.raises(LinkcastError, match="from a set"):
        events_from({1, 2}, DatasetSpec())


awkward = st.sampled_from(
    ["007", "7", "NA", "C#", "a,b", "1" * 20, "1.0", 'x"y', "a b", "# x", "é;"]
)
word = awkward | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=4)
sentence = st.text(st.sampled_from('ab ,;\t"\n#'), max_size=8).map(str.strip)
records = st.lists(st.tuples(word, word, st.integers(0, 5), sentence), min_size=1, max_size=8)


@quick
@given(records, st.sampled_from(",;\t"), st.booleans(), st.randoms())
def test_round_trip_in_any_order(write, rows, delimiter, directed, random):
    rows = [*rows, ("p", "q", 0, "")]
    names, options = ["source", "target", "time", "text"], {"time": "time", "text": "text"}
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC).writerows([names, *rows])
    events = read(write(saved.getvalue()), directed=directed, **options)

    texts = [*events.documents["text"].to_pylist(), ""]
    found = [
        (*pair, link["time"], texts[link["document"]])
        for pair, link in zip(pairs(events), events.links.to_pylist(), strict=True)
    ]
    wanted = [(*((u, v) if directed else sorted((u, v))), t, x) for u, v, t, x in rows if u != v]
    assert sorted(found) == sorted(wanted)

    random.shuffle(rows)
    shuffled = write(json_lines([dict(zip(names, row, strict=True)) for row in rows]))
    assert content(read(shuffled, directed=directed, **options)) == content(events)


def test_window_does_not_change_a_byte(write, tmp_path):
    for window in (1, 4):
        read(write(CSV), window=window, **OPTIONS).save(tmp_path / str(window))
    for file in (tmp_path / "1").iterdir():
        assert file.read_bytes() == (tmp_path / "4" / file.name).read_bytes()
    assert content(Events.load(tmp_path / "1")) == content(read(write(CSV), **OPTIONS))
