"""Coverage-guided fuzzing of the readers. pytest does not run this.

    pip install atheris
    python -m tests.fuzz.fuzz_readers TARGET [libFuzzer's options]

Any input must give Events or a LinkcastError, within the caps. libFuzzer leaves an input that
does not in the working directory: turn it into a case in tests/sources/test_damaged.py.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["linkcast"]):
    from linkcast.errors import LinkcastError
    from linkcast.graph.windows import cut_windows
    from linkcast.sources import dblp, enron, graphs, reviews, trust  # noqa: F401
    from linkcast.sources.read import read_events
    from linkcast.sources.spec import DatasetSpec

from tests.sources.helpers import mail, tar_bytes, zip_bytes

CAPS = ["-max_total_time=30", "-timeout=5", "-rss_limit_mb=2048", "-len_control=0", "-max_len=4096"]
TABLE = b'from,to,w,time,text\na,b,1.5,2020-01-31,"x, ""y""\nz"\n# note\nb,c,2,2020-03-01,hi\n'
REVIEW = b'{"review_id":"r","user_id":"u","business_id":"b","date":"2010-01-02","text":"t"}\n'

# Each target's options and seed inputs.
TARGETS = {
    "edges": (
        {},
        [TABLE, b"T\na;b\n1;2\n", b"% bip\n1 2\n", b"%%MatrixMarket pattern\n2 2 1\n1 2"],
    ),
    "columns": ({"weight": 3, "time": 4, "text": 5}, [TABLE, b"1\t2\t1,5\t1600000000.5\tx\n"]),
    "times": ({"time": 3}, [b"a,b,13/1/2020 1:00 PM\n", b"a,b,4 May 2020\n", b"a,b,1999\na,b,7"]),
    "split": ({"part": 3, "split_column": 4}, [b"a,b,train,1\nb,c,test,1\na,c,test_neg,1\n"]),
    "nodes": ({}, [b"id,x,bio\na,1,hi\nb,NA,\n", b'{"id":"a","x":[1,2],"y":true}\n{"id":"b"}']),
    "jsonl": (
        {"format": "jsonl", "time": "t"},
        [b'{"from":1,"to":"b","t":5,"x":[1,{"a":null}]}\n'],
    ),
    "archives": ({}, [tar_bytes({"a": "a,b"}, m)[:2048] for m in ("w", "w:gz", "w:bz2", "w:xz")]),
    "zip": ({}, [zip_bytes({"a.csv": "a,b\n", "readme": "x"})]),
    "dblp": (
        {"format": "dblp"},
        [
            b'<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE dblp SYSTEM "d"><dblp>'
            b'<article key="a/b/c"><author>&ouml;</author><author>B</author>'
            b"<title>T<i>x</i></title><year>2001</year></article></dblp>"
        ],
    ),
    "enron": (
        {"format": "enron", "employees": "all"},
        [
            mail(
                body="a=3D\nBob\n05/01/2001 12:30 PM\nTo: x",
                extra="Content-Transfer-Encoding: quoted\n",
            )
        ],
    ),
    "yelp": ({"format": "yelp"}, [REVIEW]),
    "epinions": ({"format": "epinions-reviews"}, [b"{'user':'u','item':1,'time':5,'review':'r'}"]),
    "graphs": (
        {},
        [
            b'graph [ node [ id 1 x 2 ] node [ id 2 label "b" ] edge [ source 1 target 2 w 1 ] ]',
            b'<graphml><graph><node id="a"/><edge source="a" target="b"/></graph></graphml>',
        ],
    ),
}


def main(target: str, *flags: str) -> None:
    options, seeds = TARGETS[target]
    with tempfile.TemporaryDirectory() as scratch:
        corpus, path, links = (Path(scratch) / name for name in ("corpus", "input", "links"))
        corpus.mkdir()
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_bytes(seed)
        links.write_text("a,b\n")
        files = {"source": links, "nodes": path} if target == "nodes" else {"source": path}
        spec = DatasetSpec(**options)

        def attempt(data: bytes) -> None:
            path.write_bytes(data)
            with contextlib.suppress(LinkcastError):
                cut_windows(read_events(spec, files), spec)

        atheris.Setup([sys.argv[0], str(corpus), *CAPS, *flags], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"Give a target: {', '.join(TARGETS)}")
    main(*sys.argv[1:])
