import gzip
import re

import pytest

from linkcast.errors import LinkcastError
from linkcast.sources import limits
from linkcast.sources.pairs import read_pairs
from linkcast.sources.spec import DatasetSpec
from tests.sources.helpers import content, ids, pairs, read, zip_bytes


@pytest.mark.parametrize(
    ("text", "options", "first"),
    [
        ("ann,bob\nbob,cy\n", {}, ("ann", "bob")),
        ("NA,1\n1,2\n2,3\n", {}, ("NA", "1")),
        ("time,zeal\nzeal,zone\n", {}, ("time", "zeal")),
        ("user1,user2\nuser2,user3\n", {}, ("user1", "user2")),
        ("1,2,title\n2,3,x\n", {}, ("1", "2")),
        ("#go,#java\n#java,C#\n", {}, ("#go", "#java")),
        ("x,y,NA\ny,z,2\n", {}, ("x", "y")),
        ("x\ty\tso, and, but, or\n", {}, ("x", "y")),
        ("1 2 # first\n2 3\n", {}, ("1", "2")),
        ("Links in May, 2020\nwho,whom\n1,2\n", {}, ("1", "2")),
        ("#N/A,1\n1,2\n", {}, ("#N/A", "1")),
        ("New York\tSan Jose\nSan Jose\tWaco\n", {}, ("New York", "San Jose")),
        ('"New York" "San Jose"\nWaco Waco\n', {}, ("New York", "San Jose")),
        ("from,to\nann,bob\n", {"header": False}, ("from", "to")),
        ("from,to\nann,bob\n", {}, ("ann", "bob")),
        ("a,b\n1,2\n", {}, ("1", "2")),
        (",0,1\n0,ann,bob\n", {}, ("ann", "bob")),
        ("author1,author2\nann,bob\n", {}, ("ann", "bob")),
        ("boss,staff\nann,bob\n", {"source_column": "Staff"}, ("bob", "ann")),
        ("boss,staff\nann,bob\n", {"header": True}, ("ann", "bob")),
        ("id,Target,Source\n1,bob,ann\n", {}, ("ann", "bob")),
        ("date,who,whom\n2020-01-01,ann,bob\n", {}, ("ann", "bob")),
        ("# ToNodeId\tFromNodeId\n1\t2\n", {}, ("2", "1")),
        ('from,to,body\n1,2,"a\nb, c\nd, e\nf, g\nh, i"\n', {}, ("1", "2")),
    ],
)
def test_the_first_link(write, text, options, first):
    events = read(write(text), directed=True, **options)
    assert first in pairs(events)
    assert not {"boss", "a", "0", "author1", "Source", "who"} & set(ids(events))


def test_notes_and_counts(write):
    events = read(write("Title\nfrom,to,x\na,A,1\n# note\nb,b,1\nA,a,1\n"))
    assert events.counts == {"rows read": 3, "comment lines skipped": 1, "self-loops dropped": 1}
    assert pairs(events) == [("A", "a")] * 2 and ids(events) == ["A", "a", "b"]
    said = " ".join(events.notes)
    for part in ("Line 1 was skipped", "Line 2 was taken as the header", "Not used", "'A' and 'a'"):
        assert part in said


@pytest.mark.parametrize(
    "text",
    [
        "% bip unweighted\n1 1\n2 1\n",
        "%%MatrixMarket matrix coordinate pattern general\n2 1 2\n1 1\n2 1\n",
    ],
)
def test_a_file_can_declare_two_sides(write, text):
    events = read(write(text))
    assert events.bipartite and pairs(events) == [("1", "1"), ("2", "1")]
    assert events.nodes["side"].to_pylist() == [0, 0, 1]


@pytest.mark.parametrize("header", ["user,item", "Customer ID,Product ID", "buyer,SKU"])
def test_user_1_is_not_item_1(write, header):
    file = write(f"{header}\n1,1\n2,1\n")
    assert read(file).bipartite and pairs(read(file)) == [("1", "1"), ("2", "1")]
    assert pairs(read(file, bipartite=False)) == [("1", "2")]


@pytest.mark.parametrize(("last", "hinted"), [("bob,ink", True), ("bob,ann", False)])
def test_other_columns_hold_one_kind_of_node(write, last, hinted):
    events = read(write(f"user,to\nann,pen\n{last}\n"))
    assert not events.bipartite
    assert any("`bipartite`" in note for note in events.notes) == hinted


def test_integer_matrix_without_its_size_line_keeps_its_first_link(write):
    events = read(write("%MatrixMarket matrix coordinate integer general\n% 3 3 3\n2 1 5\n3 1 1\n"))
    assert pairs(events) == [("1", "2"), ("1", "3")]
    assert "gives 3 entries, but it holds 2" in " ".join(events.notes)


