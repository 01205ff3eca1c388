"""Text, node tables, supplied splits and the activity filter."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkcast.errors import LinkcastError
from linkcast.sources.events import ALWAYS, PARTS
from linkcast.sources.memory import events_from
from linkcast.sources.spec import DatasetSpec
from tests.sources.helpers import described, ids, pairs, read


def test_one_message_to_two_people_is_one_document(write):
    rows = "from,to,t,text\na,b,1,Hi\na,c,1,Hi\nb,c,1,Hi\na,b,2,Hi\nc,d,3,\nd,e,9,Late\n"
    events = read(write(rows), time="t", text="text", end=9)
    assert described(events) == [("Hi", ["a", "b", "c"]), ("Hi", ["b", "c"]), ("Hi", ["a", "b"])]
    assert events.links["document"].to_pylist() == [0, 0, 1, 2, -1]
    assert ids(events) == ["a", "b", "c", "d"]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.tuples(*[st.sampled_from("abcde")] * 2, st.integers(0, 6)), max_size=25),
    st.integers(2, 4),
)
def test_min_activity_counts_only_the_past(rows, least):
    rows = [row for row in rows if row[0] != row[1]] + [("x", "y", 0)] * least

    def active(node, time):
        return sum(node in (u, v) and t <= time for u, v, t in rows) >= least

    wanted = [(t, *sorted((u, v))) for u, v, t in rows if active(u, t) and active(v, t)]
    events = events_from(pd.DataFrame(rows), DatasetSpec(time=3, min_activity=least))
    times = events.links["time"].to_pylist()
    assert [(t, *pair) for t, pair in zip(times, pairs(events), strict=True)] == sorted(wanted)
    assert set(ids(events)) == {node for row in wanted for node in row[1:]}


def test_node_table(write):
    table = "Age,ID,bio,vip,town\n31,007,Likes chess,true,Oslo\nNA,7,,false,\n5,new,Just came,,\n"
    events = read(write("007,7\n7,x\n"), nodes=write(table, "nodes.csv"))
    assert ids(events) == ["007", "7", "new", "x"]
    nan = np.nan
    np.testing.assert_equal(
        events.nodes["attributes"].to_pylist(), [[31, 1], [nan, 0], [5, nan], [nan, nan]]
    )
    assert described(events) == [("Just came", ["new"]), ("Likes chess\nOslo", ["007"])]
    assert set(events.documents["time"].to_pylist()) == {ALWAYS}


def test_list_columns_are_attributes(write, tmp_path):
    frame = pd.DataFrame({"id": [2, 1], "features": [[0.5, 1], [2, 3]]})
    frame.to_parquet(tmp_path / "n.parquet")
    frame.to_json(tmp_path / "n.jsonl", orient="records", lines=True)
    for name in ("n.parquet", "n.jsonl"):
        events = read(write("1,2\n"), nodes=tmp_path / name)
        assert events.nodes["attributes"].to_pylist() == [[2, 3], [0.5, 1]]


@pytest.mark.parametrize("table", ["id,side,x\n1,target,9\n", "item_id,x\n1,9\n"])
def test_a_bipartite_node_table_names_its_side(write, table):
    events = read(write("1,1\n"), bipartite=True, nodes=write(table, "nodes.csv"))
    np.testing.assert_equal(events.nodes["attributes"].to_pylist(), [[np.nan], [9]])


@pytest.mark.parametrize(
    ("table", "bipartite", "message"),
    [
        ("id,x\n1,5\n1,6\n", False, "line 3: column 'id' holds '1', which has a row further up"),
        ("id,x\n01,5\n", False, "is in no link, nor is any other id"),
        ("id,x\n1,5\n", True, "either side"),
        ("id,x\n" + "".join(f"{i},5\n" for i in range(20)) + "20,5o\n", False, "line 22"),
        (
            '{"id": 1, "x": [1, 2]}\n{"id": 2, "x": [1]}\n',
            False,
            "line 2: column 'x' has 1 numbers",
        ),
    ],
)
def test_a_bad_node_table(write, table, bipartite, message):
    with pytest.raises(LinkcastError, match=re.escape(message)):
        read(write("1,2\n2,1\n"), bipartite=bipartite, nodes=write(table, "nodes.csv"))


def test_several_supplied_splits(write):
    rows = "10,train,b,c\n10,test,a,b\n2,Train,a,b\n2,test,c,b\n2,valid_negative,a,z\n"
    events = read(write("fold,part,source,target\n" + rows), part="part", split_column="fold")
    assert pairs(events) == [("a", "b"), ("b", "c")] and ids(events) == ["a", "b", "c", "z"]
    assert [
        (r["split"], PARTS[r["part"]], r["source"], r["target"]) for r in events.splits.to_pylist()
    ] == [
        (1, "train", 1, 2),
        (1, "test", 0, 1),
        (0, "train", 0, 1),
        (0, "test", 1, 2),
        (0, "validation_negative", 0, 3),
    ]


def test_rivals_follow_their_test_row_past_a_self_loop(write):
    links = write("part,source,target\ntrain,a,b\ntest,c,c\ntest,b,c\n")
    negatives = write("test_row,source,target\n0,a,b\n1,c,d\n", "negatives.csv")
    events = read(links, part="part", negatives=negatives, nodes=write("id,bio\na,Hi\nd,Yo", "n"))
    assert events.rivals.to_pylist() == [{"test_row": 0, "source": 2, "target": 3}]
    assert len(events.splits) == 2 and described(events) == [("Hi", ["a"]), ("Yo", ["d"])]


@pytest.mark.parametrize(
    ("rows", "negatives", "message"),
    [
        ("train,a,b\ntset,b,c\n", None, "line 3: column 'part' holds 'tset', which is not a part"),
        ("train,a,b\ntest,b,a\n", None, "in the training part too"),
        ("train,a,b\n", None, "needs rows of the part test"),
        ("train,a,b\ntest,b,c\n", "1,a,c\n", "count from 0 to 0"),
        ("train,a,b\ntest,b,c\n", "0,a,z\n", "holds 'z', which is in no link"),
    ],
)
def test_a_bad_split(write, rows, negatives, message):
    file = negatives and write("test_row,source,target\n" + negatives, "negatives.csv")
    with pytest.raises(LinkcastError, match=re.escape(message)):
        read(write("part,source,target\n" + rows), part="part", negatives=file)
