"""Inputs that once crashed a reader or made it crawl. Each must end soon, and cleanly."""

import contextlib
import gzip
import io
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from linkcast.errors import LinkcastError
from tests.sources.helpers import pairs, read

FINDINGS = {
    "a long run of digits": (b"a,b\n" + b"1" * 30_000 + b"x,b\n", {}),
    "many opening braces": (b"a" + b" {'" * 30_000, {}),
}


@pytest.mark.parametrize("name", FINDINGS)
def test_finding(write, name):
    data, options = FINDINGS[name]
    started = time.process_time()
    with contextlib.suppress(LinkcastError):
        read(write(data), **options)
    assert time.process_time() - started < 5


def parquet(**columns):
    saved = io.BytesIO()
    pq.write_table(pa.table({"source": ["a"], "target": ["b"]} | columns), saved)
    return saved.getvalue()


def test_a_timestamp_that_would_wrap_around(write):
    with pytest.raises(LinkcastError, match="beyond the year 9999"):
        read(write(parquet(t=pa.array([2**62], pa.timestamp("ms")))), time="t")


def test_compressed_parquet_under_any_name(write):
    assert pairs(read(write(gzip.compress(parquet())))) == [("a", "b")]