@pytest.mark.parametrize("number", ["1,250.5", "1.250,5", "1\u00a0250,5", "1250,5", "1.2505e3"])
def test_ways_to_write_a_weight(write, number):
    events = read(write(f"from;to;w\na;b;{number}\n"), weight="w")
    assert events.links["weight"].to_pylist() == [1250.5]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("from,to\n\n# c\na,b\nc,\n", {}, "links.csv, line 5: column 'to' is empty"),
        ("a,b\nb,c\nc\n", {}, "line 3: column 2 is empty"),
        ("from,to\na,b\nLee, Ann,b\n", {}, "line 3: it has 3 fields, but the table has 2"),
        ('from,to,t\na,b,"x\ny"\nb,,z\n', {}, "line 4: column 'to' is empty"),
        ('from,to\na,"b\nc,d\n', {}, "line 2: a quote opens"),
        ('from,to\na,"b\nc,"d"\n', {}, "line 2: a quote opens"),
        ("a b 1\nb c -1\n", {"weight": 3}, "line 2: column 3 holds '-1', which is a negative"),
        ("a b 1\nb c nan\n", {"weight": 3}, "line 2: column 3 holds 'nan', which is not a finite"),
        ("a b 1\nb c 1e50\n", {"weight": 3}, "too large for a weight"),
        ("a;b;1,250\nb;c;2\n", {"weight": 3}, "decimal or a thousands comma"),
        ("from,to,weight\na,b,1\n", {"weight": "wieght"}, "Did you mean 'weight'?"),
        ("a,b\n", {"weight": 3}, "It has 2 columns"),
        ("a,b\n", {"time": "when"}, "No header was found"),
        ("from,to,w,w\na,b,1,2\n", {"weight": "w"}, "2 columns named 'w'"),
        ("a,b\n", {"source_column": 1, "target_column": 1}, "both source and target"),
        ("a\nb\n", {}, "needs a source and a target column"),
        ("", {}, "holds no links"),
        ("from,to\n", {}, "holds no links"),
        ("a,a\n", {}, "self-loops dropped: 1"),
        ("a,b\n", {"start": 3}, "`start` needs `time`"),
        ("a,b\n", {"venues": ["conf/x"]}, "only to the format dblp"),
        ("% sym\n1 2\n", {"directed": True}, "says that it is undirected"),
        ("%%MatrixMarket matrix array real general\n1 1\n1\n", {}, "dense matrix"),
        (b"a,b\n" * 30_000 + b"Jos\xe9,b\n", {}, "line 30001: byte 0xe9 is not UTF-8"),
        ("a,b\n".encode("utf-16"), {}, "Save the file as UTF-8"),
        (gzip.compress(b"a,b\n" * 99, mtime=0)[:-9], {}, "cut off or damaged"),
        (zip_bytes({"a.csv": "a,b\n", "b.csv": "a,b\n"}), {}, "several files (a.csv, b.csv)"),
        (zip_bytes({"[Content_Types].xml": ""}), {}, "Excel"),
        (zip_bytes({}), {}, "holds no data file"),
        ("<!DOCTYPE html><html>", {}, "a web page"),
        ('[{"source": 1}]', {}, "JSON Lines"),
        ('{"from": 1, "to": 2}\n{"from": 1,\n', {}, "line 2: it is not one whole object"),
        ('{"from": 1, "to": 2}\n\n{"from": 1}\n', {}, "line 3: column 'to' is empty"),
        ("<graphml><graph>", {}, "not valid GRAPHML"),
        (b"PAR1\x15 and no more", {}, "cut off or damaged"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named(write, data, options, message):
    with pytest.raises(LinkcastError, match=re.escape(message)):
        read(write(data), **options)


def test_blocks_do_not_show(write, monkeypatch):
    rows = "".join(f'{i},{i + 1},"line\n# {i}, and\n\nmore"\n{i},0,plain\n' for i in range(1, 40))
    path = write("from,to,text\n" + rows)
    whole = content(read(path, text="text"))
    assert "line\n# 7, and\n\nmore" in whole["documents"]["text"]
    monkeypatch.setattr("linkcast.sources.lines.BLOCK_BYTES", 50)
    assert content(read(path, text="text")) == whole
    with pytest.raises(LinkcastError, match="line 197: column 'to'"):
        read(write("from,to,text\n" + rows + "5,,x\n"))


@pytest.mark.parametrize(
    ("limit", "data", "message"),
    [
        ("FREE_EXPANSION_BYTES", gzip.compress(b"a,b\n" * 10**7, mtime=0), "unpack it first"),
        ("FREE_EXPANSION_BYTES", zip_bytes({"a": "a,b\n" * 10**6}), "unpack it first"),
        ("MAX_BYTES", b"a,b\n" * 999, "holds more than"),
        ("MAX_LINKS", b"a,b\n" * 1001, "limit of 1,000 rows"),
        ("MAX_RECORD_BYTES", b"a,b\n" + b"x" * 5 * 10**6, "line 2: it is longer"),
    ],
    ids=["gz", "zip", "size", "rows", "line"],
)
def test_limits(write, monkeypatch, limit, data, message):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(LinkcastError, match=message):
        read(write(data))


@pytest.mark.parametrize(
    ("text", "spec", "rows"),
    [
        ("zed,ann\nann,ann\nzed,ann\n", {"header": True}, ["zed ann", "ann ann", "zed ann"]),
        ("source,target\n007,7\n", {"source_column": 3, "header": False}, ["007 7"]),
        ("staff;boss\nb;a\n", {"source_column": "boss", "target_column": "staff"}, ["a b"]),
        ("new,5\n1,2\n", {"source_column": "boss"}, ["new 5", "1 2"]),
        ("user,to\n1,2\n", {}, ["user to", "1 2"]),
        ("source,target\n", {}, []),
    ],
)
def test_pairs_keep_every_row_in_order(write, text, spec, rows):
    table = read_pairs(write(text), DatasetSpec(**spec), known={"user", "to"})
    assert [f"{row['source']} {row['target']}" for row in table.to_pylist()] == rows
