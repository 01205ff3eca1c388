"""Time and peak memory of ingest, on generated files.

    python benchmarks/ingest.py [csv] [dblp] [enron] [yelp] [epinions]

Each dump is written at two sizes, ten times apart, that hold the same wanted part. Memory should
follow that part. A third run keeps all of the larger file, to show what a kept record costs.
"""

import gzip
import io
import json
import random
import resource
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

CSV_ROWS = 10_000_000
WANTED = 5_000
"""The first records of each dump, which are the ones that its filter keeps."""
WORDS = [f"word{i}" for i in range(5000)]


def write_csv(path: Path, rows: int) -> int:
    """A million users, ISO times to the second, in no order."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import compute, csv

    rng = np.random.default_rng(0)
    users = compute.binary_join_element_wise("u", pa.array(np.arange(10**6)).cast("string"), "")
    table = {end: users.take(rng.integers(10**6, size=rows)) for end in ("source", "target")}
    table["time"] = pa.array(rng.integers(15 * 10**8, 16 * 10**8, rows), pa.timestamp("s"))
    csv.write_csv(pa.table(table), path, csv.WriteOptions(quoting_style="none"))
    return path.stat().st_size


def _texts(count: int, words: int) -> Iterator[tuple[int, str]]:
    for i in range(count):
        start = random.randrange(len(WORDS) - words)
        yield i, f"{i} {' '.join(WORDS[start : start + words])}"


def _tar(path: Path, files: Iterable[tuple[str, Path | bytes]]) -> int:
    total = 0
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, data in files:
            entry = tarfile.TarInfo(name)
            entry.size = len(data) if isinstance(data, bytes) else data.stat().st_size
            with io.BytesIO(data) if isinstance(data, bytes) else data.open("rb") as stream:
                archive.addfile(entry, stream)
            total += entry.size
    return total


def _lines(path: Path, lines: Iterable[str]) -> Path:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path


def write_dblp(path: Path, count: int) -> int:
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.write(b'<?xml version="1.0"?><!DOCTYPE dblp SYSTEM "dblp.dtd"><dblp>')
        for i, title in _texts(count, 8):
            people = random.sample(range(i // 2 + 9), random.randint(1, 5))
            authors = "".join(f"<author>Ren&eacute; Author {p}</author>\n" for p in people)
            file.write(
                f'<article key="conf/{"wanted" if i < WANTED else i % 999}/{i}">{authors}'
                f"<title>{title}</title><pages>1-9</pages><year>{1990 + i % 25}</year>"
                f"<journal>Journal</journal><ee>https://example.com/{i}</ee></article>".encode()
            )
        file.write(b"</dblp>")
        return file.tell()


def write_enron(path: Path, count: int) -> int:
    def messages() -> Iterator[tuple[str, bytes]]:
        for i, body in _texts(count, 250):
            sender, to = (f"a.name{chr(97 + n)}" for n in random.sample(range(26), 2))
            text = (
                f"Message-ID: <{i}>\nDate: Mon, 14 May {2000 if i < WANTED else 2001} 09:30:00 "
                f"-0700\nFrom: {sender}@enron.com\nTo: {to}@enron.com\nSubject: News\n\n{body}"
            )
            yield f"maildir/{sender[2:]}-a/{'inbox' if i % 4 else 'sent'}/{i}.", text.encode()

    return _tar(path, messages())


def write_yelp(path: Path, count: int) -> int:
    places = ({"business_id": f"{i:022}", "city": f"City {i // 100}"} for i in range(10_000))
    reviews = (
        {
            "review_id": f"{i:022}",
            "user_id": f"{random.randrange(i // 4 + 1):022}",
            "business_id": f"{i % 100 if i < WANTED else random.randrange(100, 10_000):022}",
            "text": text,
            "date": f"{2009 + i % 7}-03-{1 + i % 28:02} 10:00:00",
        }
        for i, text in _texts(count, 65)
    )
    files = {"yelp_academic_dataset_business.json": places}
    files["yelp_academic_dataset_review.json"] = reviews
    inner = path.with_name("yelp_dataset.tar")
    size = _tar(inner, ((n, _lines(path.with_name(n), map(json.dumps, files[n]))) for n in files))
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(inner, "Yelp JSON/yelp_dataset.tar")
    return size


def write_epinions(path: Path, count: int) -> int:
    reviews = (
        {"user": f"u{i // 2}", "item": f"i{i % 997}", "review": text}
        | {"time": (10**9 if i < WANTED else 12 * 10**8) + i}
        for i, text in _texts(count, 100)
    )
    file = _lines(path.with_name("epinions.json"), map(repr, reviews))
    return _tar(path, [("epinions_data/epinions.json", file)])


DUMPS: dict[str, tuple[Callable[[Path, int], int], int, dict[str, Any]]] = {
    "dblp": (write_dblp, 100_000, {"venues": ["conf/wanted"]}),
    "enron": (write_enron, 10_000, {"end": 2001}),
    "yelp": (write_yelp, 50_000, {"cities": ["City 0"]}),
    "epinions": (write_epinions, 20_000, {"end": 2005}),
}


def generate(writer: Callable[[Path, int], int], path: Path, count: int) -> int:
    random.seed(0)
    return writer(path, count)


def ingest(path: Path, options: dict[str, Any]) -> str:
    """Imports, reading and saving, as the ingest stage does them."""
    wall, cpu = time.perf_counter(), time.process_time()
    from linkcast.sources.read import read_events
    from linkcast.sources.spec import resolve_spec

    events = read_events(resolve_spec({"source": path, **options}, ""))
    events.save(path.with_name("events"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_mb = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    seconds = f"{time.perf_counter() - wall:.1f} | {time.process_time() - cpu:.1f}"
    return f"{len(events.links):,} | {seconds} | {peak_mb:,.0f}"


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call in a fresh process, whose peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(names: list[str]) -> None:
    print("| Format | Records | MB unpacked | Options | Links kept | Wall s | CPU s | Peak MB |")
    print("|---|--:|--:|---|--:|--:|--:|--:|")
    for name in names or ["csv", *DUMPS]:
        if name == "csv":
            writer, runs = write_csv, {CSV_ROWS: [{"time": "time"}]}
        else:
            writer, count, wanted = DUMPS[name]
            runs = {count: [wanted], 10 * count: [wanted, {}]}
        for count, entries in runs.items():
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "data"
                size = apart(generate, writer, path, count) / 1e6
                for options in entries:
                    result = apart(ingest, path, options)
                    keys = ", ".join(options) or "none"
                    print(f"| {name} | {count:,} | {size:,.0f} | {keys} | {result} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
