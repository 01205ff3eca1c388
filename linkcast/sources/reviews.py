"""Yelp's and Epinions' review dumps: users linked to what they reviewed, reviews as text.

Text is nearly all of a dump, and `min_activity` can judge a review only once all are read. So
texts wait in a temporary file, and only those that stay come back into memory.
"""

import ast
import tempfile
import warnings
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkcast.errors import LinkcastError, suggest
from linkcast.sources.clock import SECONDS, period
from linkcast.sources.draft import Documents, Draft, number_nodes, ranks
from linkcast.sources.edges import read_weights
from linkcast.sources.rows import Rows
from linkcast.sources.spec import DatasetSpec
from linkcast.sources.streams import members
from linkcast.sources.tables import object_blocks, parse_json
from linkcast.sources.times import read_times

_USER, _ITEM, _TIME, _STARS, _TEXT = range(5)


def read_yelp(files: dict[str, Path], spec: DatasetSpec) -> Draft:
    path = files["source"]
    businesses = _businesses_in(path, spec.cities) if spec.cities else None
    keys = ("user_id", "business_id", "date", "stars", "text")
    return _reviews(path, _blocks(path, "review.json", keys, parse_json), "iso", businesses, spec)


def read_epinions_reviews(files: dict[str, Path], spec: DatasetSpec) -> Draft:
    path = files["source"]
    keys = ("user", "item", "time", "stars", "review")
    return _reviews(
        path, _blocks(path, "epinions.json", keys, parse_literal), "seconds", None, spec
    )


def parse_literal(line: str) -> Any:
    """A Python literal, which is parsed and never run."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about escapes such as \d in a review
            value = ast.literal_eval(line.strip())
    except (SyntaxError, TypeError, MemoryError, ValueError) as error:
        raise ValueError(getattr(error, "msg", "it is not a plain Python literal")) from None
    return value


def _blocks(path: Path, ending: str, keys: tuple[str, ...], parse: Any) -> Iterator[Rows]:
    """The rows of the member whose name ends in `ending`, or of a file that is not an archive."""
    with closing(members(path)) as found:
        for name, stream in found:
            alone = name == path.name and ending != "business.json"
            if alone or name.removesuffix(".gz").endswith(ending):
                origin = str(path) if alone else f"{path} ({name})"
                yield from object_blocks(stream, origin, keys, parse)
                return
    raise LinkcastError(
        f"{path} holds no file whose name ends in {ending}. Give the publisher's archive, or the "
        "folder that it was unpacked to."
    )


def _businesses_in(path: Path, cities: tuple[str, ...]) -> pa.Array:
    """The ids of the businesses in `cities`, each written as `City` or `City, ST`."""
    wanted = {_fold(city): city for city in cities}
    seen: Counter[str] = Counter()
    ids = []
    for rows in _blocks(path, "business.json", ("business_id", "city", "state"), parse_json):
        for business, city, state in zip(
            *(rows.strings(i).to_pylist() for i in range(3)), strict=True
        ):
            names = (_fold(city), _fold(f"{city}, {state}"))
            seen.update(names)
            if not wanted.keys().isdisjoint(names):
                ids.append(business)
    for folded, city in wanted.items():
        if folded not in seen:
            largest = [name for name, _ in seen.most_common(60)]
            raise LinkcastError(f"{path} has no business in '{city}'. {suggest(folded, largest)}")
    return pa.array(ids, pa.large_string())


def _fold(city: str) -> str:
    return " ".join(city.casefold().replace(",", ", ").split())


class _Spool:
    """Texts in a temporary file, which goes when this object does."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        self.schema = pa.schema({"text": pa.large_string()})
        self.writer = pa.ipc.new_stream(self.file, self.schema)

    def add(self, texts: pa.ChunkedArray) -> None:
        self.writer.write_table(pa.table([texts], schema=self.schema))

    def take(self, rows: np.ndarray) -> pa.ChunkedArray:
        self.file.seek(0)
        chunks, first = [], 0
        for batch in pa.ipc.open_stream(self.file):
            low, high = np.searchsorted(rows, [first, first + len(batch)])
            chunks.append(batch["text"].take(rows[low:high] - first))
            first += len(batch)
        return pa.chunked_array(chunks, pa.large_string())


def _reviews(
    path: Path, blocks: Iterator[Rows], time_format: str, items: pa.Array | None, spec: DatasetSpec
) -> Draft:
    start, end = period(spec, SECONDS)
    counts: Counter[str] = Counter()
    spool, parts = _Spool(), []
    for rows in blocks:
        if not rows.table.num_rows:
            continue
        times = read_times(rows, _TIME, time_format)[0]
        columns = {"user": rows.ids(_USER), "item": rows.ids(_ITEM), "time": times}
        if spec.weight:
            columns["weight"] = read_weights(rows, _STARS)
        keep = (times >= start) & (times < end)
        counts["reviews read"] += len(keep)
        counts["reviews outside start and end dropped"] += int((~keep).sum())
        if items is not None:
            local = np.asarray(pc.is_in(columns["item"], items))
            counts["reviews in other cities dropped"] += int((keep & ~local).sum())
            keep &= local
        texts = rows.strings(_TEXT).filter(keep)
        counts["reviews without text"] += int(np.asarray(pc.equal(texts, "")).sum())
        spool.add(texts)
        parts.append(pa.table(columns).filter(keep))
    spool.writer.close()
    if not parts:
        raise LinkcastError(f"{path} holds no reviews.")
    table = pa.concat_tables(parts)
    ids, side, source, target = number_nodes(table["user"], table["item"], bipartite=True)
    time = table["time"].to_numpy()
    return Draft(
        str(path),
        ids,
        side,
        source,
        target,
        time=time,
        weight=table["weight"].to_numpy() if spec.weight else None,
        document=np.arange(len(time), dtype=np.int32),
        clock=SECONDS,
        documents=Documents(time, ranks(ids)[source], spool.take),
        counts=dict(counts),
        notes=("It is a review dump: users are linked to what they reviewed.",),
    )
