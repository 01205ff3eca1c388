"""Events: what any source becomes, before windows and splits."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from linkcast.storage import atomic, read_json, reading, write_json

ALWAYS = np.iinfo(np.int64).min
"""The time of a document that is known from the start, such as the text of a node table."""

PARTS = ("train", "validation", "test", "validation_negative", "test_negative")
"""The values of `part` in a split that the user supplied, by their code."""

NODES = pa.schema({"id": pa.large_string(), "side": pa.int8()})
LINKS = pa.schema(
    {
        "source": pa.int32(),
        "target": pa.int32(),
        "time": pa.int64(),
        "weight": pa.float32(),
        "document": pa.int32(),
    }
)
DOCUMENTS = pa.schema({"time": pa.int64(), "text": pa.large_string()})
MENTIONS = pa.schema({"document": pa.int32(), "node": pa.int32()})
SPLITS = pa.schema(
    {"split": pa.int32(), "part": pa.int8(), "source": pa.int32(), "target": pa.int32()}
)
RIVALS = pa.schema({"test_row": pa.int32(), "source": pa.int32(), "target": pa.int32()})
TABLES = ("nodes", "links", "documents", "mentions", "splits", "rivals")


@dataclass(frozen=True)
class Clock:
    """How to read int64 times."""

    calendar: bool
    """True: microseconds since 1970 in UTC. False: the column's own number times `ticks`."""
    ticks: int
    """Time units in one unit of the user's column, so that a plain-number window has a length."""
    grain: int = 1
    """The column's resolution in time units: a year or a date stands for that whole span."""


@dataclass(frozen=True)
class Events:
    """A graph as it was read. Nodes are referred to by their row in `nodes`.

    nodes: sorted by (side, id). `side` is 0, or 1 for the targets of a bipartite graph. A third
        column `attributes` (fixed-size list of float32, NaN where missing) is optional.
    links: a row per event, repeats kept, self-loops dropped. In an undirected or bipartite graph
        source < target. `time` is 0 without a clock, `weight` 1 without weights, and `document`
        is the row of the document that produced the link, or -1.
    documents, mentions: texts, and the nodes that each one describes.
    splits: the rows of a split that the user supplied, in file order; `split` counts from 0 and
        `part` indexes `PARTS`. Negatives are here only, never in `links`.
    rivals: the pairs that the user wants the `test_row`-th test link ranked against.
    counts: rows read, and rows dropped or changed, by a plain-words reason.
    notes: what the reader decided, in sentences, such as whether the first row was a header.
    """

    nodes: pa.Table
    links: pa.Table
    documents: pa.Table = field(default_factory=DOCUMENTS.empty_table)
    mentions: pa.Table = field(default_factory=MENTIONS.empty_table)
    splits: pa.Table = field(default_factory=SPLITS.empty_table)
    rivals: pa.Table = field(default_factory=RIVALS.empty_table)
    directed: bool = False
    bipartite: bool = False
    synthetic: bool = False
    clock: Clock | None = None
    counts: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def save(self, folder: Path) -> None:
        with atomic(folder) as draft:
            draft.mkdir()
            for name in TABLES:
                pq.write_table(getattr(self, name), draft / f"{name}.parquet")
            facts = {name: value for name, value in vars(self).items() if name not in TABLES}
            write_json(draft / "events.json", facts | {"clock": self.clock and asdict(self.clock)})

    @classmethod
    def load(cls, folder: Path) -> Self:
        facts = read_json(folder / "events.json")
        with reading(folder):
            facts["clock"] = facts["clock"] and Clock(**facts["clock"])
            facts["notes"] = tuple(facts["notes"])
            return cls(**{n: pq.read_table(folder / f"{n}.parquet") for n in TABLES}, **facts)
