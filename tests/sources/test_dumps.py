"""DBLP, Yelp and Epinions in their publishers' layouts, and the built-in datasets."""

import gzip
import re

import numpy as np
import pytest
from scipy.io import savemat

from linkcast.errors import LinkcastError
from tests.sources.helpers import (
    content,
    dates,
    described,
    epinions_tar,
    ids,
    pairs,
    read,
    yelp_zip,
)

PROLOG = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<!DOCTYPE dblp SYSTEM "dblp.dtd">\n<dblp>\n'
A, B, C = "Ann Lee 0001", "Björn Müller", "Cy"


def record(key, year, *authors, title="T", tag="article", more=""):
    names = "".join(f'<author orcid="0">{name}</author>\n' for name in authors)
    when = f"<year>{year}</year>" if year else ""
    return (
        f'<{tag} mdate="2024-01-01" key="{key}"{more}>{names}<editor>Ed</editor>'
        f"<title>{title}</title>{when}</{tag}>"
    )


def dump(*records):
    return (PROLOG + "".join(records) + "</dblp>").encode("latin-1")


DBLP = dump(
    record("conf/a/1", 2001, A, "Bj&ouml;rn Müller", C, title="H<sub>2</sub>O &amp; <i>ice</i>."),
    record("conf/ab/2", 2002, A, C, A, title="Second", tag="inproceedings"),
    record("conf/a/3", 2003, "Solo", title="Alone"),
    record("homepages/1", None, A, "A. Lee", tag="www"),
    record("conf/a/2001", 2001, tag="proceedings"),
    record("conf/a/4", 2001, A, "X", more=' publtype="withdrawn"'),
    record("journals/corr/5", 2001, A, "X", more=' publtype="informal"'),
    record("conf/a/6", None, A, "X"),
)


def test_dblp(write):
    events = read(write(gzip.compress(DBLP), "copy"))
    assert pairs(events) == [(A, B), (A, C), (B, C), (A, C)]
    assert dates(events, "Y") == ["2001"] * 3 + ["2002"]
    assert described(events) == [("H2O & ice.", [A, B, C]), ("Second", [A, C]), ("Alone", ["Solo"])]
    assert events.links["document"].to_pylist() == [0, 0, 0, 1]
    assert events.counts.pop("records read") == 8 == sum(events.counts.values())


@pytest.mark.parametrize(
    ("options", "titles"),
    [
        ({"venues": ["conf/a"]}, ["H2O & ice.", "Alone"]),
        ({"venues": "conf", "start": 2002, "end": 2003}, ["Second"]),
        ({"max_authors": 2}, ["Second", "Alone"]),
        ({"min_activity": 2}, ["Second"]),
        ({"text": "none"}, []),
    ],
)
def test_dblp_subsets(write, options, titles):
    assert read(write(DBLP), **options).documents["text"].to_pylist() == titles


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (DBLP[:-40], {}, "cut off or malformed"),
        (DBLP, {"venues": ["conf/a", "conf/abb"]}, "Did you mean 'conf/ab'?"),
        (DBLP, {"weight": 3}, "no such `weight`"),
        (DBLP, {"directed": True}, "no direction"),
        (dump(record("a/b/c", 2001, "&nosuch;", "B")), {}, "line 4: the entity 'nosuch'"),
        (b'<!DOCTYPE dblp [<!ENTITY a "aaaa">]><dblp>&a;</dblp>', {}, "the entity 'a'"),
        (b"<other/>", {"format": "dblp"}, "not <dblp>"),
    ],
    ids=["cut", "venue", "weight", "directed", "unknown entity", "own entity", "root"],
)
def test_bad_dblp(write, data, options, message):
    with pytest.raises(LinkcastError, match=re.escape(message)):
        read(write(data), **options)


def review(user, business, date, text):
    keys = {"review_id": "r", "user_id": user, "business_id": business, "stars": 4.0}
    return keys | {"text": text, "date": date}


REVIEWS = [
    review("-u", "b2", "2012-05-01 10:00:00", "Third"),
    review("-u", "b1", "2010-01-02", "First\nvisit \ud83d"),
    review("b1", "b2", "2011-01-01 00:00:00", "Second"),
]
BUSINESSES = [
    {"business_id": "b1", "city": "Reno", "state": "NV"},
    {"business_id": "b2", "city": "Saint  Louis", "state": "MO"},
]


def test_yelp(write):
    events = read(write(yelp_zip(REVIEWS, BUSINESSES), "Yelp-JSON.zip"), weight="stars")
    assert events.bipartite and ids(events) == ["-u", "b1", "b1", "b2"]
    assert dates(events, "D") == ["2010-01-02", "2011-01-01", "2012-05-01"]
    assert described(events)[0] == ("First\nvisit ?", ["-u", "b1"])
    assert events.links["weight"].to_pylist() == [4, 4, 4]


@pytest.mark.parametrize(
    ("options", "texts"),
    [
        ({"cities": ["saint louis"]}, ["Second", "Third"]),
        ({"cities": "Saint Louis,MO", "end": 2012}, ["Second"]),
        ({"min_activity": 2}, ["Third"]),
    ],
)
def test_yelp_subsets(write, monkeypatch, options, texts):
    monkeypatch.setattr("linkcast.sources.lines.BLOCK_BYTES", 20)
    events = read(write(yelp_zip(REVIEWS[::-1], BUSINESSES)), **options)
    assert events.documents["text"].to_pylist() == texts and len(events.links) == len(texts)


def test_yelp_mistakes(write):
    with pytest.raises(LinkcastError, match="Did you mean 'reno'"):
        read(write(yelp_zip(REVIEWS, BUSINESSES)), cities=["Renoo"])
    with pytest.raises(LinkcastError, match=r"review\.json\), line 4: column 'date'"):
        read(write(yelp_zip([*REVIEWS, review("u", "b1", "soon", "")], BUSINESSES)))


def test_epinions_reviews(write):
    rows = [
        {"user": "u", "item": "TV", "stars": 5.0, "time": 1_000_000_000, "review": 'It\'s "ok"'},
        {"user": 7, "item": "TV", "stars": 1.0, "time": 1_100_000_000, "paid": None},
    ]
    events = read(write(epinions_tar(rows)))
    assert pairs(events) == [("u", "TV"), ("7", "TV")] and dates(events, "Y") == ["2001", "2004"]
    assert described(events) == [('It\'s "ok"', ["u", "TV"])]
    assert events.counts["reviews without text"] == 1


def test_epinions_lines_are_never_run(write, tmp_path):
    marker = tmp_path / "ran"
    with pytest.raises(LinkcastError, match="line 1: it is not one whole object"):
        read(write(f"{{'user': open({str(marker)!r}, 'w')}}\n"))
    assert not marker.exists()


def test_epinions_trust(tmp_path):
    savemat(tmp_path / "t.mat", {"trust": np.array([[2, 1, 11], [65535, 2, 1]], np.uint16)})
    events = read(tmp_path / "t.mat", directed=True)
    assert pairs(events) == [("65535", "2"), ("2", "1")]
    assert events.links["time"].to_pylist() == [1, 11] and not events.clock.calendar
    savemat(tmp_path / "t.mat", {"net": np.eye(3)})
    with pytest.raises(LinkcastError, match="no matrix `trust`"):
        read(tmp_path / "t.mat")


def test_les_miserables():
    events = read("datasets/les-miserables.yaml")
    assert (len(events.nodes), len(events.links), events.synthetic) == (77, 254, False)


def test_synthetic_titles_tell_who_will_meet():
    events = read("datasets/synthetic-coauthors.yaml")
    assert events.synthetic and content(events) == content(
        read("datasets/synthetic-coauthors.yaml")
    )
    years, links = np.array(dates(events, "Y")), pairs(events)
    words: dict[str, str] = {}
    past = read("datasets/synthetic-coauthors.yaml", end=2023)
    for title, authors in described(past):  # in time order, so the latest title stays
        words |= dict.fromkeys(authors, " ".join(title.split()[-2:]))
    old = set(pairs(past))
    new = [p for p, y in zip(links, years, strict=True) if y == "2023" and p not in old]
    new = [(u, v) for u, v in new if u in words and v in words]
    alike = np.mean([words[u] == words[v] for u, v in new])
    chance = np.mean([a == b for a in words.values() for b in words.values()])
    assert len(new) > 50 and alike > 3 * chance
